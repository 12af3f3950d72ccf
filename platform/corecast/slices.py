"""A lazy view of some years of a table, for tables that never pass whole through memory."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, replace

import polars as pl

from corecast.store.schema import Table
from corecast.store.warehouse import Warehouse

DIGEST = f"(sum(hash(t)) % {2**48})::BIGINT"


@dataclass(frozen=True)
class Slice:
    _warehouse: Warehouse
    table: Table
    years: range | None = None  # None is all of them
    columns: tuple[str, ...] = ()  # none is all of them
    conditions: tuple[str, ...] = ()  # SQL
    feeds_all_years: bool = False

    def select(self, columns: Sequence[str]) -> "Slice":
        """Only these columns."""
        return replace(self, columns=tuple(columns))

    def where(self, column: str, values: Collection[str | int]) -> "Slice":
        """Only the rows whose `column` holds one of the `values`."""
        literals = (str(v) if isinstance(v, int) else "'" + v.replace("'", "''") + "'" for v in values)
        return self.matching(f"{column} IN ({', '.join(literals)})" if values else "false")

    def matching(self, condition: str) -> "Slice":
        """Only the rows for which this SQL is true."""
        return replace(self, conditions=(*self.conditions, condition))

    def read(self) -> pl.DataFrame:
        return self._warehouse.query(self.sql)

    def across_years(self) -> "Slice":
        """The same rows, of which each counts as an input of all its company's years."""
        return replace(self, feeds_all_years=True)

    def digests(self) -> pl.DataFrame:
        """For each company and year, a `digest`: it changes when their rows do, whatever their order."""
        year = "NULL::INTEGER" if self.feeds_all_years else "fiscal_year"
        return self._warehouse.query(
            f"SELECT cik, {year} AS fiscal_year, {DIGEST} AS digest FROM ({self.sql}) t GROUP BY ALL"
        )

    @property
    def sql(self) -> str:
        years = [f"fiscal_year BETWEEN {self.years[0]} AND {self.years[-1]}"] if self.years else []
        where = " AND ".join([*years, *self.conditions]) or "true"
        return (
            f"SELECT {', '.join(self.columns) or self.table.sql_columns} FROM {self.table.name} WHERE {where}"
        )


def digest(slices: Iterable[Slice]) -> tuple[int | None, ...]:
    """One digest for each of these slices, over all its years."""
    whole = [replace(each, years=None) for each in slices]
    parts = (f'(SELECT {DIGEST} FROM ({each.sql}) t) AS "{n}"' for n, each in enumerate(whole))
    return whole[0]._warehouse.query(f"SELECT {', '.join(parts)}").row(0)
