"""The tax on a non-recurring item, and the minority's share of it. Every method uses this.

The effective rate is never applied to an item: the very items in question distort it.
"""

from collections.abc import Sequence
from typing import NamedTuple

from corecast.core_earnings.categories import CATEGORIES
from corecast.core_earnings.findings import Adjustment
from corecast.core_earnings.statement import Statement

LARGE_MINORITY = 0.2  # Below this, nothing suggests that an item arose where the minority has its stake.


class Tax(NamedTuple):
    effect: float
    rate: float
    reason: str


def tax_on(item: Adjustment, statement: Statement) -> Tax:
    """The tax on the part of an item that comes out of earnings, by the first rule that applies."""
    if item.stated_tax is not None and item.one_off:
        whose = "as you set it" if item.basis == "user" else "as the filing states"
        return Tax(item.stated_tax, item.stated_tax / item.one_off, whose)
    if reason := CATEGORIES[item.category].untaxed or item.untaxed or statement.untaxed:
        return Tax(0, 0, reason)
    return Tax(round(item.one_off * statement.tax_rate), statement.tax_rate, "the federal statutory rate")


def after_tax(items: Sequence[Adjustment], statement: Statement) -> float:
    """What the items add to net income."""
    return sum(item.one_off - tax_on(item, statement).effect for item in items)


def minority_share(items: Sequence[Adjustment], statement: Statement) -> list[Adjustment]:
    """The item that takes a large minority's part back out of the others, in proportion to its profit."""
    minority = statement.minority_income or 0
    profit = minority + statement.net_income
    is_stated = any(item.category == "minority_interest" for item in items)
    if is_stated or not profit or not LARGE_MINORITY <= (share := minority / profit) < 1:
        return []
    total = after_tax([item for item in items if item.category != "discontinued_operations"], statement)
    words = CATEGORIES["minority_interest"].description
    evidence = f"{share:.0%} of consolidated profit"
    amount = round(-share * total)
    return [Adjustment("minority_interest", words, amount, evidence, basis="inferred")] if amount else []
