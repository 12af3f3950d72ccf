"""`corecast workbook`: one company in Excel."""

from pathlib import Path
from typing import Annotated

import typer

from corecast_app.options import Home, option


def workbook(
    name: Annotated[str, typer.Argument(metavar="TICKER, CIK or NAME", help="A company of the home.")],
    to: Annotated[Path | None, option("An .xlsx file. Default: TICKER.xlsx.", "FILE")] = None,
    home: Home = None,
) -> None:
    """Write a company's statements, bridges and forecasts as an Excel workbook with live formulas."""
    import corecast

    print(f"Wrote {corecast.open(home).workbook(name, to)}.")
