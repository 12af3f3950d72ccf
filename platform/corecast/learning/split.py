"""The one split by date: what a model may learn from, and what it forecasts."""

from datetime import date
from typing import NamedTuple

import polars as pl
import polars.selectors as cs


class Split(NamedTuple):
    past: pl.DataFrame  # the rows whose outcomes were public by the cutoff
    present: pl.DataFrame  # the rows to forecast, without their outcomes


def split_at(
    cutoff: date, rows: pl.DataFrame, outcomes: cs.Selector, trains: pl.Expr, wanted: pl.Expr
) -> Split:
    """Split off the rows that may train and were public by the cutoff, and the `wanted` ones, in order.

    The rows have a `known_at` and an `outcome_known_at`. One of the `outcomes` that comes later than that
    has its own `<name>_known_at`, and is null until then. No forecast is dated before its model's cutoff.
    """

    def is_public(day: str) -> pl.Expr:
        return pl.col(day) <= cutoff

    past = rows.filter(trains, is_public("known_at"), is_public("outcome_known_at"))
    dates = {name: day for name in cs.expand_selector(rows, outcomes) if (day := f"{name}_known_at") in rows}
    past = past.with_columns(pl.when(is_public(day)).then(pl.col(name, day)) for name, day in dates.items())
    present = rows.filter(wanted).drop(outcomes)
    return Split(past, present.with_columns(pl.max_horizontal("known_at", pl.lit(cutoff))))
