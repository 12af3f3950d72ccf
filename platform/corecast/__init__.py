"""Core earnings and out-of-sample forecasts from SEC 10-K filings."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

from corecast.base.errors import CorecastError

if TYPE_CHECKING:
    from corecast.filings import Filing
    from corecast.home.warehouse import HomeWarehouse
    from corecast.pooling.file.result import Pooled

__all__ = ["CorecastError", "open", "pool", "read_filing", "write_report"]


# The imports wait until a call needs them, so that `import corecast` and `corecast --help` are instant.
def open(home: str | Path | None = None) -> "HomeWarehouse":
    """A home's tables, as polars frames: `corecast.open()["fundamentals"]`. Holds no lock between calls."""
    from corecast.home.warehouse import HomeWarehouse
    from corecast.settings import find_home

    return HomeWarehouse(find_home(home))


def pool(forecasts: Any, **options: Any) -> "Pooled":
    """Pool a frame or file of `forecaster`, `forecast` and `se`: see `corecast.pooling.file.result.pool`."""
    from corecast.pooling.file import result

    return result.pool(forecasts, **options)


def read_filing(path: str | Path) -> "Filing":
    """One 10-K or 10-Q, with its `.text`, `.sections`, `.discussion`, `.statements` and `.facts`."""
    from corecast import filings

    return filings.read_filing(path)


def write_report(home: str | Path | None = None, to: str | Path | None = None) -> Path:
    """Write the HTML report, by default as report.html in the home, and give its path."""
    from corecast.report import page
    from corecast.settings import load

    warehouse = open(home)
    return page.write(warehouse, to, filings=load(warehouse.home).filings if to else None)
