"""Print a home's pooling scores beside those of each earnings model alone, on the rows that all forecast.

    uv run python benchmarks/pooling/panel.py HOME [FIRST_YEAR LAST_YEAR]

The years are the test years, unless others are given. Of the models, only `corecast` has ranges.
"""

import sys

import polars as pl

import corecast
from corecast.base.keys import COMPANY_YEAR
from corecast.base.periods import FIRST_TEST_YEAR
from corecast.evaluation import pooling
from corecast.evaluation.scores import error_scores
from corecast.forecasting import outcomes, sample
from corecast.forecasting.targets import LEVELS
from corecast.pooling.model import intervals
from corecast.pooling.panel import methods, returns
from corecast.xbrl.panel import of_panel, without_document_lines

tables = corecast.open(sys.argv[1])
first, last = map(int, sys.argv[2:] or (FIRST_TEST_YEAR, 9999))
companies = tables["companies"]
years = sample.company_years(tables.query(f"SELECT {', '.join(outcomes.NEEDS)} FROM fundamentals"), companies)


def read(source: str) -> pl.DataFrame:
    return without_document_lines(tables.query(source)).filter(pl.col("fiscal_year").is_between(first, last))


pooled = read("FROM pooled_forecasts").filter(pl.col("method") != methods.UPDATED)
own = read("FROM forecasts WHERE model = 'corecast' AND fiscal_quarter = 4 AND horizon = 'this_year'")
others = read("FROM earnings_forecasts WHERE model != 'corecast'").unpivot(
    LEVELS, index=[*COMPANY_YEAR, "model"], variable_name="target", value_name="estimate"
)
alone = pl.concat([own, others], how="diagonal").filter(pl.col("target").is_in(LEVELS)).drop_nulls("estimate")
forecasts = pl.concat([pooled, alone.with_columns(method=pl.format("{} alone", "model"))], how="diagonal")
realised = returns.realised(of_panel(tables["prices"], companies))
scored = pooling.scored(years, forecasts.select(pooled.columns), realised)

count = pl.len().over(*COMPANY_YEAR, "target")
common = scored.filter(count == count.max().over("target"))
scores = {"n": pl.len(), "ranges": pl.count("crps")} | error_scores() | intervals.scores(cap=1)
ours = common.filter(pl.col("method").str.starts_with("corecast"), target="net_income")
with pl.Config(tbl_rows=-1, tbl_cols=-1, tbl_width_chars=160, float_precision=5, tbl_formatting="NOTHING"):
    print(common.group_by("target", "method").agg(**scores).sort("target", "mae"))
    print(ours.group_by("fiscal_year", "method").agg(**scores).sort("fiscal_year", "method"))
    if not sys.argv[2:]:
        print(tables["eval_man_machine"].filter(segment="all"))
        print(tables["eval_man_machine"].filter(forecaster="analyst", rival="model"))
