"""What the commands' options share."""

from datetime import date
from pathlib import Path
from typing import Annotated, Any

import typer

from corecast.base.errors import CorecastError


def option(help: str, metavar: str | None = None) -> Any:
    return typer.Option(help=help, metavar=metavar, show_default=False)


def flag(name: str, help: str) -> Any:
    return typer.Option(name, help=help)


def day_of(text: str, name: str) -> date:
    try:
        return date.fromisoformat(text.strip())
    except ValueError:
        raise CorecastError(f"{name} cannot be {text!r}. Give a day such as 2025-06-30.") from None


Home = Annotated[Path | None, option("The data folder. Default: CORECAST_HOME, or ./corecast-data.", "DIR")]
