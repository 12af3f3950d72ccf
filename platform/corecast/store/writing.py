"""The statements that apply one update. The caller holds the transaction."""

from collections.abc import Iterable

import duckdb
import polars as pl

from corecast.store.codes import Code
from corecast.store.schema import Table
from corecast.store.tables import LEDGER, PROBLEMS
from corecast.store.update import Update

LABELS = ("method", "model")
SEVERITIES = {code.value: code.severity.value for code in Code}


def apply(connection: duckdb.DuckDBPyConnection, update: Update, declared: Iterable[Table]) -> None:
    """Replace the update's units: their rows, their problems and their entries in the ledger."""
    table, unit, done = update.table, list(update.table.unit), update.units
    if update.failed is not None and not update.failed.is_empty():
        done = done.join(update.failed, on=[name for name in unit if name in update.failed], how="anti")
    same = " AND ".join(f"t.{name} = u.{name}" for name in unit)
    if unit:
        connection.register("done", table.unit_frame(done))
        connection.register("tried", table.unit_frame(update.units))

    emptied = {each: pl.DataFrame() for each in declared if each.written_with == table}
    for target, rows in {table: update.rows, **emptied, **update.companions}.items():
        rows = target.conform(rows)
        if unit and rows.height and rows.join(done, on=unit, how="anti").height:
            raise ValueError(f"{target.name}: some rows lie outside the units being replaced")
        connection.execute(f"DELETE FROM {target.name} t" + (f" USING done u WHERE {same}" if unit else ""))
        _insert(connection, target, rows)

    _replace_problems(connection, table, update.problems)
    if "fingerprint" in done:
        connection.execute(f"DELETE FROM ledger t USING tried u WHERE asset = '{table.name}' AND {same}")
        entries = done.drop_nulls("fingerprint").select(*unit, pl.col("^(fingerprint|trained_through)$"))
        _insert(connection, LEDGER, entries.with_columns(asset=pl.lit(table.name)))


def _replace_problems(connection: duckdb.DuckDBPyConnection, table: Table, problems: pl.DataFrame) -> None:
    """Replace the units' problems. One that names no company, year or filing belongs to each of them."""
    covers = " AND ".join(
        f"t.{name} IS NOT DISTINCT FROM u.{name}"
        if name in LABELS
        else f"(t.{name} IS NULL OR t.{name} = u.{name})"
        for name in table.unit
    )
    general = " AND ".join(f"t.{name} IS NULL" for name in table.unit)
    scope = f"({general}) OR EXISTS (SELECT 1 FROM tried u WHERE {covers})" if table.unit else "true"
    connection.execute(f"DELETE FROM problems t WHERE asset = '{table.name}' AND ({scope})")
    severity = pl.col("code").replace_strict(SEVERITIES, return_dtype=pl.String)
    rows = problems.unique(maintain_order=True).with_columns(asset=pl.lit(table.name), severity=severity)
    _insert(connection, PROBLEMS, rows)


def _insert(connection: duckdb.DuckDBPyConnection, table: Table, rows: pl.DataFrame) -> None:
    if rows.is_empty():
        return
    connection.register("new_rows", rows)
    if _may_break_key(table, rows) and (broken := connection.sql(table.broken_keys("new_rows")).pl().item()):
        raise ValueError(f"{table.name}: {broken} keys {table.key} repeat or are null")
    connection.execute(f"INSERT INTO {table.name} BY NAME SELECT * FROM new_rows")


def _may_break_key(table: Table, rows: pl.DataFrame) -> bool:
    """Whether a key is null or two share a hash. That is far quicker to tell than whether two are equal."""
    if not table.key:
        return False
    is_null = rows.select(pl.sql_expr(table.lacks_key).any()).item()
    return bool(is_null or rows.select(table.key).hash_rows().n_unique() < rows.height)
