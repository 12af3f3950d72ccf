"""From a method's findings to core earnings: the limits, the minority's share, the tax and the sum."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from corecast.core_earnings.findings import Findings
from corecast.core_earnings.limits import apply_limits
from corecast.core_earnings.methods import UNCHECKED
from corecast.core_earnings.statement import Statement
from corecast.core_earnings.tax import after_tax, minority_share, tax_on

ITEM_COLUMNS = (
    *("cik", "accession", "fiscal_year", "span", "method", "position", "category", "description", "evidence"),
    *("basis", "gross_amount", "amount", "tax_effect", "tax_rate", "tax_reason", "printed", "reason"),
)


@dataclass(frozen=True)
class Bridge:
    """One method's steps from a report's net income to its core earnings."""

    statement: Statement
    method: str
    findings: Findings

    @cached_property
    def adjustment(self) -> float:
        """Core earnings less net income."""
        return after_tax(self.findings.adjustments, self.statement)

    def items(self) -> Iterator[tuple[Any, ...]]:
        """The accepted items and then the rejected ones, as rows of `ITEM_COLUMNS`."""
        of = self.statement
        report = of.cik, of.accession, of.fiscal_year, of.span, self.method
        for place, item in enumerate(self.findings.adjustments, 1):
            about = place, item.category, item.description, item.evidence, item.basis
            yield *report, *about, item.amount, item.one_off, *tax_on(item, of), None, None
        for place, lost in enumerate(self.findings.rejections, len(self.findings.adjustments) + 1):
            about = place, lost.category, lost.description, lost.evidence, lost.basis
            yield *report, *about, lost.amount, None, None, None, None, lost.printed, lost.reason


def bridge(statement: Statement, method: str, findings: Findings) -> Bridge:
    """The bridge of the items that pass the limits."""
    if findings.adjustments:
        apply_limits(findings, statement)
    if not method.startswith(UNCHECKED):
        findings.adjustments += minority_share(findings.adjustments, statement)
    return Bridge(statement, method, findings)
