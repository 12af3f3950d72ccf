"""How far a sample is one of survivors. Real markets lose several stocks in a hundred each year."""

from collections.abc import Sequence

import polars as pl

from corecast.market.months import month, ordinal

FEW, NEXT_TO_NONE = 0.02, 0.005  # of the stocks, a year
EFFECT = ", which flatters small and risky stocks"


def with_exits(stocks: pl.DataFrame, stock: str) -> pl.DataFrame:
    """The `openings`, with whether each stock `leaves` the prices for good after that month."""
    nth = pl.col("nth")
    end = nth.max().over(stock)  # the month after its last price
    return stocks.with_columns(nth=ordinal(month)).with_columns(leaves=(nth + 1 == end) & (end < nth.max()))


def survival(monthly: pl.DataFrame, by: Sequence[str]) -> pl.DataFrame:
    """Each group's `exit_rate` and any `caveat`, from each month's `n` stocks and their `exits`."""
    rate, closed = 12 * pl.sum("exits") / pl.sum("n"), pl.col("closed")
    years = monthly.group_by(*by, year=month.dt.year()).agg(pl.sum("n", "exits"), closed=rate < NEXT_TO_NONE)
    caveat = (
        pl.when(rate < FEW)
        .then(pl.format("mostly survivors: only {}% leave a year" + EFFECT, (100 * rate).round(1)))
        .when(closed.mean() >= 0.25, pl.len() > 2)
        .then(pl.format("survivors alone in {} of its {} years" + EFFECT, closed.sum(), pl.len()))
    )
    return years.group_by(by).agg(exit_rate=rate, caveat=caveat)
