"""The methods, and the one rule that picks the best that a report has."""

from collections.abc import Iterable

import polars as pl

USER, XBRL, FILING = "user", "xbrl", "filing"
UNCHECKED = ("sequential", "lazy")  # the paper's methods, in which the model does its own sums
MASKED = "_masked"
BEST_FIRST = (USER, "grounded", FILING, XBRL, *UNCHECKED)  # A masked method is a probe, and never the best.
RANK_SQL = f"list_position({list(BEST_FIRST)}, method)"


def best(methods: Iterable[str]) -> str | None:
    """The best of these methods. None if all are masked."""
    held = set(methods)
    return next((method for method in BEST_FIRST if method in held), None)


def is_best(*report: str) -> pl.Expr:
    """Whether a row's method is the best that has core earnings, among the rows of one `report`."""
    rank = pl.col("method").replace_strict(BEST_FIRST, range(len(BEST_FIRST)), default=None)
    rank = pl.when(pl.col("core_earnings").is_not_null()).then(rank)
    return (rank == rank.min().over(report)).fill_null(False)


def stand_ins(method: str) -> tuple[str, ...]:
    """The method, and those that give an earlier quarter which it has not read, best first."""
    worse = BEST_FIRST[BEST_FIRST.index(method.removesuffix(MASKED)) + 1 :]
    return method, *(each for each in worse if each not in UNCHECKED)
