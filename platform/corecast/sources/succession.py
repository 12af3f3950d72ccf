"""The earlier CIKs of a company that was reorganised under a new one.

EDGAR has no field for them. A successor files a notice that names nobody. But where its first report is
submitted from its predecessor's account, and listed under both, the accession number gives the earlier CIK.

A successor may file as an empty shell for a year or more before it takes the business over. Until then,
the history is its predecessor's.
"""

from collections.abc import Collection, Iterable, Iterator, Mapping
from contextlib import suppress
from datetime import date
from math import inf
from typing import NamedTuple

import polars as pl

from corecast.base.errors import CorecastError
from corecast.base.forms import ANY_10K
from corecast.base.periods import DAY, FIRST_XBRL_YEAR
from corecast.sources import companyfacts
from corecast.sources.catalog import Sources
from corecast.sources.client import Unavailable, Unknown
from corecast.sources.edgar import Listing, Profile, Report

NO_FILINGS = Listing(Profile(), [], frozenset())
MAX_SHELL_ASSETS = 50e6  # dollars; Linde plc had 9 million before its merger
MAX_SHELL_SHARE = 0.001  # of its predecessor's assets


class Predecessor(NamedTuple):
    cik: int
    until: date | None  # the day of its successor's first real report, from which its own are left out

    def gives(self, filed: date | None) -> bool:
        """Whether its report of this day is a part of the company's history."""
        return not (self.until and filed) or filed < self.until


def spans(cik: int, lineage: Iterable[Predecessor]) -> Iterator[tuple[int, date, date]]:
    """Each CIK of a history, with the days from and before which its reports are a part of it."""
    ends = {cik: date.max} | {each.cik: each.until or date.max for each in lineage}
    for filer, until in ends.items():
        yield filer, max((day for day in ends.values() if day < until), default=date.min), until


def lineages(sources: Sources, ciks: Iterable[int]) -> dict[int, list[Predecessor]]:
    """Each company's predecessors, the latest first. One whose filings cannot be listed now is left out."""
    found = {}
    for cik in ciks:
        with suppress(Unavailable):
            found[cik] = list(_lineage(sources, cik))
    return found


def history(sources: Sources, cik: int, lineage: Iterable[Predecessor]) -> list[Report]:
    """A company's reports, after those of its predecessors. Each keeps the CIK that filed it."""
    reports = (
        report
        for filer, since, until in spans(cik, lineage)
        for report in _listing(sources, filer).reports
        if since <= report.filed < until
    )
    return sorted(reports, key=lambda report: (report.filed, report.accession))


def shell_reports(sources: Sources, lineages: Mapping[int, list[Predecessor]]) -> dict[tuple[int, str], int]:
    """The reports that successors filed as empty shells, by filer and accession, each with its company."""
    return {
        (filer, report.accession): cik
        for cik, lineage in lineages.items()
        for filer, since, _ in spans(cik, lineage)
        if since > date.min
        for report in _listing(sources, filer).reports
        if report.filed < since
    }


def advice(sources: Sources, cik: int, name: object) -> str | None:
    """What to tell the user of a successor whose history starts afresh. None for any other company."""
    with suppress(Unavailable):
        if cik in sources.settings.predecessors or not _is_successor(listing := _listing(sources, cik)):
            return None
        if not (shown := _shown(sources, listing)):
            return (
                f"it succeeded another company on {listing.succeeded}, and EDGAR does not show which. "
                f"To join their histories, {how_to_name(name)}"
            )
        if _is_in_bulk_panel(sources, cik):
            return (
                f"EDGAR shows CIK {shown} as its predecessor. Joining their histories changes what the "
                f"models learn, so it is your choice: give --predecessor {name}={shown}"
            )
    return None


def how_to_name(name: object) -> str:
    return f"give its predecessor's CIK with --predecessor {name}=CIK"


def check_link(sources: Sources, cik: int, predecessor: int, in_folder: Collection[int]) -> None:
    """Raise unless both CIKs exist, and the predecessor has a 10-K from before the company's first report."""
    link = f"CIK {predecessor} cannot be the predecessor of CIK {cik}"
    own, earlier = _listing(sources, cik), _listing(sources, predecessor)
    listed = {*in_folder, *(row["cik"] for row in sources.company_list)}
    for each, listing in ((cik, own), (predecessor, earlier)):
        if listing is NO_FILINGS and each not in listed:
            where = "EDGAR does not know" if sources.may_ask_edgar else "neither --facts nor --companies has"
            raise CorecastError(f"{link}: {where} CIK {each}. Check the number.")
    handover = Predecessor(predecessor, _handover(sources, cik, predecessor))
    if predecessor not in in_folder and not any(
        report.form in ANY_10K and handover.gives(report.filed) for report in earlier.reports
    ):
        before = f" before that company's first report, of {handover.until}" if handover.until else ""
        raise CorecastError(f"{link}: it filed no 10-K{before}. Check the number, and the order NEW=OLD.")


def _lineage(sources: Sources, cik: int) -> Iterator[Predecessor]:
    given, seen, until = sources.settings.predecessors, {cik}, None
    while True:
        earlier = given.get(cik)
        # Only the named companies of a bulk panel are looked up, and naming one must not change the panel.
        if earlier is None and sources.may_ask_edgar and not _is_in_bulk_panel(sources, cik):
            earlier = _shown(sources, _listing(sources, cik))
        if not isinstance(earlier, int) or earlier in seen:
            return
        until = min(filter(None, [until, _handover(sources, cik, earlier)]), default=None)
        seen.add(cik := earlier)
        yield Predecessor(cik, until)


def _is_successor(listing: Listing) -> bool:
    """Whether it gave notice of a succession before any 10-K, and late enough to have lost XBRL by it."""
    day = listing.succeeded
    return (
        day is not None
        and day.year > FIRST_XBRL_YEAR
        and not any(report.form in ANY_10K and report.filed < day for report in listing.reports)
    )


def _shown(sources: Sources, listing: Listing) -> int | None:
    """The company that submitted a successor's first report, if it lists that too, after its own 10-K."""
    if not (_is_successor(listing) and listing.reports):
        return None
    first = listing.reports[0]
    submitter = int(first.accession[:10])
    if submitter == first.cik or submitter in sources.settings.predecessors.values():
        return None
    reports = _listing(sources, submitter).reports
    is_joint = any(report.accession == first.accession for report in reports)
    has_10k = any(report.form in ANY_10K and report.filed < first.filed for report in reports)
    return submitter if is_joint and has_10k else None


def _is_in_bulk_panel(sources: Sources, cik: int) -> bool:
    return bool(sources.archive and cik in sources.archive.files)


def _handover(sources: Sources, cik: int, predecessor: int) -> date | None:
    """The day of the company's first report whose facts do not show an empty shell.

    While all do, it is the day after the latest report of the two.
    """
    if not (reports := _listing(sources, cik).reports):
        return None
    own = _assets(sources, cik)
    if own.get(reports[0].accession, inf) > MAX_SHELL_ASSETS:
        return reports[0].filed
    earlier, theirs = _listing(sources, predecessor).reports, _assets(sources, predecessor)
    for report in reports:
        known = (theirs.get(each.accession, 0) for each in earlier if each.filed <= report.filed)
        if own.get(report.accession, inf) >= min(MAX_SHELL_ASSETS, MAX_SHELL_SHARE * max(known, default=0)):
            return report.filed
    return max(report.filed for report in (*reports, *earlier)) + DAY


def _assets(sources: Sources, cik: int) -> dict[str, float]:
    """The largest total assets in each of a company's filings. `fact_files` reports a file that fails."""
    try:
        file = sources.fact_file(cik)
    except Unavailable:
        return {}
    with suppress(CorecastError):
        if file:
            facts = companyfacts.parse(cik, file.read()).filter(concept="us-gaap:Assets").drop_nulls("value")
            return dict(facts.group_by("accession").agg(pl.max("value")).rows())
    return {}


def _listing(sources: Sources, cik: int) -> Listing:
    try:
        return sources.listing(cik)
    except Unknown:
        return NO_FILINGS
