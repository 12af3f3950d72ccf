"""The DuckDB file. Each call opens it, works and closes it."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from datetime import date
from pathlib import Path
from typing import TYPE_CHECKING, Any

import duckdb
import polars as pl

from corecast.atomic import make_once
from corecast.connection import connect
from corecast.errors import CorecastError
from corecast.problems import gather
from corecast.schema import Table
from corecast.tables import LEDGER, PROBLEMS, TABLES

if TYPE_CHECKING:
    from corecast.export.files import Exported

MIGRATIONS: list[str] = []  # the SQL from format 1 to 2, from 2 to 3, and so on


def current_format() -> int:
    return 1 + len(MIGRATIONS)


@dataclass(frozen=True, eq=False)
class Update:
    """New contents for some units of an asset. It lands whole or not at all.

    `units` has the table's unit columns, and a `fingerprint` if the ledger is to record them. A unit with
    no rows becomes empty. A unit in `failed` keeps its rows, gets its new problems and is tried again.
    """

    units: pl.DataFrame
    rows: pl.DataFrame
    problems: pl.DataFrame = field(default_factory=gather)
    failed: pl.DataFrame | None = None
    companions: Mapping[Table, pl.DataFrame] = field(default_factory=dict)  # rows of the same units elsewhere


@dataclass(frozen=True)
class Warehouse:
    home: Path
    patience: float = 600  # seconds to wait for another process to let go of the file

    @property
    def path(self) -> Path:
        return self.home / "corecast.duckdb"

    @property
    def tables(self) -> list[str]:
        return list(TABLES)

    def table(self, name: str) -> pl.DataFrame:
        """A whole table. `xbrl_facts`, `xbrl_features` and `filing_sections` can be large: `query` them."""
        if name not in TABLES:
            raise CorecastError(f"There is no table {name!r}. The tables are: {', '.join(TABLES)}.")
        return self.query(f"SELECT * FROM {name} ORDER BY {', '.join(TABLES[name].key) or 'ALL'}")

    __getitem__ = table

    def query(self, sql: str, parameters: Sequence[Any] = ()) -> pl.DataFrame:
        with self._connect(write=False) as (connection, version):
            if version == current_format():
                with suppress(duckdb.CatalogException):
                    return connection.sql(sql, params=list(parameters)).pl()
                for name in set(TABLES) - set(connection.sql("SHOW TABLES").pl()["name"]):
                    # The file is older than this table, which is empty until a run fills it.
                    connection.execute(TABLES[name].ddl.replace("TABLE", "TEMP TABLE", 1))
                return connection.sql(sql, params=list(parameters)).pl()
        self._upgrade()
        return self.query(sql, parameters)

    def export(self, table: str, to: str | Path, **options: Any) -> "Exported":
        """Write a table as .csv, .parquet, .xlsx, .dta or .tex: see `corecast.export.files.export`."""
        from corecast.export.files import export

        return export(self, table, to, **options)

    def create(self) -> "Warehouse":
        """Make the file and any table that it lacks."""
        make_once(self.path, lambda draft: Warehouse(draft.parent)._upgrade())
        if not set(TABLES) <= set(self.query("SHOW TABLES")["name"]):
            self._upgrade()
        return self

    def _upgrade(self) -> None:
        """Bring a new or older file to the current format, in one transaction."""
        with self._transaction() as connection:
            for migration in MIGRATIONS[(_format(connection) or current_format()) - 1 :]:
                connection.execute(migration)
            for table in TABLES.values():
                connection.execute(table.ddl)
            connection.execute(f"CREATE OR REPLACE TABLE format AS SELECT {current_format()} AS version")

    def is_simulated(self) -> bool:
        return bool(self.query("SELECT bool_or(simulated) FROM companies").item())

    def refuse_later_than(self, day: date) -> None:
        sql = """SELECT greatest((SELECT max(filed) FROM xbrl_facts), (SELECT max(filed) FROM documents),
            (SELECT date_trunc('month', max(month))::DATE FROM prices))"""
        if (latest := self.query(sql).item()) and latest > day:
            raise CorecastError(
                f"{self.home} holds data up to {latest}, after --as-of {day}. Give --home a new folder."
            )

    def pending(self, table: Table, units: pl.DataFrame) -> pl.DataFrame:
        """The units whose `fingerprint` the ledger does not hold."""
        done = self.query("SELECT * FROM ledger WHERE asset = ?", [table.name])
        return units.join(done, on=[*table.unit, "fingerprint"], how="anti")

    def has_run(self, state: str) -> bool:
        """Whether the last complete run left everything in this state."""
        return not self.query(
            "SELECT 1 FROM ledger WHERE asset = 'run' AND fingerprint = ?", [state]
        ).is_empty()

    def record_run(self, state: str | None) -> None:
        """None says that a run has begun, after which no state is known."""
        with self._transaction() as connection:
            connection.execute("DELETE FROM ledger WHERE asset = 'run'")
            connection.execute("INSERT INTO ledger (asset, fingerprint) VALUES ('run', ?)", [state])

    def write(self, table: Table, update: Update) -> None:
        """Replace the update's units: their rows, their problems and their entries in the ledger."""
        unit = list(table.unit)
        done = update.units
        if update.failed is not None and not update.failed.is_empty():
            done = done.join(update.failed, on=[name for name in unit if name in update.failed], how="anti")
        same = " AND ".join(f"t.{name} = u.{name}" for name in unit)
        # A problem that leaves a unit's column null is about every value of it.
        covers = " AND ".join(f"(t.{name} IS NULL OR t.{name} = u.{name})" for name in unit)
        general = " AND ".join(f"t.{name} IS NULL" for name in unit)
        asset = pl.lit(table.name).alias("asset")
        with self._transaction() as connection:
            if unit:
                connection.register("done", done)
                connection.register("tried", update.units)
            for target, rows in {table: update.rows, **update.companions}.items():
                rows = target.conform(rows)
                if unit and not rows.join(done, on=unit, how="anti").is_empty():
                    raise ValueError(f"{target.name}: some rows lie outside the units being replaced")
                connection.register("new_rows", rows)
                if broken := connection.sql(target.broken_keys("new_rows")).pl().item():
                    raise ValueError(f"{target.name}: {broken} keys {target.key} repeat or are null")
                connection.execute(
                    f"DELETE FROM {target.name} t" + (f" USING done u WHERE {same}" if unit else "")
                )
                connection.execute(f"INSERT INTO {target.name} BY NAME SELECT * FROM new_rows")
            scope = f" AND (({general}) OR EXISTS (SELECT 1 FROM tried u WHERE {covers}))" if unit else ""
            connection.execute(f"DELETE FROM problems t WHERE asset = '{table.name}'{scope}")
            _insert(connection, PROBLEMS, update.problems.unique(maintain_order=True).with_columns(asset))
            if "fingerprint" in done:
                connection.execute(
                    f"DELETE FROM ledger t USING tried u WHERE asset = '{table.name}' AND {same}"
                )
                _insert(connection, LEDGER, done.select(*unit, "fingerprint", asset))

    @contextmanager
    def _transaction(self) -> Iterator[duckdb.DuckDBPyConnection]:
        with self._connect(write=True) as (connection, _):
            connection.begin()
            yield connection  # closing the connection rolls back whatever an error interrupted
            connection.commit()

    @contextmanager
    def _connect(self, write: bool) -> Iterator[tuple[duckdb.DuckDBPyConnection, int]]:
        """The connection, and the file's format: 0 if it is new."""
        if not write and not self.path.exists():
            raise CorecastError(
                f"There is no warehouse in {self.home}. Fill it with `corecast run`, or check --home: "
                "the demo's is corecast-demo."
            )
        with connect(self.path, write, self.patience) as connection:
            if (version := _format(connection) or 0) > current_format():
                raise CorecastError(
                    f"{self.path} is from a newer corecast (format {version}). Upgrade to open it."
                )
            yield connection, version


def _format(connection: duckdb.DuckDBPyConnection) -> int | None:
    try:
        return int(connection.sql("SELECT version FROM format").fetchall()[0][0])
    except duckdb.CatalogException:
        return None  # a new file


def _insert(connection: duckdb.DuckDBPyConnection, table: Table, rows: pl.DataFrame) -> None:
    connection.register("new_rows", rows)
    connection.execute(f"INSERT INTO {table.name} BY NAME SELECT * FROM new_rows")
