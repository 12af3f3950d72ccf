"""Read the rows and columns that were asked for, some companies at a time.

That bounds the memory, and leaves the warehouse free for a run while each batch is written.
"""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, replace

import numpy as np
import polars as pl

from corecast.base.errors import CorecastError
from corecast.base.simulated import SIMULATED
from corecast.export.extract import Extract, plain
from corecast.export.filters import Condition, Values, as_list, condition, declared_name
from corecast.export.identity import IDENTITY, Source, with_identity_columns
from corecast.returns.tables import RETURN_SIMULATIONS
from corecast.sources.tickers import stored_ciks
from corecast.store.columns import flag, number
from corecast.store.schema import Table
from corecast.store.warehouse import Warehouse

CELLS_PER_BATCH = 4_000_000
PROSE, CELLS_PER_PROSE = {"text", "reply"}, 2_000  # columns that hold pages, and what a value counts as
LONG = ("feature", "value")
ALTERNATIVES = ("model", "method", "target")  # a merge that overlooks one repeats its rows


@dataclass(frozen=True)
class Query:
    """A FROM clause, and the conditions on its rows."""

    warehouse: Warehouse
    source: str
    conditions: tuple[Condition, ...] = ()

    def where(self, *conditions: Condition) -> "Query":
        return replace(self, conditions=(*self.conditions, *conditions))

    def read(self, columns: str, rest: str = "") -> pl.DataFrame:
        where = " AND ".join(each.sql for each in self.conditions) or "true"
        parameters = [parameter for each in self.conditions for parameter in each.parameters]
        return self.warehouse.query(f"SELECT {columns} FROM {self.source} WHERE {where} {rest}", parameters)


def select(
    warehouse: Warehouse,
    name: str,
    companies: Values | None,
    years: int | Iterable[int] | None,
    where: Mapping[str, Values],
    columns: str | Iterable[str] | None,
    wide: bool,
) -> Extract:
    """The extract that the arguments of `export` ask for. Its rows are read as they are written."""
    table = warehouse.declared[declared_name(name, warehouse.declared, "table")]
    _refuse_empty(warehouse, table)
    source, joins = with_identity_columns(table)
    asked = [
        (declared_name(column, source, f"column of {table.name} named"), as_list(v))
        for column, v in where.items()
    ]
    if companies is not None:
        asked.append(("cik", stored_ciks(warehouse, list(map(str, as_list(companies))))))
    if years is not None:
        asked.append(("fiscal_year", as_list(years)))
    query, notes = Query(warehouse, joins), []
    for column, values in asked:
        if column not in source:
            raise CorecastError(f"{table.name} has no {column} to select by. Leave that option out.")
        if column in PROSE:
            raise CorecastError(f"{column} is too long to select by. Search it with `corecast.open().query`.")
        query = query.where(condition(warehouse, joins, column, *source[column], values))
        notes.append(f"Only {column} = {', '.join('null' if v is None else str(v) for v in values)}.")

    if simulated := warehouse.is_simulated() or table is RETURN_SIMULATIONS:
        source["simulated"] = "true", flag(f"{SIMULATED}: none of this is about a real company")
    key = [name for name, (sql, _) in source.items() if sql in {f't."{part}"' for part in table.key}]
    if columns is not None:
        identifiers = [name for name in source if name in (*IDENTITY, *key, "simulated")]
        chosen = [
            declared_name(column, source, f"column of {table.name} named") for column in as_list(columns)
        ]
        source = {
            name: source[name] for name in (*identifiers, *chosen, *(LONG if wide else ())) if name in source
        }

    features: list[str] = []
    if wide:
        if table.key != ("cik", "fiscal_year", "feature"):
            raise CorecastError("--wide is for xbrl_features and text_features. Leave it out.")
        if "feature" not in dict(asked) and table.name == "xbrl_features":
            query = query.where(Condition("NOT contains(t.feature, ':')", []))
            notes.append("The ratios, without the thousands of tags: name those with --where feature=NAME.")
        features = query.read("DISTINCT t.feature", "ORDER BY 1")["feature"].to_list()
    declared = {name: column for name, (_, column) in source.items() if not (wide and name in LONG)}
    declared |= {feature: number(f"The feature {feature}") for feature in features}

    rows, parts = _parts(query, source, len(features))
    if not rows:
        raise CorecastError(f"No row of {table.name} is left. {' '.join(notes)} Ask for more.")
    for column in (name for name in ALTERNATIVES if name in key and "cik" in key):
        if len(held := query.read(f"DISTINCT t.{column}", "ORDER BY 1").to_series().drop_nulls()) > 1:
            notes.append(f"Each {column} has rows of its own: {', '.join(held)}.")
    wanted = ", ".join(f'{sql} AS "{name}"' for name, (sql, _) in source.items())
    order = ", ".join(f't."{name}"' for name in _order(table)) or "ALL"

    def batches() -> Iterator[pl.DataFrame]:
        for part in parts:
            found = part.read(wanted, f"ORDER BY {order}")
            found = _widen(found, features) if wide else found
            yield found.select(list(declared))

    description = "One row a company and year, with a column a feature." if wide else table.description
    return Extract(table.name, description, declared, key, rows, batches, simulated, notes)


def _order(table: Table) -> tuple[str, ...]:
    """The key, with a company's reports in order of time: an accession starts with its submitter's CIK."""
    if table.key[:2] == ("cik", "accession") and "period_end" in table.columns.keys() - set(table.key):
        return "cik", "period_end", *table.key[1:]
    return table.key


def _widen(long: pl.DataFrame, features: list[str]) -> pl.DataFrame:
    """Give each feature a column.

    polars' `pivot` would pass over the rows once for each of thousands of features.
    """
    long = long.filter(pl.col("feature").is_in(features))
    row = pl.struct("cik", "fiscal_year").rle_id()
    keys = long.filter(row.is_first_distinct()).drop(LONG)
    places = long.select(row, pl.col("feature").cast(pl.Enum(features)).to_physical())
    grid = np.full((keys.height, len(features)), np.nan)
    grid[tuple(places.to_numpy().T)] = long["value"].to_numpy()
    return keys.hstack(pl.DataFrame(grid, features, orient="row", nan_to_null=True))


def _parts(query: Query, source: Source, features: int) -> tuple[int, list[Query]]:
    """The number of rows, and the query in parts that follow each other in key order."""
    if "cik" not in source:
        return query.read("count(*)").item(), [query]
    count = "count(DISTINCT t.fiscal_year)" if features else "count(*)"
    sizes = query.read(f"t.cik, {count} AS rows, count(*) AS stored", "GROUP BY 1 ORDER BY 1")
    width = len(source) + CELLS_PER_PROSE * len(PROSE & set(source))
    cells = pl.col("stored") * width + pl.col("rows") * features
    spans = sizes.drop_nulls().group_by(part=cells.cum_sum() // CELLS_PER_BATCH, maintain_order=True)
    parts = [
        query.where(Condition("t.cik BETWEEN ? AND ?", [first, last]))
        for _, first, last in spans.agg(first=pl.min("cik"), last=pl.max("cik")).rows()
    ]
    if sizes["cik"].has_nulls():
        parts.append(query.where(Condition("t.cik IS NULL", [])))
    return int(sizes["rows"].sum()), parts


def _refuse_empty(warehouse: Warehouse, table: Table) -> None:
    if warehouse.query(f"SELECT 1 FROM {table.name} LIMIT 1").height:
        return
    reasons = warehouse.query(
        """SELECT reason FROM problems WHERE asset = ?
        GROUP BY 1 ORDER BY count(*) DESC, 1 LIMIT 3""",
        [table.lead.name],
    )["reason"]
    why = "; ".join(reason.rstrip(".") for reason in reasons)
    why = (
        f"The last run said: {why}." if why else f"No run has filled it. It holds: {plain(table.description)}"
    )
    raise CorecastError(f"{table.name} has no rows, so no file is written. {why}")
