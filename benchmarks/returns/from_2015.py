"""Score a home's return forecasts from January 2015 on.

uv run python benchmarks/returns/from_2015.py HOME
"""

import sys

import polars as pl

import corecast
from corecast.returns import scores, tables
from corecast.returns.outcomes import outcomes
from corecast.returns.portfolios import HEDGE, Terms
from corecast.returns.universe import universe_of

FORECASTS = "FROM return_predictions WHERE month >= '2015-01-01'"

home = corecast.open(sys.argv[1])
universe = universe_of(home["prices"], home["security_prices"], home["companies"])
models = home.query("SELECT DISTINCT model FROM return_predictions ORDER BY 1")["model"]
forecasts = (home.query(f"{FORECASTS} AND model = ?", [name]) for name in models)
found = scores.evaluate(
    forecasts, universe.scored, home["market_series"], home["return_importance"], Terms(), universe.stock
)

pooled = found[tables.EVAL_RETURNS].filter(pl.col("fiscal_year").is_null())
accuracy = pooled.group_by("model").agg(
    r2=100 * pl.col("r2").filter(horizon=1, stocks="all").first(),
    r2_12=100 * pl.col("r2").filter(horizon=12, stocks="all").first(),
    ic_investable=pl.col("rank_ic").filter(horizon=1, stocks="investable").first(),
    ic=pl.col("rank_ic").filter(horizon=1, stocks="all").first(),
)
hedges = found[tables.EVAL_RETURN_PORTFOLIOS].filter(portfolio=HEDGE, weighting="equal")
hedges = hedges.select("model", "months", "sharpe", "net_sharpe", "alpha_t", "all_sharpe", "all_net_sharpe")

# Whose 12-month returns give `corecast` its lead on the constant, in points of R²
key, outcome = [universe.stock, "month"], pl.col("outcome")
lead = 100 * ((outcome - pl.col("constant")) ** 2 - (outcome - pl.col("corecast")) ** 2) / (outcome**2).sum()
leads = (
    home.query(f"{FORECASTS} AND horizon = 12 AND model IN ('corecast', 'constant')")
    .pivot("model", index=key, values="expected_return")
    .join(outcomes(universe.scored, home["market_series"], universe.stock).filter(horizon=12), on=key)
    .with_columns(lead=lead)
    .group_by(universe.stock)
    .agg(pl.sum("lead"), best_year=outcome.max())
    .sort("lead", descending=True)
)
with pl.Config(tbl_rows=-1, tbl_cols=-1, tbl_width_chars=200, float_precision=4, fmt_str_lengths=50):
    print(accuracy.join(hedges, on="model", how="left").sort("model"))
    print(pooled.filter(model="corecast").drop("fiscal_year", "model").sort("horizon", "stocks"))
    print(found[tables.EVAL_RETURN_TESTS].filter(model="corecast", rival="constant"))
    print(leads.with_columns(so_far=pl.col("lead").cum_sum(), of=pl.sum("lead")).head(10))
