"""What Dagster's UI shows of a table: its size, some rows, and its problems."""

from collections.abc import Sequence
from typing import Any

import dagster as dg
import polars as pl

from corecast.store.schema import Table
from corecast.store.tables import PROBLEMS
from corecast.store.warehouse import Warehouse

WRITTEN = "rows written in this run"
PREVIEW_ROWS, PREVIEW_COLUMNS, SCORE_ROWS = 5, 12, 60
RANK = "list_position(['error', 'warning', 'info'], severity)"
Described = dict[int | None, dict[str, Any]]  # metadata by fiscal year, or under None with no partitions


def describe(
    warehouse: Warehouse, tables: Sequence[Table], years: Sequence[int] | None
) -> dict[Table, Described]:
    """What to show of some tables, in these partitions."""
    with warehouse.reading():
        shared = {"data": "SIMULATED"} if warehouse.is_simulated() else {}
        reasons = {lead: _reasons_by_year(warehouse, lead, years) for lead in {t.lead for t in tables}}
        return {
            table: {
                year: shared | shown | reasons[table.lead][year]
                for year, shown in _contents(warehouse, table, years).items()
            }
            for table in tables
        }


def _contents(warehouse: Warehouse, table: Table, years: Sequence[int] | None) -> Described:
    total = warehouse.query(f"SELECT count(*) FROM {table.name}").item()
    size = {"dagster/row_count": total}
    if years is None:
        preview = f"SELECT {_shortened(table)} FROM {table.name} LIMIT {PREVIEW_ROWS}"
        rows = warehouse.query(_scores(table) if table.headline else preview) if total else pl.DataFrame()
        shown = {"scores" if table.headline else "preview": _as_table(rows)} if rows.height else {}
        return {None: size | shown}

    # Dagster charts each of these numbers across the partitions.
    counts = {"dagster/partition_row_count": "count(*)"}
    counts |= {"companies": "count(DISTINCT cik)"} if "cik" in table.columns else {}
    found: Described = {year: size | dict.fromkeys(counts, 0) for year in years}
    if not total:
        return found
    sizes = warehouse.query(
        f"""SELECT fiscal_year, min(rowid, {PREVIEW_ROWS}), {", ".join(counts.values())}
        FROM {table.name} WHERE fiscal_year BETWEEN {min(years)} AND {max(years)} GROUP BY 1"""
    ).rows()
    firsts = ", ".join(str(row) for _, rows, *_ in sizes for row in rows) or "NULL"
    previews = warehouse.query(
        f"SELECT {_shortened(table)}, fiscal_year AS _year FROM {table.name} "
        f"WHERE rowid IN ({firsts}) ORDER BY rowid"
    ).partition_by("_year", as_dict=True, include_key=False)
    for year, _, *numbers in sizes:
        found[year] |= dict(zip(counts, numbers, strict=True)) | {"preview": _as_table(previews[year,])}
    return found


def problem_counts(warehouse: Warehouse, table: Table) -> pl.DataFrame:
    """The table's problems by year and code, the gravest first, each with its `count` and an `example`."""
    return warehouse.query(
        f"""SELECT fiscal_year, severity, code, count(*) AS count,
            min(concat('CIK ' || cik || ': ', left(reason, 400))) AS example
        FROM problems WHERE asset = ? OR ? GROUP BY 1, 2, 3 ORDER BY {RANK}, code, fiscal_year DESC""",
        [table.lead.name, table is PROBLEMS],
    )


def _reasons_by_year(warehouse: Warehouse, table: Table, years: Sequence[int] | None) -> Described:
    """A problem of no year shows in each."""
    problems = problem_counts(warehouse, table).to_dicts()
    if years is None:
        return {None: _reasons(problems)}
    return {year: _reasons([p for p in problems if p["fiscal_year"] in (None, year)]) for year in years}


def _reasons(problems: list[dict[str, Any]]) -> dict[str, Any]:
    if not problems:
        return {"problems": 0}
    kinds = (
        pl.DataFrame(problems, infer_schema_length=None)
        .group_by("severity", "code", maintain_order=True)
        .agg(pl.sum("count"), pl.first("example"))
    )
    return {"problems": int(kinds["count"].sum()), "reasons": _as_table(kinds)}


def _shortened(table: Table) -> str:
    """SQL for the first columns, as short texts."""
    return ", ".join(
        f'left("{name}"::VARCHAR, 80) AS "{name}"' for name in list(table.columns)[:PREVIEW_COLUMNS]
    )


def _scores(table: Table) -> str:
    """SQL for the headline rows, with the scores straight after the key, where they are in view."""
    names = sorted(table.columns, key=lambda name: (name not in table.key, table.schema[name] != pl.Float64))
    columns, key = ", ".join(f'"{name}"' for name in names), ", ".join(table.key)
    return f"SELECT {columns} FROM {table.name} WHERE {table.headline} ORDER BY {key} LIMIT {SCORE_ROWS}"


def _as_table(rows: pl.DataFrame) -> dg.MetadataValue:
    """The rows as a table. As Markdown, a filing's words could become links and images."""
    if set(rows.dtypes) != {pl.String}:
        rows = rows.with_columns(pl.col(pl.Float64).round(4)).cast(pl.String)
    schema = dg.TableSchema([dg.TableColumn(name) for name in rows.columns])
    return dg.MetadataValue.table([dg.TableRecord(row) for row in rows.to_dicts()], schema)
