"""Score a home's return forecasts from 2015 on, and take the all-stock Sharpe ratios apart.

uv run python benchmarks/returns/from_2015.py HOME [MODEL ...]
"""

import sys

import polars as pl

import corecast
from corecast.market.months import month, months_later
from corecast.returns import deciles, scores, tables
from corecast.returns.backtest import correlations, positions
from corecast.returns.portfolios import HEDGE, Terms, ret
from corecast.returns.universe import universe_of

home = corecast.open(sys.argv[1])
series = home["market_series"]
universe = universe_of(home["prices"], home["security_prices"], home["companies"])
stock = universe.stock


def forecasts(model: str) -> pl.DataFrame:
    return home.query("FROM return_predictions WHERE model = ? AND month >= '2015-01-01'", [model])


def every_model() -> pl.DataFrame:
    models = home.query("SELECT DISTINCT model FROM return_predictions ORDER BY 1")["model"]
    falls = home["return_importance"]
    found = scores.evaluate(map(forecasts, models), universe.scored, series, falls, Terms(), stock)
    pooled = found[tables.EVAL_RETURNS].filter(pl.col("fiscal_year").is_null())
    print(pooled.filter(model="corecast").drop("fiscal_year", "model").sort("horizon", "stocks"))
    print(found[tables.EVAL_RETURN_TESTS].filter(model="corecast", rival="constant"))
    hedges = found[tables.EVAL_RETURN_PORTFOLIOS].filter(portfolio=HEDGE, weighting="equal")
    accuracy = pooled.group_by("model").agg(
        r2=100 * pl.col("r2").filter(horizon=1, stocks="all").first(),
        r2_investable=100 * pl.col("r2").filter(horizon=1, stocks="investable").first(),
        r2_12=100 * pl.col("r2").filter(horizon=12, stocks="all").first(),
        ic=pl.col("rank_ic").filter(horizon=1, stocks="all").first(),
        ic_investable=pl.col("rank_ic").filter(horizon=1, stocks="investable").first(),
    )
    shown = hedges.select(
        "model", "months", "sharpe", "net_sharpe", "alpha_t", "all_sharpe", "all_net_sharpe"
    )
    return accuracy.join(shown, on="model", how="left").sort("model")


def taken_apart(model: str) -> pl.DataFrame:
    """The equal-weighted hedge, with one doubtful source of its return removed at a time."""
    signals = (
        forecasts(model).filter(horizon=1).select(stock, "model", date="known_at", signal="expected_return")
    )
    closes = universe.prices.select(stock, "close", month=months_later(month, 1))
    held = positions(signals, universe, Terms(), 1).join(closes, on=[stock, "month"])
    late = signals.with_columns(months_later(pl.col("date"), 1))
    close, volume = pl.col("close"), pl.col("dollar_volume")
    cases = {
        "all stocks": held,
        "gains capped at 100%": held.with_columns(ret.clip(upper_bound=1)),
        "traded a month late": positions(late, universe, Terms(), 1),
        "close and volume known": held.drop_nulls(["close", "dollar_volume"]),
        "from 2021, with every leaver": held.filter(month.dt.year() >= 2021),
        "from $1": held.filter(close >= 1),
        "from $5": held.filter(close >= 5),
        "from $10 million a month": held.filter(volume >= 1e7),
        "investable": held.filter("is_investable"),
    }
    found = []
    for name, rows in cases.items():
        monthly = deciles.decile_returns(rows.with_columns(is_investable=False), series, stock)
        legs = deciles.decile_scores(monthly.filter(weighting="equal"), series)
        means = dict(legs.select("portfolio", 100 * pl.col("mean_return")).rows())
        ic = correlations(rows).filter(sample="all")["rank_ic"].item()
        found.append(
            legs.filter(portfolio=HEDGE).select(
                case=pl.lit(name),
                ic=ic,
                top=means["10"],
                bottom=means["1"],
                sharpe="sharpe",
                turnover="turnover",
                cost=100 * pl.col("cost"),
                net_sharpe="net_sharpe",
            )
        )
    return pl.concat(found)


with pl.Config(
    tbl_rows=-1,
    tbl_cols=-1,
    tbl_width_chars=200,
    float_precision=3,
    tbl_formatting="MARKDOWN",
    fmt_str_lengths=40,
):
    print(every_model())
    for name in sys.argv[2:]:
        print(name, taken_apart(name))
