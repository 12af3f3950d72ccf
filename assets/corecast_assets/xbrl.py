"""Facts, the standard lines built on them, and the models' features."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial

import dagster as dg
import polars as pl

from corecast import tables
from corecast.forms import ANY_10K
from corecast.ledger import stale_company_years, within
from corecast.settings import Settings
from corecast.slices import Slice
from corecast.sources.archive import located
from corecast.warehouse import Update
from corecast.workers import Workers
from corecast.xbrl import facts, features
from corecast.xbrl import fundamentals as standard_lines
from corecast_assets.declare import table_asset
from corecast_assets.incremental import by_company, years_of
from corecast_resources.io_manager import Batches

GROUP = "xbrl"


@table_asset(tables.XBRL_FACTS, GROUP)
def xbrl_facts(
    context: dg.AssetExecutionContext,
    settings: dg.ResourceParam[Settings],
    workers: dg.ResourceParam[Workers],
    fact_files: pl.DataFrame,
    documents: Slice,
    filing_sections: Slice,
) -> Batches:
    files = located(fact_files, settings.home)
    tagged = replace(filing_sections, table=tables.DOCUMENT_FACTS)
    stamps = pl.DataFrame(
        [(cik, f"{file.stamp()} {settings.as_of}") for cik, file in files.items()],
        {"cik": pl.Int64, "stamp": pl.String},
        orient="row",
    ).select("cik", digest=(pl.col("stamp").hash() % 2**48).cast(pl.Int64))
    digests = [stamps, tagged.digests(), documents.digests()]
    batches = stale_company_years(documents.warehouse, tables.XBRL_FACTS, years_of(context), digests)

    def updates() -> Iterator[Update]:
        ciks = [units["cik"].unique(maintain_order=True).to_list() for units in batches]
        wanted = ({cik: files[cik] for cik in batch if cik in files} for batch in ciks)
        parsed = workers.map(partial(facts.read_files, today=settings.today), wanted)
        for units, batch, (rows, problems, failed) in zip(batches, ciks, parsed, strict=True):
            rows = facts.with_documents(
                rows, tagged.where("cik", batch).read(), documents.where("cik", batch).read()
            )
            yield within(units, rows.filter(~pl.col("cik").is_in(failed)), problems, failed)

    return Batches(updates(), len(batches))


@table_asset(tables.FUNDAMENTALS, GROUP)
def fundamentals(context: dg.AssetExecutionContext, xbrl_facts: Slice) -> Batches:
    annual = xbrl_facts.where("form", ANY_10K)
    return by_company(tables.FUNDAMENTALS, years_of(context), standard_lines.fundamentals, annual)


@table_asset(tables.XBRL_FEATURES, GROUP, history=["fundamentals", "xbrl_facts"])
def xbrl_features(context: dg.AssetExecutionContext, fundamentals: Slice, xbrl_facts: Slice) -> Batches:
    return by_company(
        tables.XBRL_FEATURES, years_of(context), features.features, fundamentals, xbrl_facts, history=True
    )
