"""Bad ticks: prices that move fourfold and straight back. Only the next price tells one from a real move."""

from math import log

import polars as pl

from corecast.market.months import month, months_later, ordinal

JUMP = log(4)
LEFT_OVER = 0.25  # of the jump in logs, at most, after the next price

move = pl.col("ret").log1p()
is_jump = (move.abs() > JUMP).fill_null(False)


def is_tick(series: str, next_counts: pl.Expr) -> pl.Expr:
    """Whether a row, of rows in order, is a jump that the next of its `series` undoes.

    The way back is no tick itself.
    """
    is_undone = (move + move.shift(-1)).abs() < LEFT_OVER * move.abs()
    has_next = next_counts & (pl.col(series) == pl.col(series).shift(-1))
    suspect = (is_jump & is_undone & has_next).fill_null(False)
    return suspect & ~suspect.shift(fill_value=False)


def ends_on_tick(stock: str = "cik") -> pl.Expr:
    """Whether a month, of each stock's months in order, closes on a bad tick."""
    return is_tick(stock, ordinal(month).diff().shift(-1) == 1)


def in_hindsight(prices: pl.DataFrame, stock: str = "cik") -> pl.DataFrame:
    """Monthly prices with no return into or out of a bad tick. That is for outcomes, and never for inputs.

    `settled` is when that much was known: a month late, after any jump.
    """
    tick = ends_on_tick(stock)
    return prices.sort(stock, "month").with_columns(
        is_tick=tick,
        ret=pl.when(~(tick | tick.shift(fill_value=False))).then("ret"),
        settled=months_later(month, is_jump.cast(pl.Int32)),
    )
