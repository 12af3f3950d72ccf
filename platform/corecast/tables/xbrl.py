"""Facts, standard lines and features."""

from corecast.schema import Table
from corecast.tables.columns import (
    FACT,
    FACT_KEY,
    FILED,
    FILER_YEAR,
    FILING,
    FORM,
    KNOWN_AT,
    PERIOD_END,
    SOURCE,
    day,
    number,
    text,
)
from corecast.xbrl.lines import LINES

XBRL_FACTS = Table(
    "xbrl_facts",
    "One row a numeric fact of a 10-K or 10-Q. A restatement is a new row under a later filing.",
    FILING | FORM | FILED | {"report_end": PERIOD_END["period_end"]} | FILER_YEAR | SOURCE | FACT,
    key=FACT_KEY,
    unit=("cik", "fiscal_year"),
    optional_key=("period_start", "dimensions"),
)
FUNDAMENTALS = Table(
    "fundamentals",
    "One row a company and full fiscal year: standard lines as first reported, all from one filing.",
    FILING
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
    FILING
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
