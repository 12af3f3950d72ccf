"""Core earnings of each quarter, trailing twelve months and year.

A method reads a 10-Q's quarter or a 10-K's year. The fourth quarter is the year less the three before it,
and the trailing twelve months are the last four quarters.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from datetime import date
from statistics import median
from typing import NamedTuple

import polars as pl

from corecast.core_earnings.bridge import Bridge
from corecast.core_earnings.categories import MARKS
from corecast.core_earnings.findings import common_part
from corecast.core_earnings.methods import USER, best, stand_ins
from corecast.core_earnings.statement import Statement
from corecast.core_earnings.tables import CORE_BY_PERIOD
from corecast.core_earnings.tax import after_tax

NO_EARLIER_QUARTER = "an earlier quarter that it needs has no core earnings by this method"
NOT_BORNE_OUT = "the 10-K lacks items of the year's 10-Qs, so the year less those quarters is not this one"
NOT_SHOWN = "the 10-K's items do not show in this quarter's earnings, so they seem to be an earlier quarter's"
REVERSIBLE = {*MARKS, "discontinued_operations"}
MATERIAL = 0.05  # of the year's net income
TAKEN_BACK = 0.1  # of the fourth quarter's net income, or of the year's average quarter if that is larger


class Gap(NamedTuple):
    """Core earnings less net income, for one span and method."""

    amount: float | None
    bridge: Bridge  # of the report that ends the span
    completed_by: str | None = None
    reason: str | None = None  # why the amount is not shown


Gaps = dict[str, Gap]  # by method


def by_period(statements: Iterable[Statement], bridges: Iterable[Bridge]) -> pl.DataFrame:
    """The rows of `core_by_period`. The `statements` are of every span."""
    own: dict[tuple[int, date | None], Gaps] = defaultdict(dict)
    rows = []
    for each in bridges:
        gap = own[each.statement.cik, each.statement.period_end][each.method] = Gap(each.adjustment, each)
        rows.append(_row(each.statement, each.method, gap))
    spans: dict[tuple[int, date | None], dict[str, Statement]] = defaultdict(dict)
    for statement in sorted(statements, key=lambda each: (each.cik, each.period_end or date.max)):
        spans[statement.cik, statement.period_end][statement.span] = statement

    chain: list[Statement] = []  # the quarters that follow each other, up to this one
    quarters: list[Gaps] = []  # the three before it
    for report, of_span in spans.items():
        quarter, gaps = of_span.get("quarter"), own.get(report, {})
        if not (quarter and chain and chain[-1].cik == quarter.cik and quarter.follows(chain[-1])):
            chain, quarters = [], []
        chain += [quarter] if quarter else []
        if "year" in of_span:
            derived = {"quarter": dict(_fourth_quarter(gaps, quarters, chain)), "ttm": gaps}
        else:
            derived = {"ttm": dict(_trailing(gaps, quarters))}
        rows += [
            _row(of_span[span], method, gap)
            for span, by_method in derived.items()
            if span in of_span
            for method, gap in by_method.items()
        ]
        quarters = [*quarters[-2:], derived.get("quarter", gaps)]
    return pl.DataFrame(rows, CORE_BY_PERIOD.schema, orient="row")


def _fourth_quarter(
    years: Gaps, earlier: Sequence[Gaps], chain: Sequence[Statement]
) -> Iterator[tuple[str, Gap]]:
    """The year less three quarters of the same method: what another had missed would land in the fourth.

    Where that cannot be the fourth quarter's, the trailing years that follow take what of it can.
    """
    for method, year in years.items():
        own = {method, best(set(years) - {USER})} if method == USER else {method}
        parts = list(_parts(year, earlier, stand_ins(USER) if method == USER else [method]))
        if len(parts) < 3:
            yield method, Gap(None, year.bridge, reason=NO_EARLIER_QUARTER)
            continue
        amount = (year.amount or 0) - sum(part.amount or 0 for part in parts)
        lacking = _not_borne_out(year.bridge, [part.bridge for part in parts])
        borne_out = common_part(amount, amount + sum(lacking))
        material = MATERIAL * abs(year.bridge.statement.net_income)
        if abs(amount - borne_out) > material:
            yield method, Gap(borne_out, year.bridge, reason=NOT_BORNE_OUT)
        elif method != USER and abs(amount) > 4 * material and _is_absent(amount, chain, parts):
            yield method, Gap(0, year.bridge, reason=NOT_SHOWN)
        elif _takes_back(amount, lacking, chain[-1], year.bridge.statement):
            yield method, Gap(amount, year.bridge, reason=NOT_BORNE_OUT)
        else:
            is_own = all(part.bridge.method in own for part in parts)
            yield method, Gap(amount, year.bridge, reason=None if is_own else NO_EARLIER_QUARTER)


def _takes_back(amount: float, lacking: Sequence[float], fourth: Statement, year: Statement) -> bool:
    """Whether much of a fourth quarter's amount only undoes earlier charges, or earlier gains.

    The two are not netted: a lost gain does not make a lost charge any less of an error.
    """
    size = max(abs(fourth.net_income), abs(year.net_income) / 4)
    return any(abs(common_part(amount, -each)) > TAKEN_BACK * size for each in lacking)


def _is_absent(amount: float, chain: Sequence[Statement], earlier: Sequence[Gap]) -> bool:
    """Whether the fourth quarter's net income shows little of a large amount, beside each usual level.

    Those are the median of the year's quarters and, for a seasonal business, the quarter a year before.
    """
    fourth = chain[-1]
    cores = [part.bridge.statement.net_income + (part.amount or 0) for part in earlier]
    usual = [median([fourth.net_income, *cores])]
    usual += [each.net_income for each in chain[-5:-4] if each.is_known_by(fourth)]
    is_large = abs(amount) > 0.05 * fourth.turnover
    return is_large and all((each - fourth.net_income) / amount < 1 / 4 for each in usual)


def _not_borne_out(year: Bridge, quarters: Sequence[Bridge]) -> list[float]:
    """How much of the quarters' charges the year lacks, and how much of their gains, after tax.

    Only a revaluation that the year has too can have been undone.
    """
    free = REVERSIBLE & {item.category for item in year.findings.adjustments}

    def total(of: Bridge, sign: int) -> float:
        items = [i for i in of.findings.adjustments if i.category not in free and i.amount * sign > 0]
        return sign * after_tax(items, of.statement)

    return [sign * max(sum(total(q, sign) for q in quarters) - total(year, sign), 0) for sign in (1, -1)]


def _trailing(quarters: Gaps, earlier: Sequence[Gaps]) -> Iterator[tuple[str, Gap]]:
    """The sum of four quarters. One that a method has not read is by the next best."""
    for method, quarter in _with_user(quarters, earlier).items():
        parts = [quarter, *_parts(quarter, earlier, stand_ins(method))]
        others = ", ".join(sorted({part.bridge.method for part in parts} - {method})) or None
        if len(parts) == 4:
            yield method, Gap(sum(part.amount or 0 for part in parts), quarter.bridge, others)
        else:
            yield method, Gap(None, quarter.bridge, reason=NO_EARLIER_QUARTER)


def _with_user(gaps: Gaps, earlier: Sequence[Gaps]) -> Gaps:
    """A report's gaps. An override of an earlier quarter brings a `user` row here too."""
    method = best(gaps) if any(USER in each for each in earlier) else None
    return gaps | {USER: gaps[method]} if method else gaps


def _parts(last: Gap, quarters: Sequence[Gaps], methods: Sequence[str]) -> Iterator[Gap]:
    """Each quarter's gap, by the first of the methods that had an amount when the `last` report was filed."""
    for gaps in quarters:
        for gap in filter(None, map(gaps.get, methods)):
            if gap.amount is not None and gap.bridge.statement.is_known_by(last.bridge.statement):
                yield gap
                break


def _row(of: Statement, method: str, gap: Gap) -> tuple[object, ...]:
    """A row of `core_by_period`.

    Core EPS starts from reported EPS, which already allows for preferred stock and share classes.
    """
    core = eps = None
    if gap.amount is not None and not gap.reason:
        core = of.net_income + gap.amount
        if of.eps_diluted is not None and (of.diluted_shares or not gap.amount):
            eps = of.eps_diluted + gap.amount / (of.diluted_shares or 1)
    read = gap.bridge.statement
    known_at = read.known_at and max(read.known_at, of.known_at or read.known_at)
    report = of.cik, read.accession, of.fiscal_year, method, of.span, of.period_end, known_at
    return *report, of.net_income, core, eps, None, of.from_document, gap.completed_by, gap.reason
