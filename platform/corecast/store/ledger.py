"""The ledger, which alone decides what is stale: a unit of a table, or a whole run."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import polars as pl

from corecast.base.fingerprints import fingerprint
from corecast.store.columns import METHOD
from corecast.store.schema import Table
from corecast.store.warehouse import Warehouse

RUN = Table(
    "run", "A whole build, as the ledger sees it. It has entries, and no rows.", METHOD, (), ("method",)
)


@dataclass(frozen=True)
class Ledger:
    """One table's entries, as they stood when they were first asked for."""

    _warehouse: Warehouse
    table: Table
    also_writes: Sequence[Table] = ()

    @cached_property
    def entries(self) -> pl.DataFrame:
        """The units that are done, each with its `fingerprint`."""
        columns = ", ".join([*self.table.unit, "fingerprint"])
        return self._warehouse.query(f"SELECT {columns} FROM ledger WHERE asset = ?", [self.table.name])

    def stale(self, units: pl.DataFrame) -> pl.DataFrame:
        """Of these units, each with a `fingerprint` from this ledger, those that are to be redone."""
        return units.join(self.entries, on=self.entries.columns, how="anti", maintain_order="left")

    def stale_unit(self, fingerprint: str, **unit: int | str) -> pl.DataFrame:
        """`stale`, for one unit: a frame of one row, or of none."""
        return self.stale(pl.DataFrame([unit | {"fingerprint": fingerprint}], self.entries.schema))

    def fingerprint(self, *inputs: object) -> str:
        """A digest of a unit's code and inputs, and of the tables' columns, so a new column redoes it."""
        return fingerprint(self._columns, *inputs)

    @cached_property
    def _columns(self) -> str:
        return fingerprint([table.schema for table in (self.table, *self.also_writes)])


@dataclass(frozen=True)
class RunLedger:
    """The ledger's entries for whole runs and whole steps.

    - `sources`: the fingerprint of all the inputs, as the command line last refreshed the sources.
    - `tables`: the same, for the last build of every table and year. Any other write removes it.
    - `files`: that of the user's own files as the last such build began, whether or not it finished.
    - A step's name: that of what it read and what it left, if it is redone as a whole.
    """

    warehouse: Warehouse

    def is_stale(self, inputs: str, part: str = "tables") -> bool:
        """Whether this part of a run was last done with other inputs, or never."""
        return not Ledger(self.warehouse, RUN).stale_unit(inputs, method=part).is_empty()

    def have_changed(self, files: str) -> bool:
        """Whether a build has begun in this home, and the last one began with other files."""
        return "files" in Ledger(self.warehouse, RUN).entries["method"] and self.is_stale(files, "files")

    def record(self, **parts: str) -> None:
        """Replace the fingerprints of these parts."""
        with self.warehouse.transaction() as connection:
            connection.execute("DELETE FROM ledger WHERE asset = 'run' AND method IN ?", [list(parts)])
            sql = "INSERT INTO ledger (asset, method, fingerprint) VALUES ('run', ?, ?)"
            connection.executemany(sql, list(parts.items()))

    def begin(self, run: str, files: str) -> None:
        """Await this build. Until it finishes, the tables are stale."""
        self.record(tables=run, files=files)

    def finish(self, run: str, inputs: str) -> None:
        """Record the build, unless another run has written to the tables meanwhile."""
        with self.warehouse.transaction() as connection:
            connection.execute(
                "UPDATE ledger SET fingerprint = ? WHERE asset = 'run' AND fingerprint = ?", [inputs, run]
            )


def expire(warehouse: Warehouse, tables: Sequence[str], years: Sequence[int] = ()) -> None:
    """Have the next run redo these tables' units of these fiscal years, by default of all."""
    with warehouse.transaction() as connection:
        connection.execute(
            """UPDATE ledger SET fingerprint = 'expired' WHERE asset = 'run' AND method = 'tables'
            OR asset IN $1 AND (len($2::INTEGER[]) = 0 OR fiscal_year IN $2::INTEGER[])""",
            [list(tables), list(years)],
        )
