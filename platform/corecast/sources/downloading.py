"""The named companies' documents, from EDGAR."""

import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from corecast import filings
from corecast.base.errors import CorecastError
from corecast.base.forms import ANY_10K, ORIGINAL_10K
from corecast.base.periods import FIRST_XBRL_YEAR
from corecast.base.workers import Workers
from corecast.sources.catalog import Sources, has_10k, why_no_10k
from corecast.sources.client import Unavailable
from corecast.sources.describing import Row, describe, is_interim, year_of
from corecast.sources.edgar import Listing, Report
from corecast.sources.succession import Predecessor, history, lineages
from corecast.store.codes import Code

DEFAULT_COUNT = 10  # 10-Ks
DESCRIBED = ("path", "period_end", "fiscal_year", "filer_cik", "main_cik")  # the columns that a file settles
COMBINED = re.compile(r"combine[sd]\s+(?:the\s+)?(?:(?:annual|quarterly)\s+)?(?:report|form\s+10)", re.I)
OPENING = 30_000  # characters in which a combined filing says that it is one


class _Wanted(NamedTuple):
    report: Report
    history: list[Report]  # all of the company's
    row: Row
    held: Path | None  # its file, if an earlier run has it


def from_edgar(
    sources: Sources,
    workers: Workers,
    earlier: Mapping[int, list[Predecessor]],
    before: Mapping[tuple[int, str], Row],
) -> Iterator[Row]:
    """A row for each 10-K, and each 10-Q that is or was wanted. Only wanted reports are downloaded."""
    wanted: list[_Wanted] = []
    for cik, listing in sources.listings(sources.named, online=True).items():
        try:
            if not isinstance(listing, Listing):
                raise listing
            reports = history(sources, cik, earlier.get(cik, []))
        except Unavailable as error:
            yield {"cik": cik, "problem": (Code.LISTING_FAILED, f"its filings could not be listed: {error}")}
            continue
        if not has_10k(reports):
            yield {"cik": cik, "problem": (Code.NO_10K, f"the company {why_no_10k(listing.forms)}")}
        for each in _plan(sources, cik, reports, before):
            if isinstance(each, _Wanted):
                wanted.append(each)
            else:
                yield each
    yield from _read(sources, workers, wanted, earlier)


def _plan(
    sources: Sources, cik: int, reports: list[Report], before: Mapping[tuple[int, str], Row]
) -> Iterator[Row | _Wanted]:
    """A company's reports that must be read, and the finished rows of the others."""
    rows = {report: _row(cik, report, reports) for report in reports}
    chosen, lacking = _chosen(sources, rows), 0
    for report, row in rows.items():
        old = before.get((cik, report.accession), {})
        is_described = bool(
            old.get("main_cik")
        )  # An earlier release may hold a file that it never described.
        row |= {name: old[name] for name in DESCRIBED} if is_described else {"path": old.get("path")}
        path = sources.settings.home / row["path"] if row["path"] else None
        held = path if path and path.exists() else None
        is_wanted = not is_described if held else report in chosen
        has_row = bool(old) or report.form in ANY_10K
        if is_wanted and (has_row or sources.edgar.may_have(report)):
            yield _Wanted(report, reports, row, held)
        elif is_wanted:
            lacking += 1
        elif has_row:
            yield row
    if lacking:
        reason = f"{lacking} of its 10-Qs are not in downloads/; unset offline to read them"
        yield {"cik": cik, "problem": (Code.NO_DOCUMENTS, reason)}


def _read(
    sources: Sources, workers: Workers, wanted: list[_Wanted], earlier: Mapping[int, list[Predecessor]]
) -> Iterator[Row]:
    """These reports' rows, once their files are downloaded and described."""
    files = _download(sources, workers, list(dict.fromkeys(each.report for each in wanted if not each.held)))
    at_hand = []
    for each in wanted:
        if isinstance(file := each.held or files[each.report], Path):
            at_hand.append((each, file))
        else:
            yield each.row | {"problem": (Code.DOWNLOAD_FAILED, str(file))}
    stated = workers.map(describe, [file for _, file in at_hand])
    for (each, file), own in zip(at_hand, stated, strict=True):
        yield _as_stated(each, own, earlier.get(each.row["cik"], [])) | {"path": sources.stored(file)}


def fetch_ahead(sources: Sources) -> None:
    """Download the named companies' facts and documents, for the steps to find. They report any failure."""
    edgar, wanted = sources.edgar, list[Report]()
    for cik, lineage in lineages(sources, sources.named).items():
        with suppress(Unavailable):
            reports = history(sources, cik, lineage)
            wanted += _chosen(sources, {report: _row(cik, report, reports) for report in reports})
    edgar.client.each(edgar.document, wanted)
    edgar.client.each(sources.fact_file, sources.named)


def _as_stated(wanted: _Wanted, own: Row, lineage: list[Predecessor]) -> Row:
    """A report's row, in which what the document says of itself outranks EDGAR's list."""
    report, cik = wanted.report, wanted.row["cik"]
    if (end := own.get("period_end")) and end <= report.filed:
        report = report._replace(period_end=end)
    main = own.get("main_cik") or report.cik
    is_joint = report.cik == cik and main in (each.cik for each in lineage)
    return wanted.row | {
        "period_end": report.period_end,
        "fiscal_year": own.get("fiscal_year") or year_of(report, wanted.history),
        "filer_cik": main if is_joint else report.cik,
        "main_cik": main,
    }


def _row(cik: int, report: Report, reports: list[Report]) -> Row:
    return report._asdict() | {
        "cik": cik,
        "filer_cik": report.cik,
        "fiscal_year": year_of(report, reports),
        "url": report.url,
    }


def _chosen(sources: Sources, rows: Mapping[Report, Row]) -> set[Report]:
    """The originals of the years asked for; or the last 10-Ks, and the 10-Qs from the latest's year on."""
    years = {report: row["fiscal_year"] for report, row in rows.items() if not report.form.endswith("/A")}
    if sources.settings.years:
        return {report for report, year in years.items() if sources.settings.covers(year)}
    annual = [report for report in years if report.form in ORIGINAL_10K][-DEFAULT_COUNT:]
    since = max((years[report] for report in annual), default=0)
    return {*annual, *(report for report, year in years.items() if is_interim(report.form) and year >= since)}


def _download(sources: Sources, workers: Workers, reports: list[Report]) -> dict[Report, Path | Unavailable]:
    """Each report's main document or, where that is not enough, its full submission."""
    if not reports:
        return {}
    edgar = sources.edgar
    paths = dict(zip(reports, edgar.client.each(edgar.document, reports), strict=True))
    mains = {
        report: path for report, path in paths.items() if isinstance(path, Path) and "-main" in path.name
    }
    partial = [
        report
        for report, lacks in zip(mains, workers.map(_lacks_parts, mains.values()), strict=True)
        if lacks
    ]
    wholes = edgar.client.each(lambda report: edgar.document(report, whole=True), partial)
    return paths | {
        report: path for report, path in zip(partial, wholes, strict=True) if isinstance(path, Path)
    }


def _lacks_parts(path: Path) -> bool:
    """Whether the MD&A or the statements are in an exhibit, or else a combined filing's facts are.

    companyfacts has an ordinary filing's facts, but none that a combined one tags by registrant.
    """
    try:
        filing = filings.read_filing(path)
        if not (filing.discussion and filing.statements):
            return True
    except CorecastError:
        return True
    end = filing.identity.period_end
    may_have_xbrl = filing.facts.is_empty() and (not end or end.year > FIRST_XBRL_YEAR)
    return may_have_xbrl and bool(COMBINED.search(filing.text, 0, OPENING))
