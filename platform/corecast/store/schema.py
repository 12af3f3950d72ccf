"""How a table is declared. DDL, key checks, Dagster's column schema and the data dictionary follow."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import polars as pl

Kind = type[pl.DataType]

SQL_TYPES: dict[Kind, str] = {
    pl.Boolean: "BOOLEAN",
    pl.Date: "DATE",
    pl.Float64: "DOUBLE",
    pl.Int32: "INTEGER",
    pl.Int64: "BIGINT",
    pl.String: "VARCHAR",
}


class Column(NamedTuple):
    kind: Kind
    description: str

    @property
    def sql_type(self) -> str:
        return SQL_TYPES[self.kind]


@dataclass(frozen=True, eq=False)
class Table:
    name: str
    description: str
    columns: Mapping[str, Column]
    key: tuple[str, ...]
    unit: tuple[str, ...]  # What a write replaces as a whole. With no columns, that is the table.
    optional_key: tuple[str, ...] = ()  # key columns that may be null
    written_with: "Table | None" = None  # the table whose updates carry this one's rows
    headline: str | None = None  # for a table of scores, SQL for the rows that matter most
    is_derived: bool = True  # False for a list of sources, which is an input of a build and not its result

    def __eq__(self, other: object) -> bool:
        """By name, as one that comes back from a worker is a copy."""
        return isinstance(other, Table) and other.name == self.name

    def __hash__(self) -> int:
        return hash(self.name)

    @property
    def lead(self) -> "Table":
        """The table that this one is `written_with`, or else itself. Problems are listed under that name."""
        return self.written_with or self

    @cached_property
    def schema(self) -> pl.Schema:
        return pl.Schema({name: column.kind for name, column in self.columns.items()})

    @property
    def sql_columns(self) -> str:
        return ", ".join(f'"{name}"' for name in self.columns)

    @property
    def ddl(self) -> str:
        # No PRIMARY KEY: its index makes large rewrites many times slower. Each write checks the key.
        columns = ", ".join(f'"{name}" {column.sql_type}' for name, column in self.columns.items())
        return f"CREATE TABLE IF NOT EXISTS {self.name} ({columns})"

    def conform(self, rows: pl.DataFrame) -> pl.DataFrame:
        """These rows with exactly the table's columns and types. An empty frame may lack columns."""
        if rows.is_empty():
            return pl.DataFrame(schema=self.schema)
        return rows.select(pl.col(name).cast(kind) for name, kind in self.schema.items())

    def unit_frame(self, rows: pl.DataFrame) -> pl.DataFrame:
        """The unit columns of these rows. An empty frame may lack them."""
        schema = {name: self.columns[name].kind for name in self.unit}
        return rows.select(self.unit).cast(pl.Schema(schema)) if rows.height else pl.DataFrame(schema=schema)

    @property
    def sql_key(self) -> str:
        return ", ".join(f'"{name}"' for name in self.key)

    @property
    def lacks_key(self) -> str:
        """SQL for whether a row has a null in its key where it may not."""
        required = (name for name in self.key if name not in self.optional_key)
        return " OR ".join(f'"{name}" IS NULL' for name in required) or "false"

    def broken_keys(self, source: str) -> str:
        """SQL that counts the keys in `source` that repeat or are null."""
        broken = f"SELECT 1 FROM {source} GROUP BY {self.sql_key} HAVING count(*) > 1 OR {self.lacks_key}"
        return f"SELECT count(*) FROM ({broken})"
