"""Non-recurring items, earnings without them, and how well those predict."""

from corecast.schema import Table
from corecast.tables.columns import FILING, FISCAL_YEAR, KNOWN_AT, PERIOD_END, integer, number, text

_UNIT = ("cik", "fiscal_year", "method")
_METHOD = {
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
    FILING
    | _METHOD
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
    FILING
    | _METHOD
    | PERIOD_END
    | KNOWN_AT
    | {
        "net_income": number("As reported"),
        "core_earnings": number("Net income plus the adjustments after tax"),
        "core_eps": number("Reported diluted EPS plus the adjustments after tax, per share"),
    },
    key=_UNIT,
    unit=_UNIT,
)
CORE_READINGS = Table(
    "core_readings",
    "One row a 10-K and method that a language model has answered. The same write adds that method's rows "
    "to `core_earnings`, `core_adjustments` and `core_rejections`.",
    FILING
    | _METHOD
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
    "One row an item that a model gave and the `grounded` checks refused. Written with `core_readings`.",
    FILING
    | _METHOD
    | _ITEM
    | {
        "printed": text("The amount as the model gave it"),
        "evidence": text("Its quote, which may not be in the filing"),
        "reason": text("Why it does not count"),
    },
    key=(*_UNIT, "position"),
    unit=_UNIT,
)
EVAL_CORE_EARNINGS = Table(
    "eval_core_earnings",
    "One row a test of a measure of earnings: how it persists, and how it predicts net income.",
    {
        "sample": text("The measures that all rows of the sample have beside net income, joined by `+`"),
        "sector": text("`all`, `industrial`, `financial` or `utility`, by today's SIC code"),
        "scale": text("`assets`, capped at 1, or `per_share`, uncapped as in the paper"),
        "fiscal_year": FISCAL_YEAR["fiscal_year"]._replace(description="Null for all years together"),
        "method": text("A core earnings method, `net_income` or `operating_income`"),
        "test": text("Such as `mae`, `persistence` or `r2_1`; see Core earnings in the manual"),
        "n": integer("Company-years tested"),
        "companies": integer("Companies tested"),
        "estimate": number("The test's result"),
        "standard_error": number("Clustered by company; null where there is none"),
    },
    key=("sample", "sector", "scale", "fiscal_year", "method", "test"),
    unit=(),
    optional_key=("fiscal_year",),
)
EVAL_CORE_LABELS = Table(
    "eval_core_labels",
    "One row a method: its items against those of `--labels`. Written with `eval_core_earnings`.",
    _METHOD
    | {
        "filings": integer("Labelled filings that the method has assessed"),
        "labelled": integer("Their labelled items"),
        "found": integer("The method's items in them"),
        "matched": integer("Pairs of the two with one sign, within 2% of each other"),
        "precision": number("`matched` over `found`"),
        "recall": number("`matched` over `labelled`"),
        "dollar_recall": number("The matched share of a filing's labelled dollars, averaged over filings"),
        "sum_error": number(
            "The median gap between a filing's two sums of amounts, over the size of net income"
        ),
    },
    key=("method",),
    unit=(),
)
