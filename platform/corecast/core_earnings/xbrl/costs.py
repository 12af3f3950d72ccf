"""What a statement's costs show beside earlier periods', whatever is tagged as an item."""

from collections.abc import Callable, Container, Sequence
from math import inf
from typing import NamedTuple

from corecast.core_earnings.categories import CATEGORIES
from corecast.core_earnings.xbrl.accounts import Accounts

# The items that lie below operating income
ALWAYS_BELOW = {"debt_extinguishment", "warrants"}
USUALLY_BELOW = {
    *ALWAYS_BELOW,
    *("investment_impairment", "business_sale", "bargain_purchase", "investment_gains", "derivatives"),
    "reorganization",
}
USUALLY_ABOVE = CATEGORIES.keys() - USUALLY_BELOW
OPTIONAL = {"research", "operating_income", "interest_expense"}
LARGE = 0.04  # of costs
NEARLY_ALL = 0.9


class Shown(NamedTuple):
    """The net charges that a period's costs show, as a range. By default nothing is known."""

    least: float = -inf
    most: float = inf
    costs: float = inf

    @classmethod
    def by(cls, now: Accounts, earlier: Sequence[Accounts]) -> "Shown":
        """The period's costs less each earlier one's usual costs, as they were and grown with revenue."""
        revenue, usual = now.lines.get("revenue", 0), []
        for each in earlier:
            if "pretax_income" in each.lines and ("revenue" in each.lines) == ("revenue" in now.lines):
                before = each.lines.get("revenue", 0)
                costs = before - each.lines["pretax_income"] - sum(item.amount for item in each.pretax_items)
                usual += [costs, costs * revenue / before] if before > 0 else [costs]
        if not usual or "pretax_income" not in now.lines:
            return cls()
        costs = revenue - now.lines["pretax_income"]
        return cls(costs - max(usual), costs - min(usual), abs(costs))

    def is_large(self, amount: float) -> bool:
        return abs(amount) > LARGE * self.costs

    def misses(self, amount: float) -> bool:
        """Whether an amount is large beside the costs, and no comparison shows half of it."""
        return self.is_large(amount) and (self.most if amount > 0 else self.least) / amount < 0.5

    def lacks(self, part: float, whole: float, total: float) -> bool:
        """Whether the items' `total` seems to hold this `part` twice, once inside the `whole`.

        A part that is large beside the costs must show in them by every comparison. The costs say less of
        a small one, so that is also taken to be inside a whole of nearly its own size.
        """
        if self.is_large(part):
            return (total - (self.least if part > 0 else self.most)) / part > 0.5
        return (
            part / whole >= NEARLY_ALL or 0.5 < (total - (self.most if part > 0 else self.least)) / part < 4
        )


def charges_of(periods: Sequence[Accounts], charges: Callable[[dict[str, float]], float]) -> list[float]:
    """Each period's charges, up to the first period that is tagged otherwise."""
    found, optional = [], periods[0].lines.keys() & OPTIONAL
    for each in periods:
        if each.lines.keys() & OPTIONAL != optional:
            break
        try:
            found.append(charges(each.lines))
        except KeyError:
            break
    return found


def less_items(charges: Sequence[float], periods: Sequence[Accounts], out: Container[str]) -> list[float]:
    """Each period's charges less its pre-tax items of these categories."""
    return [
        amount - sum([item.amount for item in each.pretax_items if item.category in out])
        for amount, each in zip(charges, periods, strict=False)
    ]


def above_operating(lines: dict[str, float]) -> float:
    """The operating costs other than those of revenue, selling and research."""
    gross = lines["gross_profit"] if "gross_profit" in lines else lines["revenue"] - lines["cost_of_revenue"]
    income = lines["operating_income"] if "operating_income" in lines else _before_interest(lines)
    return gross - lines["selling_and_admin"] - lines.get("research", 0) - income


def below_operating(lines: dict[str, float]) -> float:
    """The net charges between operating and pre-tax income, other than interest."""
    return lines["operating_income"] - _before_interest(lines)


def _before_interest(lines: dict[str, float]) -> float:
    return lines["pretax_income"] + lines.get("interest_expense", 0)
