"""`corecast export`: a table as a file."""

from pathlib import Path
from typing import Annotated

import typer

from corecast.base.errors import CorecastError
from corecast_app.options import Home, day_of, flag, option


def export(
    table: Annotated[str, typer.Argument(help="A table of the data dictionary, such as core_earnings.")],
    to: Annotated[Path, option("A .csv, .parquet, .xlsx, .dta or .tex file.", "FILE")],
    companies: Annotated[list[str] | None, option("Only these tickers or CIKs.", "AAPL,NVDA")] = None,
    years: Annotated[str | None, option("Only these fiscal years, such as 2015-2024.", "SPAN")] = None,
    where: Annotated[
        list[str] | None, option("Only these values, such as model=corecast. Repeatable.", "COLUMN=A,B")
    ] = None,
    columns: Annotated[list[str] | None, option("Only these, and those that identify a row.", "A,B")] = None,
    wide: Annotated[bool, flag("--wide", "A column a feature, for xbrl_features.")] = False,
    as_of: Annotated[
        str | None, option("For latest: the table as it stood on this day.", "YYYY-MM-DD")
    ] = None,
    home: Home = None,
) -> None:
    """Write a table as CSV, Parquet, Excel, Stata or LaTeX, with labels and the keys to merge on."""
    import corecast
    from corecast import settings
    from corecast.base.simulated import SIMULATED

    values: dict[str, list[str]] = {}
    for column, equals, text in (each.partition("=") for each in where or []):
        if not equals:
            raise CorecastError(f"--where {column!r} has no value. Give one such as model=corecast.")
        values.setdefault(column, []).extend(_split([text]))
    span = settings.load(home, years=years).years if years else None
    done = corecast.open(home).export(
        table,
        to,
        companies=companies and _split(companies),
        years=span and range(span[0], span[1] + 1),
        where=values,
        columns=columns and _split(columns),
        wide=wide,
        as_of=as_of and day_of(as_of, "--as-of"),
    )
    print(
        f"{SIMULATED}. " * done.simulated + f"Wrote {done.rows:,} rows to {done.path}.", *done.notes, sep="\n"
    )


def _split(options: list[str]) -> list[str]:
    return [part.strip() for option in options for part in option.split(",") if part.strip()]
