"""Infer the unusual part of the tax that remains once the items and their tax are out.

A reconciliation's tags only name the cause, and cap it. They cannot give the amount: a loss-maker tags a
large effect of a new rate and an equal change in its allowance, and books no tax at all.
"""

from collections.abc import Iterator, Sequence
from statistics import median

from corecast.base.tax_rates import TAX_ACT_SIGNED
from corecast.core_earnings.categories import CATEGORIES
from corecast.core_earnings.findings import Adjustment, common_part
from corecast.core_earnings.statement import BOOKS_NO_TAX, IS_REIT, Statement
from corecast.core_earnings.xbrl.accounts import Accounts
from corecast.core_earnings.xbrl.unusual import inferred

MARGIN = 0.05  # how far a year's tax rate may drift from its usual range
STEADY = 0.03  # between two years' rates
HIGHEST_USUAL_RATE = 0.45


def unusual_tax(periods: Sequence[Accounts], statement: Statement) -> Iterator[Adjustment]:
    """The unusual tax by cause. `periods` are the report's own and the earlier ones."""
    now, *earlier = periods
    earlier = list(filter(_has_tax, earlier))
    if statement.untaxed in (BOOKS_NO_TAX, IS_REIT) or not (earlier and _has_tax(now)):
        return
    income, booked = _without_items(now, statement)
    before = [(*_without_items(each, statement), now.tax_rate - each.tax_rate) for each in earlier]
    usual = [max(min(max(tax / base, 0), HIGHEST_USUAL_RATE) + cut, 0) for base, tax, cut in before if base]
    # A company with a steady rate of its own is held to it, once it pays more than the statutory one.
    is_steady = len(usual) == 2 and abs(usual[0] - usual[1]) < STEADY and 0 < usual[0] < HIGHEST_USUAL_RATE
    if not (is_steady and income > 0 and booked / income > now.tax_rate + STEADY):
        usual.append(now.tax_rate)
    excess, margin = booked - median(usual) * income, MARGIN * abs(income) / statement.share_of_year

    def tagged(name: str) -> float:
        return now.lines.get(name, now.lines.get(f"{name}_share", 0) * now.lines["pretax_income"])

    # Nearly every filer remeasured its deferred taxes for the 2017 act, most under its own tag.
    start, end = statement.period_start, statement.period_end
    has_act = start and end and start <= TAX_ACT_SIGNED <= end
    law = excess if has_act and abs(excess) > margin else common_part(tagged("tax_law"), excess)
    bounds = [(min(usual) if income > 0 else 0) * income, max(usual) * income]  # A loss may earn no credit.
    beyond = booked - law - min(max(booked - law, min(bounds)), max(bounds))
    beyond = beyond if abs(beyond) > margin else 0
    allowance = common_part(tagged("valuation_allowance"), beyond)
    # Credits that exceed the tax on a profit every year are part of the business.
    are_yearly_credits = beyond < 0 and sum(base > 0 > tax for base, tax, _ in before) == 2
    rest = 0 if are_yearly_credits else beyond - allowance
    for category, amount in {"tax_law": law, "valuation_allowance": allowance, "unusual_tax": rest}.items():
        if round(amount):
            yield inferred(category, amount, "The tax expense")


def _has_tax(accounts: Accounts) -> bool:
    return "pretax_income" in accounts.lines and "income_tax" in accounts.lines


def _without_items(accounts: Accounts, statement: Statement) -> tuple[float, float]:
    """Pre-tax income and its tax, had there been no items."""
    items, rate = accounts.pretax_items, 0 if statement.untaxed else accounts.tax_rate
    taxed = sum(item.amount for item in items if not CATEGORIES[item.category].untaxed)
    lines = accounts.lines
    return lines["pretax_income"] + sum(item.amount for item in items), lines["income_tax"] + rate * taxed
