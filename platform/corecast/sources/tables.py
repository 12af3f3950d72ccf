"""What there is to read."""

from corecast.store.columns import (
    CIK,
    FILED,
    FILING_COLUMNS,
    FORM,
    PATH,
    PERIOD_END,
    URL,
    flag,
    integer,
    text,
)
from corecast.store.schema import Table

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
    "One row a 10-K of a named company, with its file if that was asked for and could be had.",
    FILING_COLUMNS
    | FORM
    | PERIOD_END
    | FILED
    | URL
    | PATH
    | {"name": text("The filer's name, as a local document gives it")},
    key=("cik", "accession"),
    unit=("cik", "accession"),
    is_derived=False,
)
