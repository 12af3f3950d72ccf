"""What Dagster's UI shows of a table: its size, some rows, and its problems."""

from collections import Counter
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


def describe(
    warehouse: Warehouse, table: Table, years: Sequence[int] | None, written: Counter[int | None]
) -> dict[str | None, dict[str, Any]]:
    """The metadata of each of these partitions, or under None that of a table with no partitions."""
    problems = problem_counts(warehouse, table)
    shared: dict[str, Any] = {"data": "SIMULATED"} if warehouse.is_simulated() else {}
    shared["dagster/row_count"] = warehouse.query(f"SELECT count(*) FROM {table.name}").item()
    if years is None:
        rows = warehouse.query(_scores(table) if table.headline else _preview(table, "true"))
        shown = {"scores" if table.headline else "preview": _as_table(rows)} if rows.height else {}
        return {None: shared | {WRITTEN: written.total()} | _reasons(problems) | shown}

    # Dagster charts each of these numbers across the partitions.
    companies = ", count(DISTINCT cik) AS companies" * ("cik" in table.columns)
    counts = warehouse.query(
        f"""SELECT fiscal_year, count(*) AS "dagster/partition_row_count" {companies}
        FROM {table.name} WHERE fiscal_year BETWEEN {min(years)} AND {max(years)} GROUP BY 1"""
    )
    sizes = counts.rows_by_key("fiscal_year", named=True, unique=True)
    previews = " UNION ALL ".join(f"({_preview(table, f'fiscal_year = {year}', year)})" for year in sizes)
    by_year = (
        warehouse.query(previews).partition_by("_year", as_dict=True, include_key=False) if sizes else {}
    )
    return {
        str(year): shared
        | sizes.get(year, dict.fromkeys(counts.columns[1:], 0))
        | {WRITTEN: written[year]}
        | _reasons(
            problems.filter(pl.col("fiscal_year").fill_null(year) == year) if problems.height else problems
        )
        | ({"preview": _as_table(by_year[year,])} if (year,) in by_year else {})
        for year in years
    }


def problem_counts(warehouse: Warehouse, table: Table) -> pl.DataFrame:
    """The table's problems by year and code, the gravest first, each with its `count` and an `example`."""
    return warehouse.query(
        f"""SELECT fiscal_year, severity, code, count(*) AS count,
            min(concat('CIK ' || cik || ': ', left(reason, 400))) AS example
        FROM problems WHERE asset = ? OR ? GROUP BY 1, 2, 3 ORDER BY {RANK}, code, fiscal_year DESC""",
        [table.lead.name, table is PROBLEMS],
    )


def _reasons(problems: pl.DataFrame) -> dict[str, Any]:
    if problems.is_empty():
        return {"problems": 0}
    kinds = problems.group_by("severity", "code", maintain_order=True).agg(
        pl.sum("count"), pl.first("example")
    )
    return {"problems": int(kinds["count"].sum()), "reasons": _as_table(kinds)}


def _preview(table: Table, where: str, year: int | None = None) -> str:
    columns = [f'left("{name}"::VARCHAR, 80) AS "{name}"' for name in list(table.columns)[:PREVIEW_COLUMNS]]
    columns += [f"{year} AS _year"] if year else []
    return f"SELECT {', '.join(columns)} FROM {table.name} WHERE {where} LIMIT {PREVIEW_ROWS}"


def _scores(table: Table) -> str:
    """SQL for the headline rows, with the scores straight after the key, where they are in view."""
    names = sorted(table.columns, key=lambda name: (name not in table.key, table.schema[name] != pl.Float64))
    columns, key = ", ".join(f'"{name}"' for name in names), ", ".join(table.key)
    return f"SELECT {columns} FROM {table.name} WHERE {table.headline} ORDER BY {key} LIMIT {SCORE_ROWS}"


def _as_table(rows: pl.DataFrame) -> dg.MetadataValue:
    """The rows as a table. As Markdown, a filing's words could become links and images."""
    rows = rows.with_columns(pl.col(pl.Float64).round(4)).cast(pl.String)
    schema = dg.TableSchema([dg.TableColumn(name) for name in rows.columns])
    return dg.MetadataValue.table([dg.TableRecord(row) for row in rows.to_dicts()], schema)
