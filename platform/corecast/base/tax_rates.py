"""The US federal tax rate on companies."""

from datetime import date

import polars as pl

from corecast.base.periods import days

TAX_ACT_SIGNED, RATE_CUT = date(2017, 12, 22), date(2018, 1, 1)
OLD_RATE, NEW_RATE = 0.35, 0.21


def statutory_rate(start: str | pl.Expr = "period_start", end: str | pl.Expr = "period_end") -> pl.Expr:
    """The US federal rate for a period. One that spans the cut of 2018 blends the two by days."""
    before_cut = (days(start, pl.lit(RATE_CUT)) / (days(start, end) + 1)).clip(0, 1)
    return before_cut * OLD_RATE + (1 - before_cut) * NEW_RATE
