"""The named companies' 10-K documents: downloaded from EDGAR, or found in a folder."""

import re
from collections.abc import Iterator
from dataclasses import asdict
from datetime import timedelta
from pathlib import Path
from typing import Any

import polars as pl

from corecast import filings
from corecast.base.errors import CorecastError
from corecast.base.forms import ANY_10K, ORIGINAL_10K
from corecast.base.keys import FILING
from corecast.base.periods import FIRST_YEAR, WEEK, fiscal_year_of
from corecast.base.workers import Workers
from corecast.sources.catalog import Sources, has_10k, why_no_10k
from corecast.sources.edgar import Listing, Report
from corecast.sources.tables import DOCUMENTS
from corecast.store.codes import Code
from corecast.store.problems import gather, problem
from corecast.store.update import Update
from corecast.userfiles import Field, day, read_table, whole_number

DEFAULT_COUNT = 10
UNDATED = "its filing date is unknown, so it feeds no forecast; give it in manifest.csv"
FILING_DELAY = timedelta(days=90)  # places an old filing for which EDGAR lists no period


def _accession(cell: str) -> str:
    if not (found := re.fullmatch(r"(\d{1,10})-?(\d\d)-?(\d{6})", cell)):
        raise ValueError("is not an accession number, such as 0000320193-23-000106")
    return f"{found[1]:0>10}-{found[2]}-{found[3]}"


def _form(cell: str) -> str:
    return re.sub(r"^10\W?K", "10-K", cell.upper())


MANIFEST = {
    "file": Field(str, ("path", "filename")),
    "cik": Field(whole_number),
    "accession": Field(_accession, ("accession_number",)),
    "form": Field(_form),
    "period_end": Field(day, ("report_date",)),
    "filed": Field(day, ("filing_date",)),
}

Row = dict[
    str, Any
]  # of `documents`, with a `problem` if it has one: a code and a reason, or a problem alone


def documents(sources: Sources, workers: Workers, before: pl.DataFrame, failures: pl.DataFrame) -> Update:
    """List the documents. One that this run does not ask for keeps its file, or its problem.

    `before` and `failures` are the table's rows and problems from earlier runs.
    """
    settings = sources.settings
    stored_paths = {
        (cik, accession): path
        for cik, accession, path in before.select("cik", "accession", "path").drop_nulls().rows()
    }
    if settings.filings:
        found = list(_in_folder(sources, settings.filings, workers))
    elif sources.documents_online:
        found = list(_from_edgar(sources, stored_paths, workers))
        failed = {
            (cik, accession): (Code.DOWNLOAD_FAILED, reason)
            for cik, accession, reason in failures.select(*FILING, "reason").drop_nulls().rows()
        }
        found = [
            row if row.get("path") else {"problem": failed.get((row["cik"], row.get("accession")))} | row
            for row in found
        ]
    else:
        reason = "no documents: set CORECAST_CONTACT to download them, or give --filings"
        found = [
            {"cik": cik, "problem": (Code.NO_DOCUMENTS, reason)}
            for cik in settings.named
            if cik not in before["cik"]
        ]
    rows = pl.DataFrame(
        [
            row | {"path": row.get("path") or stored_paths.get((row["cik"], row["accession"]))}
            for row in found
            if "form" in row
        ],
        schema=DOCUMENTS.schema,
    )
    # A local file whose accession has become known leaves its stand-in behind.
    renamed = before.join(rows, on="path", how="semi")
    named = pl.DataFrame({"cik": settings.named}, schema={"cik": pl.Int64})
    units = pl.concat([rows, renamed, named], how="diagonal").select(DOCUMENTS.unit).unique()
    problems = (
        problem(
            *row["problem"],
            cik=row.get("cik"),
            accession=row.get("accession"),
            fiscal_year=row.get("fiscal_year"),
        )
        for row in found
        if row.get("problem")
    )
    return Update(DOCUMENTS, units, rows, gather(*problems))


def _in_years(sources: Sources, row: Row) -> bool:
    years = sources.settings.years
    return not years or years[0] <= row["fiscal_year"] <= years[1]


def _row(report: Report) -> Row:
    year = fiscal_year_of(report.period_end or report.filed - FILING_DELAY)
    return report._asdict() | {"fiscal_year": max(year, FIRST_YEAR), "url": report.url}


def _from_edgar(
    sources: Sources, stored_paths: dict[tuple[int, str], str], workers: Workers
) -> Iterator[Row]:
    wanted: dict[Report, Row] = {}
    for cik, listing in sources.listings(sources.settings.named, online=True).items():
        if not isinstance(listing, Listing):
            yield {
                "cik": cik,
                "problem": (Code.LISTING_FAILED, f"its filings could not be listed: {listing}"),
            }
            continue
        if not has_10k(listing):
            yield {"cik": cik, "problem": (Code.NO_10K, f"the company {why_no_10k(listing.forms)}")}
        rows = {report: _row(report) for report in listing.reports if report.form in ANY_10K}
        originals = [
            report for report in rows if report.form in ORIGINAL_10K and _in_years(sources, rows[report])
        ]
        for report in originals if sources.settings.years else originals[-DEFAULT_COUNT:]:
            stored = stored_paths.get((cik, report.accession))
            if not stored or not (sources.settings.home / stored).exists():
                wanted[report] = rows.pop(report)
        yield from rows.values()
    if not wanted:
        return
    edgar = sources.edgar
    paths = dict(zip(wanted, edgar.client.each(edgar.document, wanted), strict=True))
    # Where the MD&A or the statements are in an exhibit, only the full submission has them.
    mains = {
        report: path for report, path in paths.items() if isinstance(path, Path) and "-main" in path.name
    }
    pointers = [
        report
        for report, lacks in zip(mains, workers.map(_lacks_items, mains.values()), strict=True)
        if lacks
    ]
    wholes = edgar.client.each(lambda report: edgar.document(report, whole=True), pointers)
    paths |= {report: path for report, path in zip(pointers, wholes, strict=True) if isinstance(path, Path)}
    for report, path in paths.items():
        yield wanted[report] | (
            {"path": sources.stored(path)}
            if isinstance(path, Path)
            else {"problem": (Code.DOWNLOAD_FAILED, str(path))}
        )


def _lacks_items(path: Path) -> bool:
    try:
        return not {"7", "8"} <= set(filings.read_filing(path, annual_only=True).sections)
    except CorecastError:
        return True


def manifest_of(folder: Path) -> Path:
    """The path of the folder's manifest, which need not exist."""
    found = (path for path in folder.iterdir() if path.name.lower() in ("manifest.csv", "manifest.xlsx"))
    return min(found, default=folder / "manifest.csv")


def _in_folder(sources: Sources, folder: Path, workers: Workers) -> Iterator[Row]:
    paths = filings.find_documents(folder)
    manifest = manifest_of(folder)
    stated = read_table(manifest, MANIFEST, "file").to_dicts() if manifest.exists() else []
    by_path = {folder / row.pop("file").replace("\\", "/"): row for row in stated}
    for path in sorted(set(by_path) - set(paths)):
        yield {
            "problem": (
                Code.UNLISTED_FILE,
                f"{manifest} names {path.name}, which is not among the folder's filings",
            )
        }
    rows: list[Row] = []
    for path, row in zip(paths, workers.map(_identify, paths), strict=True):
        row |= {name: value for name, value in by_path.get(path, {}).items() if value and not row.get(name)}
        if not row.get("problem") and not (row["cik"] and row["period_end"]):
            row["problem"] = (
                Code.UNREADABLE_DOCUMENT,
                f"{path} states no CIK or period end. Give them in {manifest}",
            )
        if row.get("problem"):
            yield {"problem": row["problem"]}
        else:
            rows.append(row | {"path": sources.stored(path), "size": path.stat().st_size})
    undated = {row["cik"] for row in rows if not (row["accession"] and row["filed"])}
    listings = sources.listings(undated, online=sources.facts_online)
    seen: dict[tuple[int, str], str] = {}
    # Of two files for one filing, the one with text wins over a bare XBRL instance, then the fuller one.
    for row in sorted(rows, key=lambda row: (".xml" in row["path"].lower(), -row["size"], row["path"])):
        row = _complete(row, listings.get(row["cik"]))
        if (row["filed"] or row["period_end"]) > sources.settings.today or not _in_years(sources, row):
            continue
        if first := seen.get(key := (row["cik"], row["accession"])):
            yield {
                "cik": row["cik"],
                "problem": (
                    Code.REPEATED_DOCUMENT,
                    f"{row['path']} is skipped: it is the same filing as {first}",
                ),
            }
        else:
            seen[key] = row["path"]
            yield row
    for cik in set(sources.settings.named) - {row["cik"] for row in rows}:
        yield {
            "cik": cik,
            "problem": (Code.NO_DOCUMENTS, f"no documents: {folder} holds none of this company"),
        }


def _identify(path: Path) -> Row:
    try:
        return asdict(filings.identify(path, annual_only=True))
    except CorecastError as error:
        return {"problem": (Code.UNREADABLE_DOCUMENT, str(error))}


def _complete(row: Row, listing: Listing | CorecastError | None) -> Row:
    """Fill in a missing accession or filing date from the company's one report that fits the document."""
    form = row["form"] or "10-K"

    def fits(report: Report) -> bool:
        if row["accession"]:
            return bool(report.accession == row["accession"])
        same_kind = report.form in ANY_10K and report.form.endswith("/A") == form.endswith("/A")
        return (
            same_kind and report.period_end is not None and abs(report.period_end - row["period_end"]) <= WEEK
        )

    matches = list(filter(fits, listing.reports)) if isinstance(listing, Listing) else []
    if len(matches) == 1:
        row = row | {"accession": matches[0].accession, "filed": row["filed"] or matches[0].filed}
    return row | {
        "form": form,
        "accession": row["accession"] or f"local-{row['cik']}-{row['period_end']}-{form}",
        "url": row["accession"] and Report(row["cik"], row["accession"], form, row["filed"], None).url,
        "fiscal_year": max(fiscal_year_of(row["period_end"]), FIRST_YEAR),
        "problem": None if row["filed"] else (Code.UNDATED_DOCUMENT, UNDATED),
    }
