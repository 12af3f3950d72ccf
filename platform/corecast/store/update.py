"""What an asset gives the warehouse to write."""

from collections.abc import Mapping
from dataclasses import dataclass, field

import polars as pl

from corecast.store.problems import gather
from corecast.store.schema import Table


@dataclass(frozen=True, eq=False)
class Update:
    """New contents for some units of a table, and of those written with it. It lands whole or not at all.

    `units` has the table's unit columns, and a `fingerprint` if the ledger is to record them. A unit with
    no rows becomes empty, and one with a null fingerprint leaves the ledger. A unit in `failed` keeps its
    rows, gets its new problems and is tried again. A table with no unit columns is replaced whole.
    """

    table: Table
    units: pl.DataFrame = field(default_factory=pl.DataFrame)
    rows: pl.DataFrame = field(default_factory=pl.DataFrame)
    problems: pl.DataFrame = field(default_factory=gather)
    failed: pl.DataFrame | None = None
    companions: Mapping[Table, pl.DataFrame] = field(default_factory=dict)  # rows of the same units elsewhere

    @classmethod
    def whole(cls, rows: Mapping[Table, pl.DataFrame], *problems: pl.DataFrame) -> "Update":
        """The update that replaces these tables whole. The others are written with the first."""
        lead, *others = rows
        return cls(lead, rows=rows[lead], problems=gather(*problems), companions={t: rows[t] for t in others})
