"""The limits that every method's items pass: they fit in the statement, and are not the company's business.

The limits are loose. They refuse what cannot be true, and leave what is merely large.
"""

from collections.abc import Callable, Iterable
from math import inf
from typing import NamedTuple

from corecast.core_earnings.categories import CATEGORIES, IS_TAX, UNTAGGED
from corecast.core_earnings.findings import Adjustment, Findings, money
from corecast.core_earnings.statement import Business, Statement

WRITE_DOWNS = {"goodwill_impairment", "asset_impairment", "investment_impairment"}
BELOW_PRETAX = {"discontinued_operations", "accounting_change", "minority_interest"}
TAX = {name for name, category in CATEGORIES.items() if category.untaxed == IS_TAX}
FINANCIAL = {Business.BANK, Business.INSURER, Business.INVESTOR}
ITS_BUSINESS: dict[str | None, set[str]] = {
    Business.BANK: {"derivatives"},
    Business.INSURER: {"derivatives"},
    Business.UTILITY: {"derivatives"},
    Business.INVESTOR: {"derivatives", "investment_gains", "investment_impairment"},
}
# What a company with these accounts passes on to its customers or investors looks like an untagged item.
NOTHING_INFERRED: dict[str | None, set[str]] = {
    Business.UTILITY: {"unusual_tax", *UNTAGGED},
    **dict.fromkeys(FINANCIAL, UNTAGGED),
}
WORKING_CAPITAL = 0.25  # of a year's costs: the most that it can hide of a write-down in the cash flows
HIGHEST_TAX_RATE = 0.6


class Room(NamedTuple):
    """How much a statement can hold of some items, net of each other."""

    lowest: float  # the largest gain, as a negative amount
    highest: float
    holder: str  # the part of the statement, in words


def is_pretax(item: Adjustment) -> bool:
    return item.category not in TAX and item.category not in BELOW_PRETAX


def apply_limits(findings: Findings, statement: Statement) -> None:
    """Move each item that cannot be true to the rejections, with the reason."""
    for item in list(findings.adjustments):
        if reason := why_not(item, statement):
            findings.reject(item, reason)
    for room, holds in _rooms(statement, findings.adjustments):
        _fit(findings, room, holds)


def why_not(item: Adjustment, statement: Statement) -> str | None:
    """Why an item cannot count, whatever the others are. What is the business is a user's to decide."""
    kept_in = ITS_BUSINESS.get(statement.business, set())
    if item.basis == "inferred":
        kept_in = kept_in | NOTHING_INFERRED.get(statement.business, set())
    if item.category in kept_in and item.basis != "user":
        return f"for {statement.business}, this is part of the business"
    if item.amount * CATEGORIES[item.category].sign < 0:
        return f"an item of this kind cannot be a {'charge' if item.amount > 0 else 'gain'}"
    if statement.size and abs(item.amount) > 2 * (statement.size + abs(statement.net_income)):
        return "it dwarfs the company's assets, revenue and net income, so its unit must be wrong"
    return None


def _fit(findings: Findings, room: Room, holds: Callable[[Adjustment], bool]) -> None:
    """Reject items until those that a part of the statement `holds` fit in its room.

    Each time, that is the smallest item whose absence is enough, or else the largest.
    """
    while True:
        items = list(filter(holds, findings.adjustments))
        total = sum(item.amount for item in items)
        excess = total - min(max(total, min(room.lowest, 0)), max(room.highest, 0))
        if not excess:
            return
        suspects = sorted((item for item in items if item.amount * excess > 0), key=lambda i: abs(i.amount))
        item = next((each for each in suspects if abs(each.amount) >= abs(excess)), suspects[-1])
        kind, most = ("charges", max(room.highest, 0)) if excess > 0 else ("gains", -min(room.lowest, 0))
        findings.reject(
            item,
            f"with it the {kind} come to {money(abs(total))}, and {room.holder} hold {money(most)} at most",
        )


def _rooms(of: Statement, items: list[Adjustment]) -> Iterable[tuple[Room, Callable[[Adjustment], bool]]]:
    pretax = of.net_income + (of.income_tax or 0) if of.pretax_income is None else of.pretax_income
    profit = max(pretax, of.net_income, 0)  # which may be a gain that no item shows, beside the charges
    costs = None if of.revenue is None else of.revenue - pretax
    scale = max(of.turnover, costs or 0, abs(pretax))
    if of.non_cash is not None and of.business not in FINANCIAL:
        gains = -sum(item.amount for item in items if is_pretax(item) and item.amount < 0)
        slack = WORKING_CAPITAL * scale / of.share_of_year
        room = Room(-inf, max(of.non_cash, 0) + profit + gains + slack, "the cash flows")
        yield room, lambda item: item.category in WRITE_DOWNS
    if costs is not None:
        # A financial firm's revenue is net of its losses, and any revenue tag may be only a part.
        netted = (of.size or 0) / 10 if of.business in FINANCIAL else 0
        highest = max(costs - of.running_costs / 2, 0) + profit + netted
        yield Room(-(profit + scale + netted), highest, "the statement's revenue and costs"), is_pretax
    if (line := of.discontinued_income) is not None:
        room = Room(min(-2 * line, 0), max(-2 * line, 0), "the statement's discontinued operations")
        yield room, lambda item: item.category == "discontinued_operations"
    if of.income_tax is not None:
        before_items = pretax + sum(item.amount for item in items if is_pretax(item))
        usual = HIGHEST_TAX_RATE * (abs(pretax) + abs(before_items))
        room = Room(min(of.income_tax, 0) - usual, max(of.income_tax, 0) + usual, "the tax and its base")
        yield room, lambda item: item.category in TAX
