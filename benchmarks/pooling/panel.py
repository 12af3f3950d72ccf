"""Print a home's pooling scores, and those of each earnings model alone.

    uv run python benchmarks/pooling/panel.py HOME

A model alone gets its intervals exactly as the pool does, so only the pooling differs.
"""

import sys

import polars as pl

import corecast
from corecast.base.periods import FIRST_TEST_YEAR
from corecast.evaluation import pooling
from corecast.forecasting import outcomes, sample
from corecast.market.analysts import read_estimates
from corecast.pooling.panel import members, returns
from corecast.pooling.panel import methods as panel
from corecast.pooling.settings import PoolSettings
from corecast.xbrl.panel import without_document_lines

tables = corecast.open(sys.argv[1])
companies = tables["companies"]
forecasts, pooled = map(without_document_lines, (tables["earnings_forecasts"], tables["pooled_forecasts"]))
years = sample.company_years(tables.query(f"SELECT {', '.join(outcomes.NEEDS)} FROM fundamentals"), companies)
prices, series = tables["prices"].clear(), tables["market_series"].clear()
realised = returns.realised(prices)
rows, _ = members.with_members(
    years,
    forecasts,
    tables["core_earnings"].filter(method="xbrl"),
    tables.query("FROM xbrl_features WHERE feature IN ?", [members.FEATURES]),
    read_estimates(None, companies)[0],
    prices,
    returns.expected(tables.query("FROM return_predictions LIMIT 0"), series),
    realised,
    years["known_at"].max(),
)
method, alone = panel.methods(PoolSettings())["corecast"], []
for model in forecasts["model"].unique().sort():
    own = pl.col("members").list.filter(pl.element().struct["forecaster"] == model)
    model_alone = method.on(rows.with_columns(own).filter(pl.col("members").list.len() > 0))
    for year in range(FIRST_TEST_YEAR, years["fiscal_year"].max() + 1):
        past, present = model_alone.split(year)
        found = method.train(past).predict(present).with_columns(method=pl.lit(f"{model} alone"))
        alone.append(found.with_columns(from_document=None).select(pooled.columns))

scored = pooling.scored(years, pl.concat([pooled, *alone], how="vertical_relaxed"), realised)
common = scored.drop_nulls("crps").filter(pl.col("method") != panel.UPDATED)
count = pl.len().over("cik", "fiscal_year", "target")
with pl.Config(tbl_rows=-1, tbl_cols=-1, tbl_width_chars=160, float_precision=4, tbl_formatting="NOTHING"):
    print(tables["eval_pooling_overall"].sort("target", "crps"))
    print(tables["eval_pooling"].filter(target="net_income", method="corecast"))
    print("On the rows that every model forecasts:")
    print(pooling.scores(common.filter(count == count.max().over("target")))[1].sort("target", "crps"))
    print(tables["eval_man_machine"].filter(segment="all"))
    print(tables["eval_man_machine"].filter(forecaster="analyst", rival="model"))
