"""What a format is given to write."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

import polars as pl

from corecast.base.errors import CorecastError
from corecast.base.simulated import SIMULATED
from corecast.store.schema import Column

NARROW = "Narrow it with --companies, --years, --where or --columns, or export it as .parquet or .csv."


@dataclass
class Extract:
    """The selected rows and columns of a table, with their descriptions."""

    name: str
    description: str
    columns: dict[str, Column]
    key: list[str]
    rows: int
    read: Callable[[], Iterator[pl.DataFrame]]  # in key order
    simulated: bool
    notes: list[str]  # what was selected, and what a format had to do

    @property
    def title(self) -> str:
        return f"{SIMULATED}. " * self.simulated + f"{self.name}: {plain(self.description)}"

    @property
    def labels(self) -> dict[str, str]:
        return {name: plain(column.description) for name, column in self.columns.items()}

    def batches(self) -> Iterator[pl.DataFrame]:
        """The rows, in batches. They are counted again, as a run may have written since."""
        self.rows = 0
        for batch in self.read():
            self.rows += batch.height
            yield batch

    def refuse_over(self, kind: str, **limits: int) -> None:
        """Raise if the extract passes a format's limits on `rows`, `columns` or `cells`."""
        sizes = {"rows": self.rows, "columns": len(self.columns), "cells": self.rows * len(self.columns)}
        for unit, limit in limits.items():
            if sizes[unit] > limit:
                raise CorecastError(
                    f"{self.name} has {sizes[unit]:,} {unit}, and the limit for {kind} is {limit:,}. {NARROW}"
                )


def refuse_long_text(rows: pl.DataFrame, kind: str, limit: int) -> None:
    """Raise if a value is over a format's limit. Characters are counted in UTF-16, as Excel does."""
    for column in rows.select(pl.col(pl.String)):
        length = column.str.len_chars() + column.str.count_matches(r"[\x{10000}-\x{10FFFF}]")
        if (longest := length.top_k(1).sum()) > limit:
            raise CorecastError(
                f"A value of {column.name} has {longest:,} characters, and the limit for {kind} is "
                f"{limit:,}. Leave it out with --columns, or export it as .parquet, .csv or .dta."
            )


def plain(description: str) -> str:
    return description.replace("`", "")
