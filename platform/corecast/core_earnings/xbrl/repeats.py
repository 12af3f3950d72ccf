"""Tell an old amount that a report tags again from a new one of like size."""

from collections.abc import Iterable

from corecast.core_earnings.findings import Adjustment
from corecast.core_earnings.xbrl.accounts import Accounts
from corecast.core_earnings.xbrl.overlaps import Shown


def is_old(
    last_year: Accounts, quarters: Iterable[Accounts], comparative: Accounts, item: Adjustment, shown: Shown
) -> bool:
    """Whether the last 10-K or a recent 10-Q had this very event.

    A round or small amount can recur by chance. So a match must be too exact for that, or be missing from
    the report's own `comparative` or from the period's costs.
    """
    old = [each for accounts in (last_year, comparative, *quarters) for each in accounts.items.values()]
    if item in old and _digits(item.amount) > 2:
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
