"""Tagged amounts that are not this period's items: old ones, and those that their lines contradict."""

from collections.abc import Iterator, Sequence

from corecast.core_earnings.findings import Adjustment
from corecast.core_earnings.limits import WRITE_DOWNS
from corecast.core_earnings.statement import Statement
from corecast.core_earnings.xbrl.accounts import Accounts
from corecast.core_earnings.xbrl.costs import (
    ALWAYS_BELOW,
    USUALLY_BELOW,
    Shown,
    below_operating,
    charges_of,
    less_items,
)


def is_old(
    last_year: Accounts, quarters: Sequence[Accounts], comparative: Accounts, item: Adjustment, shown: Shown
) -> bool:
    """Whether the last 10-K or a recent 10-Q had this very event.

    A round or small amount can recur by chance. So a match must be too exact for that, too large for two
    quarters in a row, or missing from the report's own `comparative` or from the period's costs.
    """
    filed = [each for accounts in (last_year, *quarters) for each in accounts.items.values()]
    old = [*filed, *comparative.items.values()]
    under_any_concept = [
        each._replace(evidence=item.evidence) for each in filed if each.amount == item.amount
    ]
    if item in (*old, *under_any_concept) and _digits(item.amount) > 2:
        return True
    if quarters and shown.is_large(item.amount) and item in quarters[-1].items.values():
        return True
    if item in last_year.items.values() and item not in comparative.items.values():
        return True
    digits = max(_digits(item.amount), 2)  # The repeat may be rounded.
    return shown.misses(item.amount) and any(
        float(f"{each.amount:.{digits}g}") == item.amount for each in old
    )


def _digits(amount: float) -> int:
    """How many significant digits an amount has."""
    return len(f"{abs(amount):.0f}".rstrip("0"))


def contradicted(periods: Sequence[Accounts], statement: Statement) -> Iterator[tuple[Adjustment, str]]:
    """The largest non-operating item, and why, if the lines that must hold it do not show it."""
    below = [item for item in periods[0].pretax_items if item.category in USUALLY_BELOW]
    item = max(below, key=lambda each: abs(each.amount), default=None)
    if item and item.category != "derivatives":
        # Some filers count such an item as interest, and others put some of the other items elsewhere.
        readings = [
            less_items(charges_of(periods, lines), periods, out)
            for lines in (below_operating, lambda lines: lines["operating_income"] - lines["pretax_income"])
            for out in (USUALLY_BELOW, {item.category})
        ]
        noise = 0.02 * statement.turnover + periods[0].lines.get("interest_expense", 0) / 2
        # An item that may lie above operating income is refused only for its sign.
        share = 1 / 3 if item.category in ALWAYS_BELOW else 1.7
        if all(len(rest) > 1 and _is_missing(item, rest[1] - rest[0], share, noise) for rest in readings):
            yield item, "the lines below operating income show far less, or the other sign"
    elif item and statement.non_cash is not None:
        others = sum(each.amount for each in periods[0].pretax_items if each.category in WRITE_DOWNS)
        noise = 0.1 * statement.turnover * (1 if statement.span == "year" else 2)
        if _is_missing(item, item.amount + others - statement.non_cash, 2 / 3, noise):
            yield item, "the cash flows show that it was mostly settled, so it hedged this period's business"


def _is_missing(item: Adjustment, shortfall: float, share: float, noise: float) -> bool:
    return shortfall / item.amount > share and min(abs(shortfall), abs(item.amount)) > noise
