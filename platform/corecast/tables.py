"""Every table of the warehouse, declared once. Money is in US dollars."""

from functools import partial

import polars as pl

from corecast.schema import Column, Table
from corecast.xbrl.lines import LINES

text, number, day, flag = (partial(Column, kind) for kind in (pl.String, pl.Float64, pl.Date, pl.Boolean))
integer = partial(Column, pl.Int32)

CIK = {"cik": Column(pl.Int64, "The SEC's number for the company")}
ACCESSION = {"accession": text("The SEC's number for the filing")}
FISCAL_YEAR = {"fiscal_year": integer("Year t holds period ends from June t to May t+1")}
FILING = CIK | ACCESSION | FISCAL_YEAR
FORM = {"form": text("The SEC's form type, such as 10-K")}
FILED = {"filed": day("The day the filing became public")}
PERIOD_END = {"period_end": day("The last day of the period that the filing reports on")}
URL = {"url": text("Where EDGAR serves the filing")}
KNOWN_AT = {"known_at": day("The filing date of the latest input")}
FILER_YEAR = {"filer_year": integer("The filer's own label for its fiscal year")}
SOURCE = {"source": text("`companyfacts`, or `document` for facts read from the filing itself")}
PATH = {"path": text("The local file; relative to the home if it is a download")}
METHOD = {"method": text("How it was made")}
MODEL = {"model": text("`corecast` is the recommended model; the others are baselines")}
TARGET = {"target": text("What is forecast")}
FORECAST = (
    FILING | KNOWN_AT | PERIOD_END | {"target_period_end": day("The month end of the year that is forecast")}
)
FACT = {
    "concept": text("The tag, such as `us-gaap:Assets`"),
    "unit": text("Such as `USD`, `shares` or `USD/shares`"),
    "period_start": day("The first day that the fact covers; null for a balance"),
    "period_end": day("The last day that the fact covers"),
    "dimensions": text("Sorted `axis=member` pairs, joined by `;`; null for the whole company"),
    "value": number("Scaled and signed; null for nil"),
}
FACT_KEY = ("cik", "accession", "concept", "unit", "period_start", "period_end", "dimensions")
SCORED = FISCAL_YEAR | {"n": integer("Company-years scored")}
ERRORS = {
    "mae": number("Mean absolute error over assets (for EPS, assets per share), each capped at 1"),
    "median_error": number("The median of the same errors"),
}

COMPANIES = Table(
    "companies",
    "One row a company. Name, ticker and industry are today's, and feed no model.",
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
XBRL_FACTS = Table(
    "xbrl_facts",
    "One row a numeric fact of a 10-K or 10-Q. A restatement is a new row under a later filing.",
    FILING | FORM | FILED | {"report_end": PERIOD_END["period_end"]} | FILER_YEAR | SOURCE | FACT,
    key=FACT_KEY,
    unit=("cik", "fiscal_year"),
    optional_key=DOCUMENT_FACTS.optional_key,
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
CORE_ADJUSTMENTS = Table(
    "core_adjustments",
    "One row a non-recurring item.",
    FILING
    | METHOD
    | {
        "category": text("The kind of item"),
        "description": text("The item in words"),
        "amount": number("Before tax; positive is added back"),
        "tax_effect": number("The tax on the amount: core earnings add `amount - tax_effect`"),
        "evidence": text("The concepts that gave the amount"),
    },
    key=("cik", "fiscal_year", "method", "category", "description"),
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
DIRECTION_PREDICTIONS = Table(
    "direction_predictions",
    "One row a company, year, target and model: the chance that next year's EPS rises.",
    FORECAST
    | {"target": text("`eps_up`, or `eps_up_vs_drift`: by more than its mean change of the last four years")}
    | MODEL
    | {"probability": number("From 0 to 1")},
    key=("cik", "fiscal_year", "target", "model"),
    unit=("fiscal_year", "model"),
)
EARNINGS_FORECASTS = Table(
    "earnings_forecasts",
    "One row a company, year and model: next year's earnings.",
    FORECAST
    | MODEL
    | {"net_income": number("Next year's"), "eps": number("Next year's, diluted, in this year's shares")},
    key=("cik", "fiscal_year", "model"),
    unit=("fiscal_year", "model"),
)
POOLED_FORECASTS = Table(
    "pooled_forecasts",
    "One row a company, year, target and method: the models pooled, with intervals for the outcome.",
    FORECAST
    | {
        "target": text("`net_income` or `eps`"),
        "method": text("`corecast` is recommended; `mean` is the baseline"),
    }
    | {"estimate": number("The pooled forecast")}
    | {
        f"{end}{level}": number(f"The {side} end of the {level}% interval")
        for level in (80, 95)
        for end, side in (("lo", "lower"), ("hi", "upper"))
    },
    key=("cik", "fiscal_year", "target", "method"),
    unit=("fiscal_year", "method"),
)
EVAL_CORE_EARNINGS = Table(
    "eval_core_earnings",
    "How close each measure of a year's earnings is to next year's net income.",
    SCORED | {"method": text("A core earnings method, or `net_income` as reported")} | ERRORS,
    key=("fiscal_year", "method"),
    unit=(),
)
EVAL_DIRECTION = Table(
    "eval_direction",
    "How well each model told rises from falls, out of sample.",
    SCORED
    | TARGET
    | MODEL
    | {
        "share_up": number("The share of outcomes that were rises"),
        "auc": number("The chance that a rise scores above a fall; null without both"),
        "brier": number("Mean squared error of the probability"),
    },
    key=("fiscal_year", "target", "model"),
    unit=(),
)
EVAL_LEVELS = Table(
    "eval_levels",
    "How far each model's earnings forecasts missed, out of sample.",
    SCORED | TARGET | MODEL | ERRORS,
    key=("fiscal_year", "target", "model"),
    unit=(),
)
EVAL_POOLING = Table(
    "eval_pooling",
    "How far the pooled forecasts missed, and how often their intervals held the outcome.",
    SCORED
    | TARGET
    | METHOD
    | ERRORS
    | {
        f"coverage{level}": number(f"The share of outcomes inside the {level}% interval")
        for level in (80, 95)
    }
    | {
        f"width{level}": number(f"The median width of the {level}% interval, over assets")
        for level in (80, 95)
    },
    key=("fiscal_year", "target", "method"),
    unit=(),
)

SUBJECT = {"asset": text("The asset that did the work")} | FILING | METHOD | {"model": text("The model")}
PROBLEMS = Table(
    "problems",
    "Everything skipped, refused or repaired. A column is null where it does not apply.",
    SUBJECT | {"reason": text("What happened")},
    key=(),
    unit=(),
)
LEDGER = Table(
    "ledger",
    "One row a finished unit of work. A unit is redone when its fingerprint changes.",
    SUBJECT | {"fingerprint": text("A digest of the unit's inputs and of the code")},
    key=(),
    unit=(),
)

TABLES = {table.name: table for table in list(globals().values()) if isinstance(table, Table)}
