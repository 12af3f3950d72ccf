"""The one walk-forward split: what a fiscal year's models may learn from, and what they forecast."""

from typing import NamedTuple

import polars as pl
import polars.selectors as cs

from corecast.periods import training_cutoff


class Split(NamedTuple):
    year: int
    past: pl.DataFrame  # earlier years' rows whose outcomes were public by the year's cutoff
    present: pl.DataFrame  # the year's own rows, without their outcomes


def split_at_cutoff(rows: pl.DataFrame, year: int, outcomes: cs.Selector, trains: pl.Expr) -> Split:
    """The rows have a `fiscal_year`, a `known_at` and an `outcome_known_at`, and keep their order.

    One of the `outcomes` that comes later than that has its own `<name>_known_at`, and is null until then.
    """

    def is_public(day: str) -> pl.Expr:
        return pl.col(day) <= training_cutoff(year)

    past = rows.filter(
        trains, pl.col("fiscal_year") < year, is_public("known_at"), is_public("outcome_known_at")
    )
    dates = {name: day for name in cs.expand_selector(rows, outcomes) if (day := f"{name}_known_at") in rows}
    past = past.with_columns(pl.when(is_public(day)).then(pl.col(name, day)) for name, day in dates.items())
    return Split(year, past, rows.filter(fiscal_year=year).drop(outcomes))
