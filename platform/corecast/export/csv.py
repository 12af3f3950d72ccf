"""CSV, in UTF-8."""

from pathlib import Path

import polars as pl

from corecast.export.extract import Extract


def as_csv(rows: pl.DataFrame, header: bool = True) -> str:
    """Text that a spreadsheet would run as a formula gets a `'` before it."""
    guarded = rows.with_columns(pl.col(pl.String).str.replace(r"^(\s*[=+\-@]|[\t\r])", "'$1"))
    return guarded.write_csv(include_header=header, float_scientific=False)


def write(extract: Extract, path: Path) -> None:
    with path.open("w", encoding="utf-8", newline="") as file:
        file.writelines(as_csv(rows, header=not n) for n, rows in enumerate(extract.batches()))
