"""Non-recurring items, and earnings without them."""

from corecast.store.columns import (
    CIK,
    FILING_COLUMNS,
    FISCAL_YEAR,
    FROM_DOCUMENT,
    KNOWN_AT,
    PERIOD_END,
    day,
    flag,
    integer,
    number,
    text,
)
from corecast.store.schema import Table

_YEAR = ("cik", "fiscal_year")
_READ = ("cik", "accession", "method")
CORE_METHOD = {
    "method": text(
        "`xbrl`, `filing`, `grounded`, `sequential`, `lazy`, or `user` for the best of them with your "
        "overrides; `_masked` at its end if names were hidden"
    )
}
_OWN_SPAN = {"span": text("`year` for a 10-K, `quarter` for a 10-Q")}
_ITEM = {
    "position": integer("Its place in the list"),
    "category": text("The kind of item"),
    "description": text("The item in words"),
    "evidence": text(
        "The tags that gave the amount, the filing's words, or the model's for the paper's methods"
    ),
    "basis": text("`disclosed`; `inferred` if the filing prints no such amount; or `user`"),
}
_GROSS = {
    "gross_amount": number("As the filing has it, less any part that is listed apart; positive is a charge")
}
_TAXED = {
    "amount": number("`gross_amount` less any running cost; before tax, unless `tax_reason` says otherwise"),
    "tax_effect": number("The tax on the amount: core earnings add `amount - tax_effect`"),
    "tax_rate": number("`tax_effect` over `amount`"),
    "tax_reason": text("Why that rate"),
}
_REJECTED = {
    "printed": text("A rejected item's amount, as its method gave it"),
    "reason": text("Why it is rejected"),
}
_CORE = {
    "net_income": number("As reported"),
    "core_earnings": number("Net income plus the adjustments after tax"),
    "core_eps": number("Reported diluted EPS plus the adjustments after tax, per share"),
    "is_best": flag("This is the best method that the report has for the span"),
}
_COST = {
    "model": text("The language model"),
    "dollars": number("What its replies cost when they were made"),
}
_PER_SHARE = {
    "eps_diluted": number("As reported, from XBRL or else from the statements"),
    "diluted_shares": number("Likewise"),
}

CORE_EARNINGS = Table(
    "core_earnings",
    "One row a company, year and method: net income without its non-recurring items, after tax.",
    FILING_COLUMNS | CORE_METHOD | PERIOD_END | KNOWN_AT | _CORE | FROM_DOCUMENT,
    key=(*_YEAR, "method"),
    unit=_YEAR,
)
CORE_ADJUSTMENTS = Table(
    "core_adjustments",
    "One row an accepted non-recurring item of a 10-K.",
    FILING_COLUMNS | CORE_METHOD | _ITEM | _GROSS | _TAXED,
    key=(*_YEAR, "method", "position"),
    unit=_YEAR,
    written_with=CORE_EARNINGS,
)
CORE_REJECTIONS = Table(
    "core_rejections",
    "One row an item of a 10-K that a method's checks, the limits or your overrides refused.",
    FILING_COLUMNS | CORE_METHOD | _ITEM | _REJECTED,
    key=(*_YEAR, "method", "position"),
    unit=_YEAR,
    written_with=CORE_EARNINGS,
)
CORE_BY_PERIOD = Table(
    "core_by_period",
    "One row a report, span and method. The `year` rows are `core_earnings`.",
    FILING_COLUMNS
    | CORE_METHOD
    | {"span": text("`quarter`, `ttm` for the trailing twelve months, or `year`")}
    | PERIOD_END
    | KNOWN_AT
    | _CORE
    | FROM_DOCUMENT
    | {
        "completed_by": text(
            "For `ttm`, the methods that gave the earlier quarters which this one has not read"
        ),
        "reason": text("Why core earnings are null"),
    },
    key=(*_READ, "span"),
    unit=_YEAR,
    written_with=CORE_EARNINGS,
)
CORE_ITEMS = Table(
    "core_items",
    "One row an item of a 10-K or 10-Q. It is accepted if it has no `reason`.",
    FILING_COLUMNS | CORE_METHOD | _OWN_SPAN | _ITEM | _GROSS | _TAXED | _REJECTED,
    key=(*_READ, "position"),
    unit=_YEAR,
    written_with=CORE_EARNINGS,
)
CORE_FINDINGS = Table(
    "core_findings",
    "One row a document and method that has read it, with the company's own adjusted earnings.",
    FILING_COLUMNS
    | CORE_METHOD
    | _OWN_SPAN
    | PERIOD_END
    | KNOWN_AT
    | _COST
    | _PER_SHARE
    | {name: number("Likewise") for name in ("net_income", "revenue", "pretax_income", "income_tax")}
    | {
        "size": number("The larger of assets, revenue and the size of net income"),
        "adjusted_earnings": number("The company's own adjusted net income, if the document states it"),
        "adjusted_eps": number("Its own adjusted EPS"),
        "adjusted_amortization": number("The amortisation that it adds back, as it prints it"),
        "adjusted_stock_pay": number("The stock pay that it adds back"),
        "adjusted_evidence": text("The document's words for those"),
    },
    key=_READ,
    unit=_READ,
)
CORE_CANDIDATES = Table(
    "core_candidates",
    "One row an item as a method read it in a document, before the limits, the overrides and tax.",
    FILING_COLUMNS
    | CORE_METHOD
    | _ITEM
    | {
        "amount": number("Positive is a charge"),
        "stated_tax": number("Its tax, if the filing states that"),
        "untaxed": text("Why it bears no tax, if the filing says"),
    }
    | _REJECTED,
    key=(*_READ, "position"),
    unit=_READ,
    written_with=CORE_FINDINGS,
)
CORE_READINGS = Table(
    "core_readings",
    "One row a 10-K and method that a language model has answered. Its items are in `core_adjustments`.",
    FILING_COLUMNS
    | CORE_METHOD
    | _COST
    | {
        "calls": integer("The model's replies"),
        "input_tokens": integer("As the server counted them"),
        "output_tokens": integer("The same, with reasoning"),
    }
    | _PER_SHARE
    | {"reply": text("The last reply")},
    key=(*_YEAR, "method"),
    unit=_READ,
)
CORE_OVERRIDES = Table(
    "core_overrides",
    "One row a decision in your `--overrides` file.",
    CIK
    | FISCAL_YEAR
    | {
        "position": integer("Its place in the file"),
        "period_end": day("The report's, if the file gives it"),
        "action": text("`drop`, `change` or `add`"),
        "item": text("The item's category, or words of its description"),
        "amount": number("The new amount; positive is a charge"),
        "category": text("The new category"),
        "tax_rate": number("The new tax rate"),
        "note": text("Your reason"),
    },
    key=("position",),
    unit=(),
)
