"""The text and facts of the documents."""

from corecast.store.columns import FACT, FACT_KEY, FILING_COLUMNS, integer, text
from corecast.store.schema import Table

FILING_SECTIONS = Table(
    "filing_sections",
    "One row an Item of a named company's 10-K or 10-Q, as clean text.",
    FILING_COLUMNS
    | {
        "item": text("`1A`, `7` and so on; for a 10-Q, `I-2`, `II-1A` and so on"),
        "text": text("The Item's text and tables"),
    },
    key=("cik", "accession", "item"),
    unit=("cik", "accession"),
)
FILING_NOTES = Table(
    "filing_notes",
    "One row a note to the statements.",
    FILING_COLUMNS
    | {
        "position": integer("Its place among the notes"),
        "title": text("Its heading"),
        "text": text("Its text"),
    },
    key=("cik", "accession", "position"),
    unit=FILING_SECTIONS.unit,
    written_with=FILING_SECTIONS,
)
DOCUMENT_FACTS = Table(
    "document_facts",
    "One row a numeric fact as a document tags it. Each registrant of a combined filing has its own.",
    FILING_COLUMNS | FACT,
    key=FACT_KEY,
    unit=FILING_SECTIONS.unit,
    optional_key=("period_start", "dimensions"),
    written_with=FILING_SECTIONS,
)
