"""A document method's findings as rows of `core_findings` and `core_candidates`, and back."""

from collections.abc import Iterator, Mapping
from datetime import date
from typing import Any

import polars as pl

from corecast.base.periods import WEEK, days
from corecast.core_earnings.findings import Adjustment, Findings, Rejection, Reported
from corecast.core_earnings.tables import CORE_CANDIDATES, CORE_FINDINGS
from corecast.store.schema import Table

Row = Mapping[str, Any]
KEY = list(CORE_FINDINGS.key)
TABLES = (CORE_FINDINGS, CORE_CANDIDATES)
_TAGGED = [name for name in Reported._fields if name != "size"]
STATEMENT_COLUMNS = ["cik", "fiscal_year", "span", "period_end", "total_assets", *_TAGGED]


def tagged_figures(statements: pl.DataFrame, cik: int, year: int, span: str, end: date | None) -> Reported:
    """What XBRL gives for a report's own period. With no `end`, that is the fiscal year."""
    is_near = days("period_end", pl.lit(end)).abs() <= WEEK.days if end else pl.lit(span == "year")
    size = pl.max_horizontal("total_assets", "revenue", pl.col("net_income").abs())
    found = statements.filter(is_near, cik=cik, fiscal_year=year, span=span).select(*_TAGGED, size=size)
    return Reported(**found.row(0, named=True)) if found.height else Reported()


def rows_of(report: Row, findings: Findings) -> dict[Table, list[Row]]:
    """The rows of one report's findings. `report` has the columns that name and date it."""
    adjusted = findings.adjusted._asdict() if findings.adjusted else {}
    head = {**report, **findings.reported._asdict(), **{f"adjusted_{k}": v for k, v in adjusted.items()}}
    items = [*map(Adjustment._asdict, findings.adjustments), *map(Rejection._asdict, findings.rejections)]
    return {
        CORE_FINDINGS: [head],
        CORE_CANDIDATES: [{**report, **item, "position": place} for place, item in enumerate(items, 1)],
    }


def findings_of(reports: pl.DataFrame, candidates: pl.DataFrame) -> Iterator[tuple[Row, Findings]]:
    """Each row of `core_findings`, with its findings."""
    items = candidates.sort("position").rows_by_key(KEY, named=True)
    for report in reports.sort(KEY).iter_rows(named=True):
        findings = Findings(Reported(*(report[name] for name in Reported._fields)))
        for item in items.get(tuple(report[name] for name in KEY), []):
            if item["reason"]:
                findings.rejections.append(Rejection(*(item[name] for name in Rejection._fields)))
            else:
                fields = {name: item[name] for name in Adjustment._fields if name in item}
                findings.adjustments.append(Adjustment(**fields))
        yield report, findings
