"""What a document says of itself, and the fiscal year that it belongs to."""

from collections.abc import Iterable
from datetime import date, timedelta
from pathlib import Path
from typing import Any

import polars as pl

from corecast import filings
from corecast.base.errors import CorecastError
from corecast.base.forms import ORIGINAL_10K
from corecast.base.periods import FIRST_YEAR, WEEK, fiscal_year_of
from corecast.filings.forms import form_of
from corecast.filings.registrants import main_cik
from corecast.sources.companyfacts import in_reports
from corecast.sources.edgar import Report
from corecast.store.codes import Code

# Of `documents`, with a `problem` if it has one: a code and a reason. With no `form`, it is a problem alone.
Row = dict[str, Any]

# How long after its period a filing comes, for one whose period EDGAR does not list
ANNUAL_DELAY, INTERIM_DELAY = timedelta(days=90), timedelta(days=40)
YEAR = timedelta(days=365.25)


def describe(path: Path) -> Row:
    """The document's identity and `main_cik`, with the `fiscal_year` of a 10-Q whose facts tell it."""
    try:
        identity = filings.identify(path)
        row = vars(identity) | {"main_cik": identity.cik, "fiscal_year": None}
        if is_interim(identity.form) or identity.co_registrants:
            facts = filings.read_facts(path)
            row["main_cik"] = main_cik(facts)
            if is_interim(identity.form) and identity.period_end:
                row["fiscal_year"] = _year_by_facts(facts, identity.period_end)
    except CorecastError as error:
        return {"problem": (Code.UNREADABLE_DOCUMENT, str(error))}
    return row


def is_interim(form: str | None) -> bool:
    return form_of(form).is_interim


def year_of(report: Report, others: Iterable[Report]) -> int:
    """The fiscal year of a report, from its dates and those of the company's other reports.

    A 10-Q's year ends on an anniversary of the last 10-K's before it or, with none, in December.
    """
    if not is_interim(report.form):
        return max(fiscal_year_of(report.period_end or report.filed - ANNUAL_DELAY), FIRST_YEAR)
    end = report.period_end or report.filed - INTERIM_DELAY
    year_ends = (
        each.period_end
        for each in others
        if each.form in ORIGINAL_10K
        and each.period_end
        and each.period_end < end
        and each.filed <= report.filed
    )
    last = max(year_ends, default=date((end - WEEK).year - 1, 12, 31))
    return max(fiscal_year_of(last + YEAR * ((end - last - WEEK) // YEAR + 1)), FIRST_YEAR)


def _year_by_facts(facts: pl.DataFrame, period_end: date) -> int | None:
    """A 10-Q's fiscal year, by the rule that dates it in companyfacts."""
    flows = facts.drop_nulls(["unit", "period_start"]).filter(period_end=period_end)
    report = flows.with_columns(cik=0, accession=pl.lit(""), form=pl.lit("10-Q"), filed=period_end)
    return in_reports(report)["fiscal_year"].first()  # type: ignore[return-value]
