"""What the commands' options share."""

from pathlib import Path
from typing import Annotated, Any

import typer


def option(help: str, metavar: str | None = None) -> Any:
    return typer.Option(help=help, metavar=metavar, show_default=False)


def flag(name: str, help: str) -> Any:
    return typer.Option(name, help=help)


Home = Annotated[Path | None, option("The data folder. Default: CORECAST_HOME, or ./corecast-data.", "DIR")]
