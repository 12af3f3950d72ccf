"""The tax on a non-recurring item."""

from datetime import date

import polars as pl

from corecast.periods import days

RATE_CUT = date(2018, 1, 1)
OLD_RATE, NEW_RATE = 0.35, 0.21
NEGLIGIBLE = 0.03


def statutory_rate() -> pl.Expr:
    """The US federal rate for a row's period. A year that spans the cut of 2018 blends the two by days."""
    before_cut = (days("period_start", pl.lit(RATE_CUT)) / (days("period_start", "period_end") + 1)).clip(
        0, 1
    )
    return before_cut * OLD_RATE + (1 - before_cut) * NEW_RATE


def tax_rate() -> pl.Expr:
    """The statutory rate, or zero for a company that books next to no tax in either year of its 10-K.

    Those are REITs, partnerships and loss-makers under a full valuation allowance. The effective rate is
    never used: the very items in question distort it.
    """
    books_tax = [
        pl.col(f"income_tax{part}").abs() > NEGLIGIBLE * pl.col(f"net_income{part}").abs()
        for part in ("", "_prior")
    ]
    return pl.when(pl.any_horizontal(books_tax)).then(statutory_rate()).otherwise(0.0)
