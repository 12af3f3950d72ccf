"""Fingerprints of all that a build depends on, which the ledger compares with those of the last one."""

from pathlib import Path

from corecast.base.code_versions import release_version
from corecast.base.files import file_stamp
from corecast.base.fingerprints import fingerprint
from corecast.base.periods import fiscal_year_of
from corecast.core_earnings.readings.saved import saved_readings
from corecast.filings import find_documents
from corecast.forecasting import plugin
from corecast.market.vendors import market_files
from corecast.settings import Settings
from corecast.sources.archive import files_by_cik
from corecast.sources.catalog import Sources
from corecast.sources.folder import manifest_of
from corecast.store.warehouse import Warehouse

MOVE_NO_FIGURE = {"workers", "cluster", "schedule", "contact", "edgar_rate", "home", "max_cost"}  # settings


def user_files(settings: Settings) -> str:
    """A fingerprint of the user's prices, factors and analysts' forecasts."""
    return fingerprint(_stamped([*market_files(settings), *filter(None, [settings.analysts])]))


def build_inputs(settings: Settings, warehouse: Warehouse) -> str:
    """A fingerprint of the code, the settings, the date, the lists of sources and every file that is read."""
    sources, today = Sources(settings), settings.today
    companies, documents, fact_files = (warehouse[name] for name in ("companies", "documents", "fact_files"))
    paths = [path for path in settings.inputs.values() if path.is_file()]
    paths += [settings.home / path for path in documents["path"].drop_nulls()]
    paths += [*find_documents(settings.filings), manifest_of(settings.filings)] if settings.filings else []
    return fingerprint(
        release_version(),
        plugin.load(settings.plugin).version,
        settings.model_dump(exclude=MOVE_NO_FIGURE),
        # A consensus closes, and a month of prices ends, on a day when nobody need have filed. Without
        # either, a monthly build still lets the checks find that filings have stopped coming.
        today if settings.analysts or settings.prices else (today.year, today.month, fiscal_year_of(today)),
        companies,
        documents,
        sources.documents_online,
        sources.archive if settings.facts else None,
        [file.stamp() for file in files_by_cik(fact_files, settings.home).values()],
        _stamped([*paths, *saved_readings(settings.home)]),
        user_files(settings),
    )


def _stamped(paths: list[Path]) -> list[tuple[Path, str]]:
    return [(path, file_stamp(path)) for path in paths]
