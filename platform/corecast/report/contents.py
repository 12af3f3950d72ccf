"""What the report holds of each company: its row of the screen, its page and its changes."""

from datetime import date
from functools import cached_property

import msgspec
import polars as pl

from corecast.report.changes import read_changes
from corecast.report.company import read_companies
from corecast.report.company_page import company_page
from corecast.report.inputs import COMPANY_TABLES
from corecast.report.valuation import Industries
from corecast.screen.figures import BATCH, newest_filing
from corecast.screen.finding import COMPANIES
from corecast.screen.latest import read_latest, with_stale
from corecast.slices import Slice
from corecast.store.cache import Cache
from corecast.store.warehouse import Warehouse

CHANGES = {"cik": pl.Int64, "filed": pl.Date, "revenue": pl.Float64, "json": pl.Binary}
ROW_DIGEST = (pl.struct(pl.all()).hash() % 2**48).cast(pl.Int64)


class Contents:
    """Each part is made anew only for the companies whose rows have changed since the last report."""

    def __init__(self, warehouse: Warehouse) -> None:
        self._warehouse = warehouse
        with warehouse.reading():
            tables = (Slice(warehouse, warehouse.declared[name]) for name in COMPANY_TABLES)
            self._digests = [table.across_years().digests() for table in tables]
            # A company may lose its ticker to another.
            self._digests.append(warehouse.query(COMPANIES).select("cik", digest=ROW_DIGEST))
            self.newest = newest_filing(warehouse)

    @cached_property
    def latest(self) -> pl.DataFrame:
        rows = self._cache("screen").by_company(
            lambda ciks: read_latest(self._warehouse, ciks), self._digests, batch=BATCH
        )
        return with_stale(rows.sort("cik"), self.newest)

    def pages(self) -> dict[int, bytes]:
        """Each company's page, as JSON."""
        industries = Industries(self.latest)

        def encoded(ciks: list[int]) -> pl.DataFrame:
            pages = (
                (company.row["cik"], msgspec.json.encode(company_page(company, industries)))
                for company in read_companies(self._warehouse, ciks)
            )
            return pl.DataFrame(pages, {"cik": pl.Int64, "json": pl.Binary}, orient="row")

        # A page also shows its industry's other companies.
        digests = [*self._digests, self.latest.select("cik", digest=ROW_DIGEST.sum().over("industry"))]
        return dict(self._cache("pages").by_company(encoded, digests, batch=BATCH).rows())

    def changes(self, since: date) -> list[bytes]:
        """The changes from that day on, as JSON and with the newest first."""
        month = since.replace(day=1)  # so that the next day's filings leave the others' as they are

        def encoded(ciks: list[int]) -> pl.DataFrame:
            found = read_changes(self._warehouse, month, ciks)
            rows = [(each.cik, each.filed, each.revenue, msgspec.json.encode(each)) for each in found]
            return pl.DataFrame(rows, CHANGES, orient="row")

        filers = self._warehouse.query("SELECT DISTINCT cik FROM filings WHERE filed >= ?", [month])
        digests = (each.join(filers, on="cik") for each in self._digests)
        rows = self._cache("changes").by_company(encoded, digests, month, batch=BATCH)
        recent = rows.filter(pl.col("filed") >= since)
        return recent.sort("filed", "revenue", "cik", "json", descending=True)["json"].to_list()

    def _cache(self, name: str) -> Cache:
        return Cache(self._warehouse.home, name)
