"""The returns to predict, and what the economy looked like when they were predicted."""

import polars as pl

from corecast.market.factors import MACRO, wide
from corecast.market.months import fill_months, month, months_later
from corecast.market.ticks import in_hindsight

HORIZONS = (1, 12)
STATE = "macro_"  # begins the name of a column that is interacted with every characteristic
ret = pl.col("ret")


def outcomes(prices: pl.DataFrame, series: pl.DataFrame, stock: str = "cik") -> pl.DataFrame:
    """The excess `outcome` over each `horizon` from each `month`, and its `outcome_known_at`.

    A stock that leaves counts until it does. A gap inside the horizon makes the outcome unknown.
    `past_mean` is the stock's own mean before the month, which is the historical-mean benchmark.
    """
    rows = with_risk_free(
        fill_months(in_hindsight(prices.select(stock, "month", "ret"), stock), stock), series
    )
    excess = ret - pl.col("rf")
    past_mean = (excess.fill_null(0).cum_sum() / excess.cum_count()).shift().over(stock).fill_nan(None)
    found = []
    for horizon in HORIZONS:
        held, bills, unbroken_so_far, has_gap = pl.lit(1.0), pl.lit(1.0), ret.is_not_null(), ret.is_null()
        ahead = rows.with_columns(
            pl.col("ret", "rf").shift(-n).over(stock).name.suffix(str(n)) for n in range(horizon)
        )
        for n in range(horizon):
            is_known = pl.col(f"ret{n}").is_not_null()
            held *= 1 + pl.col(f"ret{n}").fill_null(0)
            bills *= 1 + pl.when(is_known).then(f"rf{n}").otherwise(0)
            has_gap |= is_known & ~unbroken_so_far
            unbroken_so_far &= is_known
        found.append(
            ahead.select(
                stock,
                "month",
                horizon=pl.lit(horizon, pl.Int32),
                outcome_known_at=pl.coalesce(
                    pl.col("settled").shift(1 - horizon).over(stock), months_later(month, horizon - 1)
                ),
                outcome=pl.when(~has_gap).then(held - bills),
                past_mean=past_mean * horizon,
            )
        )
    last = pl.lit(prices["month"].max(), pl.Date)
    return pl.concat(found).drop_nulls("outcome").filter(pl.col("outcome_known_at") <= last)


def with_risk_free(rows: pl.DataFrame, series: pl.DataFrame) -> pl.DataFrame:
    """Add `rf`, in time order. The last rate stands for the months that French has yet to publish.

    With no rates at all, returns stay raw.
    """
    if "rf" not in series["series"]:
        return rows.sort("month").with_columns(rf=0.0)
    return rows.sort("month").join_asof(wide(series, ("rf",)), on="month").drop_nulls("rf")


def with_macro(rows: pl.DataFrame, series: pl.DataFrame) -> pl.DataFrame:
    """Add the latest value of each macro series at `known_at`."""
    if not set(MACRO) & set(series["series"]):
        return rows
    states = wide(series, MACRO).select(pl.exclude("month").forward_fill().name.prefix(STATE), known_at=month)
    return rows.sort("known_at").join_asof(states, on="known_at")
