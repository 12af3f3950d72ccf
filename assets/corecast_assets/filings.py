"""The list of filings, and the text of the named companies' 10-Ks."""

from functools import partial
from itertools import chain

import dagster as dg
import polars as pl

from corecast import tables
from corecast.fingerprints import fingerprint
from corecast.sections import Document, read_documents
from corecast.settings import Settings
from corecast.slices import Slice
from corecast.sources.archive import file_stamp
from corecast.warehouse import Update
from corecast.workers import Workers
from corecast.xbrl import facts
from corecast_assets.declare import table_asset
from corecast_assets.incremental import by_company, chunks, years_of
from corecast_resources.io_manager import Batches

GROUP = "filings"
DOCUMENTS_PER_BATCH = 8


@table_asset(tables.FILINGS, GROUP)
def filings(context: dg.AssetExecutionContext, xbrl_facts: Slice, documents: Slice) -> Batches:
    reports = xbrl_facts.select(["DISTINCT cik", "accession", "fiscal_year", "form", "filed", "report_end"])
    return by_company(tables.FILINGS, years_of(context), facts.filings, reports, documents, batch=1000)


@table_asset(tables.FILING_SECTIONS, GROUP)
def filing_sections(
    context: dg.AssetExecutionContext,
    settings: dg.ResourceParam[Settings],
    workers: dg.ResourceParam[Workers],
    documents: Slice,
) -> Batches:
    table, warehouse, listed = tables.FILING_SECTIONS, documents.warehouse, documents.read()
    wanted = listed.drop_nulls("path").filter(pl.col("fiscal_year").is_in(years_of(context))).sort(table.unit)
    stamps = (
        fingerprint(year, file_stamp(settings.home / path), settings.audit, settings.taxonomy)
        for year, path in wanted.select("fiscal_year", "path").rows()
    )
    pending = warehouse.pending(table, wanted.with_columns(fingerprint=pl.Series(stamps, dtype=pl.String)))
    stale = [
        Document(cik, accession, year, settings.home / path, stamp)
        for cik, accession, year, path, stamp in pending.select(Document._fields).rows()
    ]
    read = partial(read_documents, audit=settings.audit, taxonomy=settings.taxonomy)
    # A filing that is no longer listed, having been matched to its real accession, is emptied.
    unlisted = warehouse.query("SELECT cik, accession FROM ledger WHERE asset = ?", [table.name]).join(
        listed, on=table.unit, how="anti"
    )
    empty = {tables.FILING_NOTES: pl.DataFrame(), tables.DOCUMENT_FACTS: pl.DataFrame()}
    removals = [Update(unlisted, pl.DataFrame(), companions=empty)] if unlisted.height else []
    batches = list(chunks(stale, DOCUMENTS_PER_BATCH))
    return Batches(chain(removals, workers.map(read, batches)), len(batches))
