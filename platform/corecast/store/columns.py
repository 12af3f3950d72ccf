"""Columns that several tables share. Money is in US dollars."""

from functools import partial

import polars as pl

from corecast.store.schema import Column

text, number, day, flag = (partial(Column, kind) for kind in (pl.String, pl.Float64, pl.Date, pl.Boolean))
integer = partial(Column, pl.Int32)

CIK = {"cik": Column(pl.Int64, "The SEC's number for the company")}
ACCESSION = {"accession": text("The SEC's number for the filing")}
FISCAL_YEAR = {"fiscal_year": integer("Year t holds period ends from June t to May t+1")}
FILING_COLUMNS = CIK | ACCESSION | FISCAL_YEAR
FORM = {"form": text("The SEC's form type, such as 10-K")}
FILED = {"filed": day("The day the filing became public")}
PERIOD_END = {"period_end": day("The last day of the period that the filing reports on")}
URL = {"url": text("Where EDGAR serves the filing")}
KNOWN_AT = {"known_at": day("The filing date of the latest input")}
FILER_YEAR = {"filer_year": integer("The filer's own label for its fiscal year")}
SOURCE = {"source": text("`companyfacts`, or `document` for facts read from the filing itself")}
FROM_DOCUMENT = {
    "from_document": text(
        "The columns that only a document made known, or `all`. They train, rank and score nothing"
    )
}
PATH = {"path": text("The local file; relative to the home if it is a download")}
METHOD = {"method": text("How it was made")}
MODEL = {"model": text("`corecast` is the recommended model; the others are baselines")}
TARGET = {"target": text("What is forecast")}
FORECAST = (
    FILING_COLUMNS
    | KNOWN_AT
    | PERIOD_END
    | {"target_period_end": day("The month end of the year that is forecast")}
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
