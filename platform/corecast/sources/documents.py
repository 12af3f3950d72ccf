"""The `documents` table: the named companies' 10-Ks and 10-Qs, from EDGAR or from a folder."""

from collections.abc import Mapping

import polars as pl

from corecast.base.keys import FILING
from corecast.base.workers import Workers
from corecast.sources.catalog import Sources
from corecast.sources.describing import Row
from corecast.sources.downloading import from_edgar
from corecast.sources.folder import as_histories, filers_documents
from corecast.sources.succession import Predecessor, lineages, shell_reports
from corecast.sources.tables import DOCUMENTS
from corecast.store.codes import Code
from corecast.store.problems import gather, problem
from corecast.store.update import Update


def documents(sources: Sources, workers: Workers, before: pl.DataFrame, failures: pl.DataFrame) -> Update:
    """List the documents. One that this run does not ask for keeps its file, or its problem.

    `before` and `failures` are the table's rows and problems from earlier runs.
    """
    settings = sources.settings
    stored = {(row["cik"], row["accession"]): row for row in before.to_dicts()}
    found = list(filers_documents(sources, settings.filings, workers)) if settings.filings else []
    local = [row for row in found if "form" in row]
    ciks = {settings.current_cik(row["cik"]) for row in (*local, *stored.values())}
    earlier = lineages(sources, sorted({*sources.named, *ciks}))
    shells = shell_reports(sources, earlier)
    moved = [
        key
        for key, row in stored.items()
        if _has_moved(sources, row, earlier) or (row["filer_cik"] or row["cik"], row["accession"]) in shells
    ]
    if settings.filings:
        found = [*(row for row in found if "form" not in row), *as_histories(sources, local, earlier)]
    elif sources.documents_online:
        failed = {
            (cik, accession): (Code.DOWNLOAD_FAILED, reason)
            for cik, accession, reason in failures.select(*FILING, "reason").drop_nulls().rows()
        }
        kept = {key: row for key, row in stored.items() if key not in moved}
        found = [
            row if row.get("path") else {"problem": failed.get((row["cik"], row.get("accession")))} | row
            for row in from_edgar(sources, workers, earlier, kept)
        ]
    else:
        reason = "no documents: set CORECAST_CONTACT to download them, or give --filings"
        found = [
            {"cik": cik, "problem": (Code.NO_DOCUMENTS, reason)}
            for cik in sources.named
            if cik not in before["cik"]
        ]
    rows = pl.DataFrame([row for row in found if "form" in row], schema=DOCUMENTS.schema)
    # A local file whose accession has become known leaves its stand-in behind.
    renamed = before.join(rows, on="path", how="semi")
    others = pl.DataFrame(
        [*moved, *((cik, None) for cik in {*settings.named, *sources.named})],
        {name: DOCUMENTS.schema[name] for name in DOCUMENTS.unit},
        orient="row",
    )
    units = pl.concat(each.select(DOCUMENTS.unit) for each in (rows, renamed, others)).unique()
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


def _has_moved(sources: Sources, row: Row, earlier: Mapping[int, list[Predecessor]]) -> bool:
    """Whether a stored document is under the wrong company, since a predecessor was named or dropped."""
    cik, filer = row["cik"], row["filer_cik"] or row["cik"]
    if cik not in earlier:
        return bool(sources.settings.current_cik(cik) != cik)
    ciks = {cik, *(each.cik for each in earlier[cik])}
    is_newly_joint = filer == cik and row["main_cik"] in ciks - {cik}
    return filer not in ciks or is_newly_joint
