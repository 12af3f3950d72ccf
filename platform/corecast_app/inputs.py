"""Open the user's files before a run saves their paths, so that a slip never replaces a good setting."""

from collections.abc import Callable
from pathlib import Path

import polars as pl

from corecast.base.errors import CorecastError
from corecast.core_earnings.overrides import parse_overrides
from corecast.evaluation.labels import read_labels
from corecast.filings import find_documents
from corecast.market import vendors
from corecast.market.analysts import read_estimates
from corecast.market.factors import read_series
from corecast.settings import Settings, saved_settings
from corecast.sources.tables import COMPANIES
from corecast.userfiles import open_sheet

# These files can be large, so each is read here only when its path is new.
FIRST_READINGS: dict[str, Callable[[Path], object]] = {
    "analysts": lambda path: read_estimates(path, pl.DataFrame(schema=COMPANIES.schema)),
    "prices": lambda path: list(vendors.read_quotes(vendors.files(path)[0])),
    "splits": vendors.read_splits,
    "links": vendors.read_links,
    "factors": lambda path: read_series(path, None),
    "macro": lambda path: read_series(None, path),
    "characteristics": lambda path: open_sheet(path, vendors.DATE, "date"),
}


def check_inputs(settings: Settings) -> None:
    """Raise whatever is wrong with the files that the settings name."""
    vendors.market_files(settings)
    saved = saved_settings(settings.home)
    for name, path in settings.inputs.items():
        if name in FIRST_READINGS and not (name in saved and path == saved[name].resolve() and path.exists()):
            FIRST_READINGS[name](path)
    if settings.labels:
        read_labels(settings.labels)
    if settings.overrides:
        parse_overrides(settings.overrides)
    if settings.filings and not find_documents(settings.filings):
        raise CorecastError(f"{settings.filings} holds no .htm, .txt or .xml filings. Check --filings.")
