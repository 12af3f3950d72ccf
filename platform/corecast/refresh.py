"""Which fiscal years the latest downloads touch."""

from datetime import date

import polars as pl

from corecast.fingerprints import fingerprint
from corecast.forecasting import plugin
from corecast.market.vendors import market_files
from corecast.periods import FIRST_XBRL_YEAR, fiscal_year_of
from corecast.settings import SOURCES, Settings
from corecast.sources.archive import file_stamp, located
from corecast.warehouse import Warehouse
from corecast.xbrl.facts import read_files

MANY = 300  # With more changed files than this, looking costs about as much as doing.


def first_year(warehouse: Warehouse) -> int:
    """The first fiscal year that has anything in it."""
    oldest = warehouse.query("SELECT min(fiscal_year) FROM documents").item()
    return min(oldest or FIRST_XBRL_YEAR, FIRST_XBRL_YEAR)


def own_files(settings: Settings) -> str:
    """A fingerprint of the user's prices, factors and analysts' forecasts."""
    paths = [*market_files(settings), *filter(None, [settings.analysts])]
    return fingerprint([(path, file_stamp(path)) for path in paths]) if paths else "none"


def circumstances(settings: Settings) -> str:
    """A fingerprint of all that the tables depend on besides the filings. A change can touch any year."""
    paths = [path for name in SOURCES if (path := getattr(settings, name)) and path.is_file()]
    return fingerprint(
        settings.model_dump(exclude={"workers", "cluster", "schedule", "contact", "home", "max_cost"}),
        # A consensus closes, and a month of prices ends, on a day when nobody need have filed.
        settings.today if settings.analysts or settings.prices else fiscal_year_of(settings.today),
        [file_stamp(path) for path in paths],
        own_files(settings),
        plugin.load(settings.plugin).version,
        Warehouse(settings.home)["companies"],
    )


def first_touched_year(warehouse: Warehouse, since: float) -> int | None:
    """The first year with a filing that the tables lack, if they were complete at the time `since`."""
    files = located(warehouse["fact_files"], warehouse.home)
    loaded = set(warehouse.query("SELECT DISTINCT cik FROM ledger WHERE asset = 'xbrl_facts'")["cik"])
    changed = {
        cik: file
        for cik, file in files.items()
        if file.path.exists() and (file.path.stat().st_ctime > since or cik not in loaded)
    }
    if len(changed) > MANY:
        return first_year(warehouse)
    stored = warehouse.query(
        "SELECT DISTINCT cik, accession FROM xbrl_facts WHERE source = 'companyfacts' AND cik IN ?",
        [list(changed)],
    )
    new = read_files(changed, date.today())[0].join(stored, on=["cik", "accession"], how="anti")
    unread = warehouse.query(
        """SELECT fiscal_year FROM documents ANTI JOIN filings USING (cik, accession) UNION
        SELECT fiscal_year FROM documents ANTI JOIN (
            SELECT cik, accession FROM ledger WHERE asset = 'filing_sections' UNION
            SELECT cik, accession FROM problems WHERE asset = 'filing_sections'
        ) USING (cik, accession) WHERE path IS NOT NULL"""
    )
    return pl.concat([new.select("fiscal_year"), unread]).select(pl.min("fiscal_year")).item()
