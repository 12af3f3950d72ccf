"""Non-recurring items, and earnings without them."""

from corecast.store.columns import FILING_COLUMNS, FROM_DOCUMENT, KNOWN_AT, PERIOD_END, integer, number, text
from corecast.store.schema import Table

_UNIT = ("cik", "fiscal_year", "method")
CORE_METHOD = {
    "method": text("`xbrl`, `grounded`, `sequential` or `lazy`; `_masked` at its end if names were hidden")
}
_ITEM = {
    "position": integer("Its place in the list"),
    "category": text("The kind of item"),
    "description": text("The item in words"),
}

CORE_ADJUSTMENTS = Table(
    "core_adjustments",
    "One row an accepted non-recurring item.",
    FILING_COLUMNS
    | CORE_METHOD
    | _ITEM
    | {
        "amount": number("Before tax, unless `tax_reason` says otherwise; positive is added back"),
        "tax_effect": number("The tax on the amount: core earnings add `amount - tax_effect`"),
        "tax_rate": number("`tax_effect` over `amount`"),
        "tax_reason": text("Why that rate"),
        "evidence": text(
            "The tags that gave the amount, the filing's words, or the model's for the paper's methods"
        ),
    },
    key=(*_UNIT, "position"),
    unit=_UNIT,
)
CORE_EARNINGS = Table(
    "core_earnings",
    "One row a company, year and method: net income without its non-recurring items, after tax.",
    FILING_COLUMNS
    | CORE_METHOD
    | PERIOD_END
    | KNOWN_AT
    | {
        "net_income": number("As reported"),
        "core_earnings": number("Net income plus the adjustments after tax"),
        "core_eps": number("Reported diluted EPS plus the adjustments after tax, per share"),
    }
    | FROM_DOCUMENT,
    key=_UNIT,
    unit=_UNIT,
)
CORE_READINGS = Table(
    "core_readings",
    "One row a 10-K and method that a language model has answered. Its items are in `core_adjustments`.",
    FILING_COLUMNS
    | CORE_METHOD
    | {
        "model": text("The language model"),
        "calls": integer("Its replies"),
        "input_tokens": integer("As the server counted them"),
        "output_tokens": integer("The same, with reasoning"),
        "dollars": number("What the replies cost when they were made"),
        "eps_diluted": number("As reported, from XBRL or else from the statements"),
        "diluted_shares": number("Likewise"),
        "reply": text("The last reply"),
    },
    key=_UNIT,
    unit=_UNIT,
)
CORE_REJECTIONS = Table(
    "core_rejections",
    "One row an item that a model gave and the `grounded` checks refused.",
    FILING_COLUMNS
    | CORE_METHOD
    | _ITEM
    | {
        "printed": text("The amount as the model gave it"),
        "evidence": text("Its quote, which may not be in the filing"),
        "reason": text("Why it does not count"),
    },
    key=(*_UNIT, "position"),
    unit=_UNIT,
    written_with=CORE_READINGS,
)
