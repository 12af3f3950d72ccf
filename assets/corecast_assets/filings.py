"""The list of filings, and the text of the named companies' 10-Ks and 10-Qs."""

from collections.abc import Iterable, Iterator
from functools import partial

import polars as pl

from corecast.base.files import file_stamp
from corecast.base.progress import track
from corecast.filings.rows import ListedDocument, read_documents
from corecast.filings.tables import DOCUMENT_FACTS, FILING_NOTES, FILING_SECTIONS
from corecast.slices import Slice
from corecast.sources.tables import predecessors_of
from corecast.store.update import Update
from corecast.xbrl import facts
from corecast.xbrl.tables import FILINGS
from corecast_assets.declare import table_assets
from corecast_assets.step import Step

GROUP = "filings"
DOCUMENTS_PER_BATCH = 8


@table_assets(FILINGS, group=GROUP)
def filings(step: Step, companies: pl.DataFrame, xbrl_facts: Slice, documents: Slice) -> Iterable[Update]:
    reports = xbrl_facts.select(["DISTINCT cik", "accession", "fiscal_year", "form", "filed", "report_end"])
    compute = partial(facts.filings, predecessors=predecessors_of(companies))
    # A document can take its filing out of the year that the facts alone gave it.
    return step.by_company(compute, reports, documents.across_years(), batch=1000)


@table_assets(FILING_SECTIONS, FILING_NOTES, DOCUMENT_FACTS, group=GROUP)
def filing_sections(step: Step, documents: pl.DataFrame) -> Iterator[Update]:
    """Parse each new or changed document, once for all three tables."""
    settings, ledger, unit = step.settings, step.ledger(), FILING_SECTIONS.unit
    # A filing that is no longer listed, having been matched to its real accession, is emptied.
    if (unlisted := ledger.entries.join(documents, on=unit, how="anti")).height:
        yield Update(FILING_SECTIONS, unlisted.with_columns(fingerprint=pl.lit(None, pl.String)))

    read = partial(read_documents, audit=settings.audit, taxonomy=settings.taxonomy)
    wanted = documents.drop_nulls("path").filter(pl.col("fiscal_year").is_in(step.years)).sort(unit)
    stamps = [
        ledger.fingerprint(read, year, filer, file_stamp(settings.home / path))
        for year, filer, path in wanted.select("fiscal_year", "filer_cik", "path").rows()
    ]
    stale = ledger.stale(wanted.with_columns(fingerprint=pl.Series(stamps, dtype=pl.String)))
    listed = [
        ListedDocument(cik, accession, year, filer or cik, settings.home / path, stamp)
        for cik, accession, year, filer, path, stamp in stale.select(ListedDocument._fields).rows()
    ]
    batches = step.workers.batches(listed, DOCUMENTS_PER_BATCH)
    yield from track(step.workers.map(read, batches), FILING_SECTIONS.name, len(batches))
