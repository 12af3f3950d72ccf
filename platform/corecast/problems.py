"""Rows for the `problems` table: what was skipped, refused or repaired, and why."""

import polars as pl

SUBJECT = {
    "cik": pl.Int64,
    "accession": pl.String,
    "fiscal_year": pl.Int32,
    "method": pl.String,
    "model": pl.String,
}
SCHEMA = SUBJECT | {"reason": pl.String}


def problem(reason: str, **subject: int | str | None) -> pl.DataFrame:
    return pl.DataFrame([subject | {"reason": reason}], schema=SCHEMA)


def problems_of(rows: pl.DataFrame, reason: str | pl.Expr) -> pl.DataFrame:
    """A problem for each row whose reason is not null, about whatever the row's own columns name."""
    reason = pl.lit(reason) if isinstance(reason, str) else reason
    found = rows.with_columns(reason=reason).drop_nulls("reason")
    return gather(found.select(pl.col(name).cast(kind) for name, kind in SCHEMA.items() if name in found))


def gather(*found: pl.DataFrame) -> pl.DataFrame:
    return pl.concat([pl.DataFrame(schema=SCHEMA), *found], how="diagonal")
