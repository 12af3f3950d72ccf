"""What EDGAR serves, and when each file can have changed."""

import re
from dataclasses import dataclass
from datetime import date, timedelta
from functools import cache, partial
from pathlib import Path
from typing import Annotated, NamedTuple, TypeVar
from urllib.parse import quote

import msgspec

from corecast import filings
from corecast.base.errors import CorecastError
from corecast.base.forms import ANY_10K, ANY_10Q
from corecast.filings.forms import form_of
from corecast.sources.archive import open_zip
from corecast.sources.client import Client, Unavailable, Unknown, unpacked
from corecast.sources.companyfacts import Header
from corecast.sources.index import Index, listing_name

DATA, WWW = "https://data.sec.gov", "https://www.sec.gov"
ARCHIVES = f"{WWW}/Archives/edgar"
FACTS_LAG = timedelta(days=90)  # companyfacts can lack a new filing for weeks
SUCCESSION_NOTICES = ("8-K12B", "8-K12G3", "8-K15D5")

Shape = TypeVar("Shape")


class Ticker(msgspec.Struct):
    cik_str: int
    ticker: str


class Page(msgspec.Struct, rename="camel"):
    """A page of a company's filings in the submissions API, as parallel lists."""

    accession_number: list[Annotated[str, msgspec.Meta(pattern=r"^\d{10}-\d\d-\d{6}$")]]
    form: list[str]
    filing_date: list[date]
    report_date: list[Annotated[str, msgspec.Meta(pattern=r"^(\d{4}-\d\d-\d\d)?$")] | None]
    primary_document: list[str | None]


class OlderPage(msgspec.Struct, rename="camel"):
    """A reference to a further page, of older filings."""

    name: Annotated[str, msgspec.Meta(pattern=r"^[\w-]+\.json$")]
    filing_count: int
    filing_to: str


class Pages(msgspec.Struct):
    recent: Page
    files: list[OlderPage] = []


class Profile(msgspec.Struct):
    """A company's name, industry code and tickers, as EDGAR has them today."""

    name: str | None = None
    sic: str | int | None = None
    tickers: list[str | None] = []

    def row(self) -> dict[str, str | int | None]:
        sic = int(str(self.sic)) if str(self.sic).isdecimal() else None
        return {"name": self.name, "ticker": next(iter(self.tickers), None), "sic": sic or None}


class Submissions(Profile, kw_only=True):
    filings: Pages


class Report(NamedTuple):
    """A 10-K or 10-Q, as EDGAR lists it."""

    cik: int
    accession: str
    form: str
    filed: date
    period_end: date | None
    document: str | None = None

    @property
    def folder(self) -> str:
        return f"{ARCHIVES}/data/{self.cik}/{self.accession.replace('-', '')}"

    @property
    def url(self) -> str:
        return f"{self.folder}/{quote(self.document or f'{self.accession}.txt', safe='')}"


@dataclass(frozen=True)
class Listing:
    """A company's profile, and what it has filed."""

    profile: Profile
    reports: list[Report]  # 10-Ks and 10-Qs, oldest first
    forms: frozenset[str]  # every form that the company files
    succeeded: date | None = None  # when it first gave notice of succeeding another company


class Edgar:
    """EDGAR as of a day. Lists are asked for once in this object's life."""

    def __init__(self, client: Client, today: date) -> None:
        self.client, self.today = client, today
        self.tickers, self.listing = cache(self._tickers), cache(self._listing)
        self.index = Index(client)

    def _tickers(self) -> dict[str, int]:
        found = self.json(
            f"{WWW}/files/company_tickers.json", "company_tickers.json", dict[str, Ticker], None
        )
        if found is None:
            raise CorecastError("EDGAR has no list of tickers. Check CORECAST_EDGAR_URL, or give CIKs.")
        return {entry.ticker: entry.cik_str for entry in found.values()}

    def _listing(self, cik: int) -> Listing:
        name = listing_name(cik)
        if not self.index.vouches_for(cik):
            self.client.expire(name)
        company = self.json(f"{DATA}/{name}", name, Submissions, "as indexed")
        if company is None:
            raise Unknown(f"EDGAR knows no company with CIK {cik}.")
        pages = [company.filings.recent]
        for file in company.filings.files:
            name = f"submissions/{file.name}"
            page = self.json(f"{DATA}/{name}", name, Page, f"{file.filing_count} {file.filing_to}")
            if page is None:
                raise Unavailable(f"The older filings of CIK {cik} are listed but missing ({file.name}).")
            pages.append(page)
        try:
            reports = {
                accession: Report(cik, accession, form, filed, _period_end(end, filed), document)
                for page in pages
                for accession, form, filed, end, document in zip(*msgspec.structs.astuple(page), strict=True)
                if form in ANY_10K + ANY_10Q and filed <= self.today
            }
        except ValueError as error:
            raise Unavailable(f"EDGAR's list of the filings of CIK {cik} is damaged ({error}).") from error
        profile = Profile(company.name, company.sic, company.tickers)
        forms = frozenset(form for page in pages for form in page.form)
        notices = (
            filed
            for page in pages
            for form, filed in zip(page.form, page.filing_date, strict=True)
            if form in SUCCESSION_NOTICES and filed <= self.today
        )
        in_order = sorted(reports.values(), key=lambda r: (r.filed, r.accession))
        return Listing(profile, in_order, forms, min(notices, default=None))

    def facts(self, cik: int) -> Path | None:
        """The company's facts, asked for again only while its latest report may be missing from them."""
        name = f"companyfacts/CIK{cik:010d}.json"
        version = "no reports"
        if reports := self.listing(cik).reports:
            version = reports[-1].accession
            if self.client.holds(name, version):
                return self.client.path(name)
            version += f" {min(date.today(), reports[-1].filed + FACTS_LAG)}"
        return self.client.fetch(f"{DATA}/api/xbrl/{name}", name, partial(_decode, shape=Header), version)

    def bulk(self, name: str) -> Path:
        """One of the nightly archives, such as `xbrl/companyfacts.zip`."""
        url = f"{ARCHIVES}/daily-index/{name}"
        path = self.client.fetch(
            url, Path(name).name, lambda draft: open_zip(draft).close(), str(date.today())
        )
        if path is None:
            raise CorecastError(f"EDGAR has no {url}. Run again later, or give --panel a number.")
        return path

    def document(self, report: Report, whole: bool = False) -> Path:
        """The main document or, where that is lacking or `whole` is set, the full submission."""
        options = [report._replace(document=None)]
        if report.document and not whole:
            options.insert(0, report)
        failure = Unavailable(f"EDGAR lists the document but answers 404 at {report.url}.")
        for option in options:
            name = _document_name(option)
            if (path := self.client.path(name)).exists():
                return path  # a filing never changes
            try:
                if self.client.fetch(
                    option.url, name, partial(_check_filing, report=report), str(date.today())
                ):
                    return path
            except Unavailable as error:
                failure = error
        raise failure

    def may_have(self, report: Report) -> bool:
        """Whether asking for the document could succeed: offline, only if it is among the downloads."""
        options = (report, report._replace(document=None))
        return not self.client.offline or any(
            self.client.path(_document_name(option)).exists() for option in options
        )

    def json(self, url: str, name: str, shape: type[Shape], version: str | None) -> Shape | None:
        """The decoded reply, or None if EDGAR has no such file. See `Client.fetch`."""
        path = self.client.fetch(url, name, partial(_decode, shape=shape), version)
        return _decode(path, shape) if path else None


def _decode(path: Path, shape: type[Shape]) -> Shape:
    try:
        return msgspec.json.decode(unpacked(path), type=shape)
    except msgspec.DecodeError as error:
        raise Unavailable(f"it is not the JSON that EDGAR serves ({error}).") from error


def _period_end(listed: str | None, filed: date) -> date | None:
    """A report's period as EDGAR lists it. None where that is only the filing day, as it sometimes is."""
    return end if listed and (end := date.fromisoformat(listed)) < filed else None


def _document_name(report: Report) -> str:
    suffix = "-main" + re.sub(r"[^.\w]", "", Path(report.document).suffix) if report.document else ".txt"
    return f"documents/{report.cik}/{report.accession}{suffix}"


def _check_filing(path: Path, report: Report) -> None:
    stated, listed = filings.identify(path).form, form_of(report.form)
    if not stated or form_of(stated) is not listed:
        raise CorecastError(f"it does not say that it is a {listed.name}.")
