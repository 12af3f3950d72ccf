"""Non-recurring items, earnings without them, and how well those predict."""

from corecast.schema import Table
from corecast.tables.columns import (
    ERRORS,
    FILING,
    KNOWN_AT,
    METHOD,
    PERIOD_END,
    SCORED,
    integer,
    number,
    text,
)

CORE_ADJUSTMENTS = Table(
    "core_adjustments",
    "One row a non-recurring item.",
    FILING
    | METHOD
    | {
        "position": integer("Its place in the bridge"),
        "category": text("The kind of item"),
        "description": text("The item in words"),
        "amount": number("Before tax; positive is added back"),
        "tax_effect": number("The tax on the amount: core earnings add `amount - tax_effect`"),
        "tax_rate": number("`tax_effect` over `amount`"),
        "tax_reason": text("Why that rate"),
        "evidence": text("The concepts that gave the amount, or the filing's words"),
    },
    key=("cik", "fiscal_year", "method", "position"),
    unit=("cik", "fiscal_year", "method"),
)
CORE_EARNINGS = Table(
    "core_earnings",
    "One row a company, year and method: net income without its non-recurring items, after tax.",
    FILING
    | METHOD
    | PERIOD_END
    | KNOWN_AT
    | {
        "net_income": number("As reported"),
        "core_earnings": number("Net income plus the adjustments after tax"),
        "core_eps": number("Reported diluted EPS plus the adjustments after tax, per share"),
    },
    key=("cik", "fiscal_year", "method"),
    unit=("cik", "fiscal_year", "method"),
)
EVAL_CORE_EARNINGS = Table(
    "eval_core_earnings",
    "How close each measure of a year's earnings is to next year's net income.",
    SCORED | {"method": text("A core earnings method, or `net_income` as reported")} | ERRORS,
    key=("fiscal_year", "method"),
    unit=(),
)
