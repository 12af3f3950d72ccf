"""The sources of companies, facts and documents that the settings select."""

from collections.abc import Iterable
from functools import cached_property
from pathlib import Path
from typing import Any

import polars as pl

from corecast.base.errors import CorecastError
from corecast.base.forms import ANY_10K, ANY_10Q
from corecast.sources import companyfacts
from corecast.sources.archive import Archive, FactFile, open_archive
from corecast.sources.client import Client, Unavailable, Unknown
from corecast.sources.edgar import Edgar, Listing, Profile, Report
from corecast.sources.settings import SourceSettings
from corecast.userfiles import Field, read_table, whole_number

COMPANY_FIELDS = {
    "cik": Field(whole_number, ("cik_str", "cik_number", "central_index_key")),
    "name": Field(str, ("title", "company", "company_name", "entity_name", "conm")),
    "ticker": Field(str, ("symbol", "tic", "ticker_symbol", "tickers", "symbols")),
    "sic": Field(whole_number, ("sic_code", "siccd")),
}


class Sources:
    """EDGAR and the local files, each opened when it is first needed."""

    def __init__(self, settings: SourceSettings) -> None:
        self.settings = settings

    @property
    def named(self) -> list[int]:
        """The named companies, each by its current CIK."""
        return sorted(set(map(self.settings.current_cik, self.settings.named)))

    @property
    def facts_online(self) -> bool:
        """Whether facts come from EDGAR.

        A folder of documents with no panel is enough to run on, so it alone asks nothing of EDGAR.
        """
        settings = self.settings
        return not settings.facts and not (settings.filings and settings.panel == "none")

    @property
    def documents_online(self) -> bool:
        """Whether documents come from EDGAR.

        Local facts run offline. Their named companies' documents are downloaded only given a contact.
        """
        return not self.settings.filings and (self.facts_online or bool(self.settings.contact))

    @property
    def may_ask_edgar(self) -> bool:
        """Whether a named company is looked up there."""
        return self.facts_online or self.documents_online

    @property
    def online(self) -> bool:
        """Whether a run downloads anything."""
        return self.facts_online or (self.documents_online and bool(self.settings.named))

    @cached_property
    def edgar(self) -> Edgar:
        settings = self.settings
        client = Client(
            settings.contact,
            settings.edgar_url,
            settings.home / "downloads",
            offline=settings.offline,
            rate=settings.edgar_rate,
        )
        return Edgar(client, settings.today)

    @cached_property
    def archive(self) -> Archive | None:
        """The bulk facts, if they are the source."""
        if self.settings.facts:
            return open_archive(self.settings.facts)
        return (
            open_archive(self.edgar.bulk("xbrl/companyfacts.zip")) if self.settings.panel == "all" else None
        )

    @cached_property
    def company_list(self) -> list[dict[str, Any]]:
        """The rows of the `--companies` file."""
        path = self.settings.companies
        rows = read_table(path, COMPANY_FIELDS, "cik").to_dicts() if path else []
        return [dict.fromkeys(COMPANY_FIELDS) | row for row in rows]

    def listings(self, ciks: Iterable[int], online: bool) -> dict[int, Listing | Unavailable]:
        """Each company's reports: as EDGAR lists them, or else those that its local facts come from."""
        ciks = sorted(ciks)
        if online and ciks:
            return dict(zip(ciks, self.edgar.client.each(self.edgar.listing, ciks), strict=True))
        return {cik: self._local_listing(cik) for cik in ciks}

    def listing(self, cik: int) -> Listing:
        """One company's reports, from EDGAR if the run may ask it. Raises `Unavailable`."""
        found = self.edgar.listing(cik) if self.may_ask_edgar else self._local_listing(cik)
        if isinstance(found, Unavailable):
            raise found
        return found

    def fact_file(self, cik: int) -> FactFile | None:
        """A company's facts, if the source has any. Raises `Unavailable`."""
        if self.archive:
            return self.archive.files.get(cik)
        path = self.edgar.facts(cik) if self.facts_online else None
        return FactFile(path) if path else None

    def stored(self, path: Path) -> str:
        """A path as tables keep it: relative inside the home, so that the home can move."""
        home = self.settings.home
        return path.relative_to(home).as_posix() if path.is_relative_to(home) else str(path)

    def _local_listing(self, cik: int) -> Listing | Unavailable:
        if not self.archive or cik not in self.archive.files:
            return Unknown(f"CIK {cik} is not among the local facts.")
        try:
            facts = companyfacts.parse(cik, self.archive.files[cik].read())
        except CorecastError as error:
            return Unavailable(str(error))
        facts = facts.filter(pl.col("filed") <= self.settings.today)
        found = companyfacts.in_reports(facts).unique("accession").sort("filed", "accession")
        reports = [
            Report(*row) for row in found.select("cik", "accession", "form", "filed", "report_end").rows()
        ]
        return Listing(Profile(), reports, frozenset(facts["form"].unique()))


def why_no_10k(forms: Iterable[str]) -> str:
    """Why a company with these forms has no 10-K, as the end of a sentence."""
    annual = sorted({"20-F", "40-F"} & set(forms))
    if annual:
        return (
            f"files {' and '.join(f'{form}s' for form in annual)}, not 10-Ks, and corecast reads only 10-Ks"
        )
    return "has filed no 10-K" + (" yet" if set(ANY_10Q) & set(forms) else "")


def has_10k(reports: Iterable[Report]) -> bool:
    return any(report.form in ANY_10K for report in reports)
