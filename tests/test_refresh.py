import time
from datetime import date

import polars as pl

from corecast.home.state import first_touched_year
from corecast.home.warehouse import HomeWarehouse
from corecast.sources.archive import FactFile
from corecast.sources.tables import COMPANIES, FACT_FILES
from corecast.store.checks import CHECKS
from corecast.store.update import Update
from corecast.xbrl.facts import read_files
from corecast.xbrl.tables import FILINGS, XBRL_FACTS
from invented import annual, body


def test_only_the_years_of_new_filings_are_touched(tmp_path):
    warehouse, file = HomeWarehouse(tmp_path).create(), FactFile(tmp_path / "42.json")
    located = pl.DataFrame({"cik": 42, "path": "42.json", "member": None})
    warehouse.write(Update(FACT_FILES, located, located))
    loaded = [annual(2018), annual(2019)]
    file.path.write_bytes(body(*loaded))
    assert first_touched_year(warehouse, since=time.time() + 60) == 2018  # never loaded

    facts = read_files({42: file}, date.max)[0]
    warehouse.write(Update(XBRL_FACTS, facts.with_columns(fingerprint=pl.lit("")), facts))
    assert first_touched_year(warehouse, since=0) is None
    file.path.write_bytes(body(*loaded, annual(2020)))
    assert first_touched_year(warehouse, since=0) == 2020
    file.path.write_bytes(body(*loaded, annual(2020), annual(2019, form="10-K/A", filed="2021-06-01")))
    assert first_touched_year(warehouse, since=0) == 2019


def test_stale_filings_show_even_in_a_run_of_later_years(tmp_path):
    warehouse, (freshness,) = HomeWarehouse(tmp_path).create(), CHECKS["filings"]
    company = pl.DataFrame([{"cik": 42, "simulated": False}], COMPANIES.schema)
    warehouse.write(Update(COMPANIES, company, company))
    for filed, failed in ((date(2021, 3, 1), 1), (date.today(), 0)):
        row = pl.DataFrame(
            [{"cik": 42, "fiscal_year": 2020, "accession": "a", "filed": filed}], FILINGS.schema
        )
        warehouse.write(Update(FILINGS, row, row))
        assert freshness.failures(warehouse, range(2024, 2026)) == (failed, 1)
