"""The documents in the user's folder."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from datetime import date
from pathlib import Path

from corecast import filings
from corecast.base.errors import CorecastError
from corecast.base.periods import WEEK
from corecast.base.workers import Workers
from corecast.sources.catalog import Sources
from corecast.sources.describing import Row, describe, is_interim, year_of
from corecast.sources.edgar import Listing, Report
from corecast.sources.manifest import MANIFEST, manifest_of
from corecast.sources.succession import Predecessor, shell_reports
from corecast.store.codes import Code
from corecast.userfiles import read_table

UNDATED = "its filing date is unknown, so it feeds no forecast; give it in manifest.csv"


def filers_documents(sources: Sources, folder: Path, workers: Workers) -> Iterator[Row]:
    """A row for each file and each of its registrants, as the file and the manifest describe it."""
    paths = filings.find_documents(folder)
    manifest = manifest_of(folder)
    stated = read_table(manifest, MANIFEST, "file").to_dicts() if manifest.exists() else []
    by_path = {folder / row.pop("file").replace("\\", "/"): row for row in stated}
    for path in sorted(set(by_path) - set(paths)):
        reason = f"{manifest} names {path.name}, which is not among the folder's filings"
        yield {"problem": (Code.UNLISTED_FILE, reason)}
    for path, row in zip(paths, workers.map(describe, paths), strict=True):
        if row.get("problem"):
            yield row
            continue
        row |= {name: value for name, value in by_path.get(path, {}).items() if value and not row.get(name)}
        if not (row["cik"] and row["period_end"]):
            reason = f"{path} states no CIK or period end. Give them in {manifest}"
            yield {"problem": (Code.UNREADABLE_DOCUMENT, reason)}
            continue
        row |= {"form": row["form"] or "10-K", "path": sources.stored(path), "size": path.stat().st_size}
        # With no facts, nothing tells the registrants apart, so only a named one shares the first's document.
        others = [each[:2] for each in row["co_registrants"] if row["main_cik"] or each.cik in sources.named]
        for cik, name in [(row["cik"], row["name"]), *others]:
            own = {"cik": cik, "name": name, "cover_ticker": row["ticker"] if cik == row["cik"] else None}
            yield row | own | {"filer_cik": cik, "main_cik": row["main_cik"] or cik}


def as_histories(
    sources: Sources, rows: list[Row], lineages: Mapping[int, list[Predecessor]]
) -> Iterator[Row]:
    """These rows with their fiscal years, each filing once, and a predecessor's under its successor."""
    undated = {row["cik"] for row in rows if not (row["accession"] and row["filed"])}
    listings = sources.listings(undated, online=sources.facts_online)
    rows = [_complete(row, listings.get(row["cik"])) for row in rows]
    shells = shell_reports(sources, lineages)
    rows = [row for row in rows if (row["cik"], row["accession"]) not in shells]
    reports = defaultdict(list)
    for row in rows:
        reports[row["cik"]].append(_report(row))
    successors = {each.cik: (cik, each) for cik, lineage in lineages.items() for each in lineage}

    # Of two files for one filing, the one with text wins over a bare XBRL instance, then the fuller one.
    # Of a joint filing's rows for a company and its predecessor, the main registrant's wins.
    def rank(row: Row) -> tuple[bool, int, str, bool]:
        return ".xml" in row["path"].lower(), -row["size"], row["path"], row["cik"] != row["main_cik"]

    seen: dict[tuple[int, str], str] = {}
    for row in sorted(rows, key=rank):
        row["fiscal_year"] = row["fiscal_year"] or year_of(_report(row), reports[row["cik"]])
        is_public = (row["filed"] or row["period_end"]) <= sources.settings.today
        if not (is_public and sources.settings.covers(row["fiscal_year"])):
            continue
        if row["cik"] in successors:
            cik, predecessor = successors[row["cik"]]
            is_joint = cik in (row["main_cik"], *(each.cik for each in row["co_registrants"]))
            is_earlier = all(row["period_end"] < (own.period_end or date.max) for own in reports[cik])
            if not (is_joint or (is_earlier and predecessor.gives(row["filed"]))):
                reason = f"{row['path']} is skipped: CIK {row['cik']} filed it after CIK {cik} succeeded it"
                yield {"cik": cik, "problem": (Code.SUPERSEDED_FILER, reason)}
                continue
            row |= {"cik": cik, "name": None}
        if (key := (row["cik"], row["accession"])) not in seen:
            seen[key] = row["path"]
            yield row
        elif seen[key] != row["path"]:
            reason = f"{row['path']} is skipped: it is the same filing as {seen[key]}"
            yield {"cik": row["cik"], "problem": (Code.REPEATED_DOCUMENT, reason)}
    held = {successors[cik][0] if cik in successors else cik for cik, found in reports.items() if found}
    for cik in set(sources.named) - held:
        reason = f"no documents: {sources.settings.filings} holds none of this company"
        yield {"cik": cik, "problem": (Code.NO_DOCUMENTS, reason)}


def _report(row: Row) -> Report:
    filed = row["filed"] or row["period_end"]
    return Report(row["cik"], row["accession"], row["form"], filed, row["period_end"])


def _complete(row: Row, listing: Listing | CorecastError | None) -> Row:
    """Fill in a missing accession or filing date from the company's one report that fits the document."""

    def kind(form: str) -> tuple[bool, bool]:
        return is_interim(form), form.endswith("/A")

    def fits(report: Report) -> bool:
        if row["accession"]:
            return bool(report.accession == row["accession"])
        if kind(report.form) != kind(row["form"]):
            return False
        return report.period_end is not None and abs(report.period_end - row["period_end"]) <= WEEK

    matches = list(filter(fits, listing.reports)) if isinstance(listing, Listing) else []
    if len(matches) == 1:
        row = row | {"accession": matches[0].accession, "filed": row["filed"] or matches[0].filed}
    return row | {
        "accession": row["accession"] or f"local-{row['main_cik']}-{row['period_end']}-{row['form']}",
        "url": row["accession"] and _report(row).url,
        "problem": None if row["filed"] else (Code.UNDATED_DOCUMENT, UNDATED),
    }
