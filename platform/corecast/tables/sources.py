"""What there is to read, and the text of the documents."""

from corecast.schema import Table
from corecast.tables.columns import (
    CIK,
    FACT,
    FACT_KEY,
    FILED,
    FILING,
    FORM,
    PATH,
    PERIOD_END,
    URL,
    flag,
    integer,
    text,
)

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
)
FACT_FILES = Table(
    "fact_files",
    "One row a company: where its companyfacts JSON is.",
    CIK | PATH | {"member": text("The name inside `path`, if that is a zip")},
    key=("cik",),
    unit=("cik",),
)
DOCUMENTS = Table(
    "documents",
    "One row a 10-K of a named company, with its file if that was asked for and could be had.",
    FILING
    | FORM
    | PERIOD_END
    | FILED
    | URL
    | PATH
    | {"name": text("The filer's name, as a local document gives it")},
    key=("cik", "accession"),
    unit=("cik", "accession"),
)
FILINGS = Table(
    "filings",
    "One row a 10-K or 10-Q that has facts, and a row for every 10-K of a named company.",
    FILING | FORM | PERIOD_END | FILED | URL,
    key=("cik", "accession"),
    unit=("cik", "fiscal_year"),
)
FILING_SECTIONS = Table(
    "filing_sections",
    "One row an Item of a named company's 10-K, as clean text.",
    FILING | {"item": text("`1`, `1A`, `7`, `8` and so on"), "text": text("The Item's text and tables")},
    key=("cik", "accession", "item"),
    unit=("cik", "accession"),
)
FILING_NOTES = Table(
    "filing_notes",
    "One row a note to the statements. Written with `filing_sections`.",
    FILING
    | {
        "position": integer("Its place among the notes"),
        "title": text("Its heading"),
        "text": text("Its text"),
    },
    key=("cik", "accession", "position"),
    unit=FILING_SECTIONS.unit,
)
DOCUMENT_FACTS = Table(
    "document_facts",
    "One row a numeric fact as a document tags it. Written with `filing_sections`; feeds `xbrl_facts`.",
    FILING | FACT,
    key=FACT_KEY,
    unit=FILING_SECTIONS.unit,
    optional_key=("period_start", "dimensions"),
)
