"""What there is to read."""

import polars as pl

from corecast.store.columns import (
    CIK,
    FILED,
    FILING_COLUMNS,
    FORM,
    PATH,
    PERIOD_END,
    URL,
    day,
    flag,
    integer,
    text,
)
from corecast.store.schema import Column, Table

COMPANIES = Table(
    "companies",
    "One row a company. Name, ticker and industry are today's.",
    CIK
    | {
        "name": text("The company's name"),
        "ticker": text("Its main ticker"),
        "sic": integer("Its industry code"),
        "named": flag("Its documents are read, and it always gets forecasts"),
        "panel_from": integer(
            "The first fiscal year in which it trains and scores models; null outside the panel"
        ),
        "simulated": flag("The demo invented it"),
        "successor": Column(pl.Int64, "The CIK under which its history goes on, if it was reorganised"),
        "succeeded_on": day(
            "The day of its successor's first real report. Its earlier ones are in that history"
        ),
    },
    key=("cik",),
    unit=("cik",),
    is_derived=False,
)
FACT_FILES = Table(
    "fact_files",
    "One row a company: where its companyfacts JSON is.",
    CIK | PATH | {"member": text("The name inside `path`, if that is a zip")},
    key=("cik",),
    unit=("cik",),
    is_derived=False,
)
DOCUMENTS = Table(
    "documents",
    "One row a 10-K of a named company, or a 10-Q that was asked for, with its file if that could be had.",
    FILING_COLUMNS
    | FORM
    | PERIOD_END
    | FILED
    | URL
    | PATH
    | {
        "name": text("The filer's name, as a local document gives it"),
        "cover_ticker": text("Its ticker, likewise"),
        "filer_cik": Column(pl.Int64, "The company's CIK in this filing: `cik`, or a predecessor's"),
        "main_cik": Column(pl.Int64, "The file's main registrant, which in a combined filing may be another"),
    },
    key=("cik", "accession"),
    unit=("cik", "accession"),
    is_derived=False,
)

# A row of `documents` for a combined filing whose main registrant is another company
is_co_registrant = (pl.col("main_cik") != pl.col("cik")) & (
    pl.col("main_cik") != pl.col("filer_cik")
).fill_null(False)


def predecessors_of(companies: pl.DataFrame) -> pl.DataFrame:
    """The companies that have a `successor`. One `is_absorbed` if its filings are stored only under that.

    One that only EDGAR shows to be a predecessor keeps its own rows too, while it is named or in the panel,
    as naming its successor must not change the panel.
    """
    rows = pl.concat([pl.DataFrame(schema=COMPANIES.schema), companies], how="diagonal_relaxed")
    is_absorbed = pl.col("panel_from").is_null() & ~pl.col("named")
    return rows.drop_nulls("successor").select("cik", "successor", "succeeded_on", is_absorbed=is_absorbed)


def absorbed(companies: pl.DataFrame) -> dict[int, int]:
    """The successor of each company that has no rows of its own in the other tables."""
    return dict(predecessors_of(companies).filter("is_absorbed").select("cik", "successor").rows())


def without_absorbed(companies: pl.DataFrame) -> pl.DataFrame:
    return companies.filter(~pl.col("cik").is_in(list(absorbed(companies))))
