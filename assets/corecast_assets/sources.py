"""What to read: the documents, the companies and their fact files. These assets do the downloading."""

from collections.abc import Iterable
from functools import partial

import polars as pl

from corecast.sources import companies as company_sources
from corecast.sources import documents as document_sources
from corecast.sources.tables import COMPANIES, DOCUMENTS, FACT_FILES
from corecast.store.update import Update
from corecast_assets.declare import SOURCES, table_assets
from corecast_assets.step import Step

source = partial(table_assets, group=SOURCES, years=None, resources=["sources"], is_urgent=True)


@source(DOCUMENTS)
def documents(step: Step) -> Iterable[Update]:
    sources = step.context.resources.sources
    return [document_sources.documents(sources, step.workers, step.stored(), step.stored_problems())]


@source(COMPANIES)
def companies(step: Step, documents: pl.DataFrame) -> Iterable[Update]:
    return [company_sources.companies(step.context.resources.sources, documents, step.stored())]


@source(FACT_FILES)
def fact_files(step: Step, companies: pl.DataFrame) -> Iterable[Update]:
    return [company_sources.fact_files(step.context.resources.sources, companies)]
