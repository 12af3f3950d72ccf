from datetime import date

import polars as pl

from corecast.home.warehouse import HomeWarehouse
from corecast.sources.tables import COMPANIES
from corecast.store.update import Update
from corecast.xbrl.checks import CHECKS
from corecast.xbrl.tables import FILINGS


def test_freshness_fails_while_the_newest_filing_is_old(tmp_path):
    warehouse, (freshness, *_) = HomeWarehouse(tmp_path).create(), CHECKS
    company = pl.DataFrame([{"cik": 42, "simulated": False}], COMPANIES.schema)
    warehouse.write(Update(COMPANIES, company, company))
    for filed, failed in ((date(2021, 3, 1), 1), (date.today(), 0)):
        row = pl.DataFrame(
            [{"cik": 42, "fiscal_year": 2020, "accession": "a", "filed": filed}], FILINGS.schema
        )
        warehouse.write(Update(FILINGS, row, row))
        assert freshness.run(warehouse)[:3] == (not failed, failed, 1)
