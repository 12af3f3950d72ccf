"""Facts, standard lines and features."""

from corecast.store.columns import (
    FACT,
    FACT_KEY,
    FILED,
    FILER_YEAR,
    FILING_COLUMNS,
    FORM,
    KNOWN_AT,
    PERIOD_END,
    SOURCE,
    URL,
    day,
    number,
    text,
)
from corecast.store.schema import Table
from corecast.xbrl.lines import LINES

XBRL_FACTS = Table(
    "xbrl_facts",
    "One row a numeric fact of a 10-K or 10-Q. A restatement is a new row under a later filing.",
    FILING_COLUMNS | FORM | FILED | {"report_end": PERIOD_END["period_end"]} | FILER_YEAR | SOURCE | FACT,
    key=FACT_KEY,
    unit=("cik", "fiscal_year"),
    optional_key=("period_start", "dimensions"),
)
FILINGS = Table(
    "filings",
    "One row a 10-K or 10-Q that has facts, and a row for every 10-K of a named company.",
    FILING_COLUMNS | FORM | PERIOD_END | FILED | URL,
    key=("cik", "accession"),
    unit=("cik", "fiscal_year"),
)
FUNDAMENTALS = Table(
    "fundamentals",
    "One row a company and full fiscal year: standard lines as first reported, all from one filing.",
    FILING_COLUMNS
    | FORM
    | SOURCE
    | FILER_YEAR
    | {"period_start": day("The year's first day")}
    | PERIOD_END
    | KNOWN_AT
    | {name: number(line.description) for name, line in LINES.items()}
    | {f"{name}_prior": number(f"Last year's `{name}`, from the same filing and concepts") for name in LINES}
    | {f"{name}_concept": text(f"The concepts that gave `{name}`") for name in LINES},
    key=("cik", "fiscal_year"),
    unit=("cik", "fiscal_year"),
)
XBRL_FEATURES = Table(
    "xbrl_features",
    "One row a company, year and known feature.",
    FILING_COLUMNS
    | KNOWN_AT
    | {
        "feature": text(
            "A ratio such as `gross_margin`, or a tag such as `us-gaap:Goodwill`, `….lag`, `….change`"
        ),
        "value": number("Dollar amounts are over the year's total assets"),
    },
    key=("cik", "fiscal_year", "feature"),
    unit=("cik", "fiscal_year"),
)
