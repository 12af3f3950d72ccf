"""What to read: the documents, the companies and their fact files. These assets do the downloading."""

import dagster as dg
import polars as pl

from corecast import tables
from corecast.sources import companies as company_sources
from corecast.sources import documents as document_sources
from corecast.sources.catalog import Sources
from corecast.warehouse import Warehouse
from corecast.workers import Workers
from corecast_assets.declare import table_asset
from corecast_resources.io_manager import Batches

GROUP = "sources"


@table_asset(tables.DOCUMENTS, GROUP, yearly=False)
def documents(
    sources: dg.ResourceParam[Sources],
    warehouse: dg.ResourceParam[Warehouse],
    workers: dg.ResourceParam[Workers],
) -> Batches:
    return Batches([document_sources.documents(sources, warehouse, workers)])


@table_asset(tables.COMPANIES, GROUP, yearly=False)
def companies(
    sources: dg.ResourceParam[Sources], warehouse: dg.ResourceParam[Warehouse], documents: pl.DataFrame
) -> Batches:
    return Batches([company_sources.companies(sources, documents, warehouse["companies"])])


@table_asset(tables.FACT_FILES, GROUP, yearly=False)
def fact_files(sources: dg.ResourceParam[Sources], companies: pl.DataFrame) -> Batches:
    return Batches([company_sources.fact_files(sources, companies)])
