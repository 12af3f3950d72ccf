"""Rows for the `problems` table: what was skipped, refused or repaired, and why."""

from collections.abc import Sequence

import polars as pl

from corecast.store.codes import Code
from corecast.store.tables import PROBLEMS

SCHEMA = {name: kind for name, kind in PROBLEMS.schema.items() if name not in ("asset", "severity")}


def problem(code: Code, reason: str, **subject: int | str | None) -> pl.DataFrame:
    """One problem. The `subject` is any of `cik`, `accession`, `fiscal_year`, `method` and `model`."""
    return pl.DataFrame([subject | {"code": code.value, "reason": reason}], schema=SCHEMA)


def problems_of(rows: pl.DataFrame, code: Code, reason: str | pl.Expr) -> pl.DataFrame:
    """A problem for each row, about whatever the row's own columns name."""
    return flagged(rows.with_columns(flag((pl.lit(True), code, reason))))


def flag(*cases: tuple[pl.Expr, Code, str | pl.Expr]) -> Sequence[pl.Expr]:
    """The columns `code` and `reason`, from the first case that holds. With none, both are null."""
    codes = (pl.when(holds).then(pl.lit(code.value)) for holds, code, _ in cases)
    reasons = (pl.when(holds).then(pl.lit(why) if isinstance(why, str) else why) for holds, _, why in cases)
    return pl.coalesce(codes).alias("code"), pl.coalesce(reasons).alias("reason")


def flagged(rows: pl.DataFrame) -> pl.DataFrame:
    """A problem for each row that has a `code` and a `reason`."""
    if "code" not in rows:
        return gather()
    found = rows.drop_nulls(["code", "reason"])
    return gather(found.select(pl.col(name).cast(kind) for name, kind in SCHEMA.items() if name in found))


def gather(*found: pl.DataFrame) -> pl.DataFrame:
    """Several frames of problems as one."""
    return pl.concat([pl.DataFrame(schema=SCHEMA), *found], how="diagonal")
