"""Why plain boosted trees show a huge Sharpe ratio on all stocks, and what a small panel's survivors earn.

uv run python benchmarks/returns/too_good.py HOME     # built with --universe all
"""

import sys

import lightgbm
import polars as pl

import corecast
from corecast.learning.learners import REPEATABLE
from corecast.market.months import month, months_later
from corecast.returns import deciles
from corecast.returns.backtest import correlations, positions
from corecast.returns.outcomes import outcomes
from corecast.returns.portfolios import Terms, ret, sharpe
from corecast.returns.trading import TRADING
from corecast.returns.universe import universe_of

KEY, FIRST_YEAR = ["security", "month"], 2015
TREES = REPEATABLE | {"max_bin": 63, "min_data_in_leaf": 500, "bagging_freq": 1, "bagging_fraction": 0.15}

home = corecast.open(sys.argv[1])
series, universe = (
    home["market_series"],
    universe_of(home["prices"], home["security_prices"], home["companies"]),
)
close, volume, year = pl.col("close"), pl.col("dollar_volume"), month.dt.year()
# A vendor's adjusted close is the last close, carried back by the returns that are yet to come.
growth = ret.clip(-0.9999).log1p().fill_null(0).cum_sum()
adjusted = (close.drop_nulls().last() * (growth - growth.last()).exp()).over("security")
opening = universe.prices.select(
    "security", "cik", close, volume, adjusted=adjusted, month=months_later(month, 1)
)
known = outcomes(universe.prices, series, "security")
rows = (
    home.query(f"SELECT security, month, known_at, {', '.join(TRADING)} FROM stock_characteristics")
    .join(opening.select(*KEY, (pl.col("close", "adjusted").rank() / pl.len()).over("month")), on=KEY)
    .join(known.filter(horizon=1), on=KEY, how="left")
    .with_columns(target=(pl.col("outcome") - pl.mean("outcome").over("month")).clip(-1, 1))
    .sort(KEY)
)


def plain_trees(*more: str) -> pl.DataFrame:
    """Trees on returns within 100 points of the month's mean, refitted every third year. They see gaps."""
    names, found = [*TRADING, *more], []
    for first in range(FIRST_YEAR, rows["month"].dt.year().max() + 1, 3):
        past, present = (
            rows.filter(year < first).drop_nulls("target"),
            rows.filter(year.is_between(first, first + 2)),
        )
        model = lightgbm.train(TREES, lightgbm.Dataset(past[names].to_numpy(), past["target"].to_numpy()), 60)
        signal = model.predict(present[names].to_numpy(), num_threads=1)
        found.append(present.select("security", date="known_at", model=pl.lit("trees"), signal=signal))
    return pl.concat(found)


def held(signals: pl.DataFrame) -> pl.DataFrame:
    return positions(signals, universe, Terms(), 1).join(opening.select(*KEY, close), on=KEY)


def hedge(name: str, stocks: pl.DataFrame, shorts: str = "all") -> pl.DataFrame:
    """The top decile of all these stocks, less the bottom one of the `shorts` sample, in percent."""
    legs = deciles.decile_returns(stocks, series, "security").filter(weighting="equal")
    both = legs.filter(sample="all", portfolio="10").join(
        legs.filter(sample=shorts, portfolio="1"), on="month"
    )
    gross = ret - pl.col("ret_right")
    net = gross - pl.col("cost") - pl.col("cost_right")
    return both.select(
        case=pl.lit(name),
        ic=correlations(stocks).filter(sample="all")["rank_ic"].item(),
        top=100 * ret.mean(),
        bottom=100 * pl.mean("ret_right"),
        sharpe=sharpe(gross),
        net_sharpe=sharpe(net),
    )


def taken_apart(signals: pl.DataFrame) -> pl.DataFrame:
    """The hedge, with one doubtful source of its return removed at a time."""
    stocks = held(signals)
    return pl.concat(
        [
            hedge("all stocks", stocks),
            hedge("gains capped at 100%", stocks.with_columns(ret.clip(upper_bound=1))),
            hedge("close and volume known", stocks.drop_nulls(["close", "dollar_volume"])),
            hedge("from 2021", stocks.filter(year >= 2021)),
            hedge("traded a month late", held(signals.with_columns(months_later(pl.col("date"), 1)))),
            hedge("only investable stocks are shorted", stocks, "investable"),
            hedge("from $5", stocks.filter(close >= 5)),
            hedge("investable", stocks.filter("is_investable")),
        ]
    )


ours = home.query(
    "SELECT security, model, known_at AS date, expected_return AS signal FROM return_predictions "
    f"WHERE model = 'corecast' AND horizon = 1 AND year(month) >= {FIRST_YEAR}"
)
fifth = (5 * volume.rank() / (volume.count() + 1)).floor().over("month") + 1
yearly = (
    opening.filter(year >= FIRST_YEAR)
    .with_columns(fifth=fifth, in_home=pl.col("cik").is_not_null())
    .join(known.filter(horizon=12), on=KEY)
    .group_by("fifth", "in_home")
    .agg(pl.len(), excess_return_12m=pl.mean("outcome"))
)
with pl.Config(tbl_rows=-1, tbl_width_chars=200, float_precision=3, fmt_str_lengths=40):
    print(hedge("trees that see the adjusted close", held(plain_trees("close", "adjusted"))))
    print("Trees that do not", taken_apart(plain_trees("close")))
    print("corecast", taken_apart(ours))
    print(yearly.drop_nulls("fifth").sort("fifth", "in_home"))
