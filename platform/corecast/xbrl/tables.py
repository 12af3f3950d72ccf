"""Facts, standard lines and features."""

from corecast.store.columns import (
    FACT,
    FACT_KEY,
    FILED,
    FILER_YEAR,
    FILING_COLUMNS,
    FORM,
    FROM_DOCUMENT,
    KNOWN_AT,
    PERIOD_END,
    SOURCE,
    URL,
    day,
    flag,
    integer,
    number,
    text,
)
from corecast.store.schema import Table
from corecast.xbrl.lines import LINES

LINE_COLUMNS = (
    {name: number(line.description) for name, line in LINES.items()}
    | {f"{name}_prior": number(f"`{name}` a year before, as the same filing gives it") for name in LINES}
    | {f"{name}_concept": text(f"The concepts, or else the lines, that gave `{name}`") for name in LINES}
)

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
STATEMENTS = Table(
    "statements",
    "One row a report and span: the standard lines as first reported, with the balances of its last day.",
    FILING_COLUMNS
    | FORM
    | SOURCE
    | FILER_YEAR
    | {
        "span": text("`quarter`, `ttm` for the trailing twelve months, or `year`"),
        "fiscal_quarter": integer("The quarter of its fiscal year that the report ends, from 1 to 4"),
        "period_start": day("The span's first day"),
    }
    | PERIOD_END
    | KNOWN_AT
    | {
        "derived": text(
            "The lines that the report does not tag for the span, and that an earlier one completes"
        ),
        "earlier_accession": text("That earlier report: the quarter before, or for `ttm` the last 10-K"),
    }
    | FROM_DOCUMENT
    | LINE_COLUMNS,
    key=("cik", "accession", "span"),
    unit=("cik", "fiscal_year"),
)
STATEMENT_CHECKS = Table(
    "statement_checks",
    "One row a report and accounting identity that its tagged figures can test.",
    FILING_COLUMNS
    | {
        "identity": text("Its name, such as `balance_sheet`"),
        "holds": flag("Before any repair, to the rounding"),
    },
    key=("cik", "accession", "identity"),
    unit=STATEMENTS.unit,
    written_with=STATEMENTS,
)
FUNDAMENTALS = Table(
    "fundamentals",
    "One row a company and full fiscal year: the `year` rows of `statements`.",
    FILING_COLUMNS
    | FORM
    | SOURCE
    | FILER_YEAR
    | {"period_start": day("The year's first day")}
    | PERIOD_END
    | KNOWN_AT
    | FROM_DOCUMENT
    | LINE_COLUMNS,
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

# SQL for whether a row's gross profit is the filer's own, and does not rest on an estimate of the costs
HAS_STATED_COSTS = "gross_profit_concept LIKE 'us-gaap:%' OR cost_of_revenue_concept LIKE 'us-gaap:CostOf%'"
