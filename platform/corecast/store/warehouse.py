"""The DuckDB file. Each call opens it, works and closes it, unless it is inside a `reading`."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from dataclasses import dataclass
from pathlib import Path
from typing import Any, ClassVar, Self

import duckdb
import polars as pl

from corecast.base.errors import CorecastError
from corecast.base.files import make_once
from corecast.store.codes import Code
from corecast.store.connection import connect
from corecast.store.schema import Table
from corecast.store.update import Update
from corecast.store.writing import apply

# The SQL from format 1 to 2, from 2 to 3, and so on. A new table or column needs none.
MIGRATIONS: list[str] = []
SEVERITY = "CASE code " + " ".join(f"WHEN '{code}' THEN '{code.severity}'" for code in Code) + " END"
MISGRADED = f"severity <> {SEVERITY}"
_reading: ContextVar[tuple[Path, duckdb.DuckDBPyConnection] | None] = ContextVar("reading", default=None)


def current_format() -> int:
    return 1 + len(MIGRATIONS)


@dataclass(frozen=True)
class Warehouse:
    """Reads and writes the `declared` tables. The subjects declare them, and `corecast.home` gathers them."""

    declared: ClassVar[Mapping[str, Table]]
    home: Path
    patience: float = 600  # seconds to wait for another process to let go of the file

    @property
    def path(self) -> Path:
        return self.home / "corecast.duckdb"

    @property
    def tables(self) -> list[str]:
        return list(self.declared)

    def table(self, name: str) -> pl.DataFrame:
        """A whole table. `xbrl_facts`, `xbrl_features` and `filing_sections` can be large: `query` them."""
        if not (table := self.declared.get(name)):
            raise CorecastError(f"There is no table {name!r}. The tables are: {', '.join(self.declared)}.")
        return self.query(f"SELECT {table.sql_columns} FROM {name} ORDER BY {', '.join(table.key) or 'ALL'}")

    __getitem__ = table

    def query(self, sql: str, parameters: Sequence[Any] = ()) -> pl.DataFrame:
        """The result of a SQL query. A table or column that is newer than the file reads as empty."""
        with self.reading() as connection:
            with suppress(duckdb.CatalogException, duckdb.BinderException):
                return connection.sql(sql, params=list(parameters)).pl()
            self._stand_in(connection)
            return connection.sql(sql, params=list(parameters)).pl()

    @contextmanager
    def reading(self) -> Iterator[duckdb.DuckDBPyConnection]:
        """Open the file once for all the queries of a block. Nothing can write to it meanwhile.

        Opening it takes several times as long as a small query.
        """
        if (held := _reading.get()) and held[0] == self.path:
            yield held[1]
            return
        while True:
            with self._connect(write=False) as (connection, version):
                if version == current_format():
                    token = _reading.set((self.path, connection))
                    try:
                        yield connection
                        return
                    finally:
                        _reading.reset(token)
            self._upgrade()

    def create(self) -> Self:
        """Make the file and any table or column that it lacks, and give problems today's severities."""
        make_once(self.path, lambda draft: type(self)(draft.parent)._upgrade())
        with self._connect(write=False) as (connection, version):
            is_current = version == current_format() and not self._lacking(connection)
            is_current = (
                is_current and not connection.sql(f"FROM problems WHERE {MISGRADED} LIMIT 1").fetchall()
            )
        if not is_current:
            self._upgrade()
        return self

    def write(self, update: Update, run: str | None = None) -> None:
        """Apply an update in one transaction.

        The ledger then no longer vouches for the tables as a whole, unless this is the `run` that it awaits.
        """
        with self.transaction() as connection:
            apply(connection, update, self.declared.values())
            if update.table.is_derived:
                connection.execute(
                    """DELETE FROM ledger WHERE asset = 'run' AND coalesce(method, 'tables') = 'tables'
                    AND fingerprint IS DISTINCT FROM ?""",
                    [run],
                )

    @contextmanager
    def transaction(self) -> Iterator[duckdb.DuckDBPyConnection]:
        """A connection whose changes land together, or not at all."""
        assert not _reading.get(), "A write inside `reading` would wait for itself."
        with self._connect(write=True) as (connection, _):
            connection.begin()
            yield connection  # closing the connection rolls back whatever an error interrupted
            connection.commit()

    def is_simulated(self) -> bool:
        return bool(self.query("SELECT bool_or(simulated) FROM companies").item())

    def _upgrade(self) -> None:
        """Bring a new or older file to the current format and columns, in one transaction. No row is lost."""
        with self.transaction() as connection:
            for migration in MIGRATIONS[(_format(connection) or current_format()) - 1 :]:
                connection.execute(migration)
            for table in self.declared.values():
                connection.execute(table.ddl)
            for table, names in self._lacking(connection).items():
                for name in names:
                    connection.execute(
                        f'ALTER TABLE {table.name} ADD "{name}" {table.columns[name].sql_type}'
                    )
            connection.execute(f"UPDATE problems SET severity = {SEVERITY} WHERE {MISGRADED}")
            connection.execute(f"CREATE OR REPLACE TABLE format AS SELECT {current_format()} AS version")

    def _stand_in(self, connection: duckdb.DuckDBPyConnection) -> None:
        """Show this connection nulls for what the file lacks, without changing the file."""
        for table, names in self._lacking(connection).items():
            nulls = ", ".join(f'NULL::{table.columns[name].sql_type} AS "{name}"' for name in names)
            is_absent = len(names) == len(table.columns)
            rows = f"{nulls} WHERE false" if is_absent else f"*, {nulls} FROM corecast.main.{table.name}"
            connection.execute(f"CREATE OR REPLACE TEMP VIEW {table.name} AS SELECT {rows}")

    def _lacking(self, connection: duckdb.DuckDBPyConnection) -> dict[Table, list[str]]:
        """The declared columns that the file does not have, by table."""
        sql = "SELECT table_name, column_name FROM duckdb_columns() WHERE database_name = 'corecast'"
        held = set(connection.sql(sql).fetchall())
        found = {
            t: [name for name in t.columns if (t.name, name) not in held] for t in self.declared.values()
        }
        return {table: names for table, names in found.items() if names}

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
