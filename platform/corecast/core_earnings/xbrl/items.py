"""The `xbrl` method: the non-recurring items that a report's standard tags reveal.

A 10-K is set beside the two earlier years that it shows, and a 10-Q beside a quarter of the last 10-K's
two years. So no report sees its future.
"""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import partial
from itertools import groupby
from typing import NamedTuple

from corecast.base.keys import Filed
from corecast.core_earnings.categories import MARKS
from corecast.core_earnings.findings import Adjustment, Findings, Reported, common_part, money
from corecast.core_earnings.limits import BELOW_PRETAX, FINANCIAL, apply_limits, why_not
from corecast.core_earnings.statement import Statement
from corecast.core_earnings.xbrl.accounts import Accounts, Periods, own_quarter
from corecast.core_earnings.xbrl.costs import Shown
from corecast.core_earnings.xbrl.doubts import contradicted, is_old
from corecast.core_earnings.xbrl.overlaps import count_once, without_discontinued
from corecast.core_earnings.xbrl.unusual import untagged
from corecast.core_earnings.xbrl.unusual_tax import unusual_tax

# Revaluations and sales of businesses are no running cost, however many years in a row they come.
NEVER_RECURRING = {*BELOW_PRETAX, *MARKS, "goodwill_impairment", "business_sale", "bargain_purchase"}


class _Year(NamedTuple):
    """What later reports take from a 10-K."""

    tagged: Accounts
    usual_quarters: list[Accounts]  # a quarter of its own year and of the one before


def find_items(
    statements: Iterable[Statement], tagged: Mapping[Filed, Periods]
) -> Iterator[tuple[Statement, Findings]]:
    """Each report's findings. The `statements` are by company, in the order in which they were filed."""
    for _, reports in groupby(statements, lambda each: each.cik):
        years: dict[Statement, _Year] = {}
        quarters: dict[Statement, Periods] = {}
        for statement in reports:
            periods = tagged.get((statement.cik, statement.accession), {})
            ended = [each for each in years if each.fiscal_year < statement.fiscal_year]
            last_year = (
                years[max(ended, key=lambda each: each.fiscal_year)] if ended else _Year(Accounts(), [])
            )
            if statement.span == "year":
                own, before = periods.get(0, Accounts()), [periods[n] for n in (1, 2) if n in periods]
                earlier = [_counted_once(each, statement) for each in before]
                was_tagged = partial(is_old, last_year.tagged, [], periods.get(1, Accounts()))
                findings, now = _findings(statement, own, earlier, was_tagged)
                years[statement] = _Year(own, [each.times(0.25) for each in (now, *earlier[:1])])
            else:
                so_far = [quarters[each] for each in quarters if statement.follows(each)]
                own = own_quarter(periods, so_far[-1] if so_far else None)
                recent = [each[0] for each in list(quarters.values())[-3:] if 0 in each]
                was_tagged = partial(is_old, last_year.tagged, recent, Accounts())
                findings, _ = _findings(statement, own, last_year.usual_quarters, was_tagged)
                quarters[statement] = periods
            yield statement, findings


def _findings(
    statement: Statement,
    tagged: Accounts,
    earlier: Sequence[Accounts],
    was_tagged: Callable[[Adjustment, Shown], bool],
) -> tuple[Findings, Accounts]:
    """A period's findings, and its accounts with just the tagged items that count."""
    findings = Findings(Reported(), list(tagged.items.values()))
    shown = Shown() if statement.business in FINANCIAL else Shown.by(tagged, earlier)
    if findings.adjustments:
        for item, reason in contradicted([tagged, *earlier], statement):
            findings.reject(item, why_not(item, statement) or reason)
        for item in list(findings.adjustments):
            if was_tagged(item, shown):
                findings.reject(item, "the same amount was tagged for an earlier period")
        without_discontinued(findings, list(_beyond_continuing(statement, tagged)))
        count_once(findings, shown)
        apply_limits(findings, statement)
    now = tagged.with_items(findings.adjustments)
    others = _inferred(statement, tagged, now, earlier, shown) if _adds_up(statement, tagged) else []
    _keep_running_costs(findings, earlier)
    findings.adjustments += others
    return findings, now


def _inferred(
    statement: Statement, tagged: Accounts, now: Accounts, earlier: Sequence[Accounts], shown: Shown
) -> list[Adjustment]:
    # A quarter's item must be large for a year, or the 10-K would not find it again.
    usual_income = earlier[0].lines.get("net_income", 0) * 4 if earlier and statement.span != "year" else 0
    # Hedges that are part of the business still explain their line.
    hedges = [item for item in tagged.pretax_items if item.category == "derivatives"]
    explained = now.with_items([*hedges, *now.items.values()])
    items = list(untagged([explained, *earlier], shown, max(abs(usual_income), abs(statement.net_income))))
    counted = [*now.items.values(), *(item for item in items if not why_not(item, statement))]
    return [*items, *unusual_tax([now.with_items(counted), *earlier], statement)]


def _adds_up(statement: Statement, tagged: Accounts) -> bool:
    """Whether pre-tax income less tax comes near net income. Nothing is inferred from lines that do not."""
    pretax, tax = tagged.lines.get("pretax_income", 0), tagged.lines.get("income_tax", 0)
    profit = statement.net_income + (statement.minority_income or 0) - (statement.discontinued_income or 0)
    associates = tagged.lines.get("equity_method_income", 0)
    miss = min(abs(pretax - tax + each - profit) for each in (0, associates))
    return miss <= 0.2 * max(abs(pretax), abs(tax))


def _beyond_continuing(statement: Statement, tagged: Accounts) -> Iterator[float]:
    if "continuing_income" in tagged.lines:
        yield statement.net_income - tagged.lines["continuing_income"]
    if statement.pretax_income is not None and statement.income_tax and not statement.discontinued_income:
        profit = statement.net_income + (statement.minority_income or 0)
        yield profit - (statement.pretax_income - statement.income_tax)


def _counted_once(accounts: Accounts, statement: Statement) -> Accounts:
    """An earlier year's accounts, without the items that cannot count or that plainly count twice."""
    findings = Findings(Reported(), [i for i in accounts.items.values() if not why_not(i, statement)])
    without_discontinued(findings)
    count_once(findings, Shown())
    return accounts.with_items(findings.adjustments)


def _keep_running_costs(findings: Findings, earlier: Sequence[Accounts]) -> None:
    """Of an item that was booked in both earlier years too, the least of the three is a running cost."""
    for item in list(findings.adjustments):
        before = [each.items[item.category].amount for each in earlier if item.category in each.items]
        if len(before) == 2 and item.category not in NEVER_RECURRING:
            usual = round(common_part(item.amount, *before))
            if usual == round(item.amount):
                findings.reject(item, "as much was booked in both earlier years, so it is a running cost")
            elif usual:
                evidence = f"{item.evidence}, less the {money(abs(usual))} that is a running cost"
                place = findings.adjustments.index(item)
                findings.adjustments[place] = item._replace(running_cost=usual, evidence=evidence)
