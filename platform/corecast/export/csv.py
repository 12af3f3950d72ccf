"""CSV, in UTF-8."""

from pathlib import Path

import polars as pl

from corecast.export.extract import Extract

FORMULA = r"^(\s*[=+\-@]|[\t\r])"


def as_csv(rows: pl.DataFrame) -> str:
    return _escape_formulas(rows)[0].write_csv(float_scientific=False)


def write(extract: Extract, path: Path) -> None:
    altered: set[str] = set()
    with path.open("wb") as file:
        for n, (rows, names) in enumerate(map(_escape_formulas, extract.batches())):
            rows.write_csv(file, include_header=not n, float_scientific=False)
            altered.update(names)
    if altered:
        extract.notes.append(
            f"Text in {', '.join(sorted(altered))} that starts like a formula has a ' before it. "
            "The other formats keep it as it is."
        )


def _escape_formulas(rows: pl.DataFrame) -> tuple[pl.DataFrame, list[str]]:
    """Put a `'` before text that a spreadsheet would run. Also gives the columns that had some."""
    names = [column.name for column in rows.select(pl.col(pl.String)) if column.str.contains(FORMULA).any()]
    return rows.with_columns(pl.col(names).str.replace(FORMULA, "'$1")), names
