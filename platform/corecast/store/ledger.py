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
    """The ledger's two entries for a build of every table and year.

    `tables` holds the fingerprint of all that the last one depended on. Any other write removes it.
    `files` holds that of the user's own files as the last one began, whether or not it finished.
    """

    warehouse: Warehouse

    def is_stale(self, inputs: str) -> bool:
        """Whether a build could change any table."""
        return not Ledger(self.warehouse, RUN).stale_unit(inputs, method="tables").is_empty()

    def have_changed(self, files: str) -> bool:
        """Whether a build has begun in this home, and the last one began with other files."""
        ledger = Ledger(self.warehouse, RUN)
        return "files" in ledger.entries["method"] and not ledger.stale_unit(files, method="files").is_empty()

    def begin(self, run: str, files: str) -> None:
        """Await this run. Until it finishes, the tables are stale."""
        with self.warehouse.transaction() as connection:
            connection.execute("DELETE FROM ledger WHERE asset = 'run'")
            connection.execute(
                """INSERT INTO ledger (asset, method, fingerprint)
                VALUES ('run', 'tables', ?), ('run', 'files', ?)""",
                [run, files],
            )

    def finish(self, run: str, inputs: str) -> None:
        """Record the build, unless another run has written to the tables meanwhile."""
        with self.warehouse.transaction() as connection:
            connection.execute(
                "UPDATE ledger SET fingerprint = ? WHERE asset = 'run' AND fingerprint = ?", [inputs, run]
            )
