"""Which fiscal years the latest downloads touch."""

from datetime import date

import polars as pl

from corecast.periods import FIRST_XBRL_YEAR
from corecast.sources.archive import located
from corecast.warehouse import Warehouse
from corecast.xbrl.facts import read_files

MANY = 300  # With more changed files than this, looking costs about as much as doing.


def first_year(warehouse: Warehouse) -> int:
    """The first fiscal year that has anything in it."""
    oldest = warehouse.query("SELECT min(fiscal_year) FROM documents").item()
    return min(oldest or FIRST_XBRL_YEAR, FIRST_XBRL_YEAR)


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
