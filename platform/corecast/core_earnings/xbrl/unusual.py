"""Infer the items that lie in lines with no standard tag, by comparing those with the two years before.

Each function takes the accounts of the report's own period, and then those of the earlier ones.
"""

from collections.abc import Callable, Container, Iterator, Sequence
from math import inf

from corecast.core_earnings.categories import CATEGORIES
from corecast.core_earnings.findings import Adjustment, common_part
from corecast.core_earnings.xbrl.accounts import Accounts
from corecast.core_earnings.xbrl.costs import (
    USUALLY_ABOVE,
    USUALLY_BELOW,
    Shown,
    above_operating,
    below_operating,
    charges_of,
    less_items,
)

MATERIAL = {"operating": 0.2, "non_operating": 0.1}  # of a year's net income
EVIDENCE = {
    "operating": "Operating costs other than those of revenue, selling and research",
    "non_operating": "What lies between operating and pre-tax income, other than interest",
}


def inferred(category: str, amount: float, what: str) -> Adjustment:
    evidence = f"{what}, beyond earlier years and the tagged items"
    return Adjustment(category, CATEGORIES[category].description, round(amount), evidence, basis="inferred")


def untagged(periods: Sequence[Accounts], shown: Shown, yearly_income: float) -> Iterator[Adjustment]:
    """The unusual amounts above and below operating income that no tagged item explains.

    A cost that only moved from one line to another is no item, so total costs must have moved too.
    """
    for category, amount in {
        "operating": _operating(periods),
        "non_operating": _non_operating(periods),
    }.items():
        tagged = [item.amount for item in periods[0].pretax_items]
        against = sum(each for each in tagged if each * amount < 0)
        # A new line of operating costs may come with as much revenue, so every comparison must show it.
        is_most = (amount > 0) != (category == "operating" and shown.costs < inf)
        amount = common_part(amount, (shown.most if is_most else shown.least) - against)
        if abs(amount) > MATERIAL[category] * abs(yearly_income):
            yield inferred(category, amount, EVIDENCE[category])


def _operating(periods: Sequence[Accounts]) -> float:
    """These lines hold running costs too, so only what lies outside the earlier years' range is unusual."""
    revenue, *before = (each.lines.get("revenue", 0) for each in periods)
    growth = max([1, *(revenue / each for each in before if each > 0)])

    def beyond_range(now: float, *earlier: float) -> float:
        return now - min(max(now, growth * min(*earlier, 0)), growth * max(*earlier, 0))

    amount = _net_of_items(periods, above_operating, beyond_range, USUALLY_ABOVE)
    # A purchase brings lasting amortisation.
    return amount and common_part(amount, amount - _rise(periods, "depreciation"))


def _non_operating(periods: Sequence[Accounts]) -> float:
    """Of these lines, what last year had too is usual."""

    def beyond_steady(now: float, *earlier: float) -> float:
        return now - common_part(now, earlier[0])

    amount = _net_of_items(periods, below_operating, beyond_steady, USUALLY_BELOW)
    # Interest income and associates' income may lie here too, and are no items.
    for line in ("interest_income", "equity_method_income") if amount else ():
        earned = [each.lines.get(line, 0) for each in periods]
        amount = common_part(amount, amount + beyond_steady(*earned), amount + _rise(periods, line))
    return amount


def _net_of_items(
    periods: Sequence[Accounts],
    charges: Callable[[dict[str, float]], float],
    unusual: Callable[..., float],
    likely_there: Container[str],
) -> float:
    """The `unusual` part of some lines' `charges` that no tagged item explains.

    A tag does not say which line its item is in. So the amount must show with the items left in, with the
    likely ones out, with all out, and with just those out that would explain it.
    """
    left_in = charges_of(periods, charges)
    if len(left_in) < 2 or not (whole := unusual(*left_in)):
        return 0
    readings = [unusual(*less_items(left_in, periods, out)) for out in (likely_there, CATEGORIES)]
    explained = sum(item.amount for item in periods[0].pretax_items if 0 < item.amount / whole <= 2)
    return common_part(whole - explained, whole, *readings)


def _rise(periods: Sequence[Accounts], line: str) -> float:
    return periods[0].lines.get(line, 0) - periods[1].lines.get(line, 0)
