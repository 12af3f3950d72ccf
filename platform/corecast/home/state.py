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
from corecast.sources.manifest import manifest_of
from corecast.store.warehouse import Warehouse

MOVE_NO_FIGURE = {"workers", "cluster", "schedule", "contact", "edgar_rate", "home", "max_cost"}  # settings
FILED = ("facts", "filings", "overrides")  # their files reach later steps only through the tables


def user_files(settings: Settings) -> str:
    """A fingerprint of the user's prices, factors and analysts' forecasts."""
    return fingerprint(_stamped([*market_files(settings), *filter(None, [settings.analysts])]))


def choices(settings: Settings) -> str:
    """A fingerprint of the code, the settings, the date and the user's files, but not of what was filed."""
    today = settings.today
    return fingerprint(
        release_version(),
        plugin.load(settings.plugin).version,
        settings.model_dump(exclude=MOVE_NO_FIGURE),
        # A consensus closes, and a month of prices ends, on a day when nobody need have filed. Without
        # either, a monthly build still lets the checks find that filings have stopped coming.
        today if settings.analysts or settings.prices else (today.year, today.month, fiscal_year_of(today)),
        _stamped([path for name, path in settings.inputs.items() if name not in FILED and path.is_file()]),
        user_files(settings),
    )


def build_inputs(settings: Settings, warehouse: Warehouse) -> str:
    """A fingerprint of the `choices`, the lists of sources and every filing that is read."""
    sources = Sources(settings)
    companies, documents, fact_files = (warehouse[name] for name in ("companies", "documents", "fact_files"))
    paths = [path for name, path in settings.inputs.items() if name in FILED and path.is_file()]
    paths += [settings.home / path for path in documents["path"].drop_nulls()]
    paths += [*find_documents(settings.filings), manifest_of(settings.filings)] if settings.filings else []
    return fingerprint(
        choices(settings),
        companies,
        documents,
        sources.documents_online,
        sources.archive if settings.facts else None,
        [file.stamp() for file in files_by_cik(fact_files, settings.home).values()],
        _stamped([*paths, *saved_readings(settings.home)]),
    )


def _stamped(paths: list[Path]) -> list[tuple[Path, str]]:
    return [(path, file_stamp(path)) for path in paths]
