"""Find the items that count the same dollars twice."""

import re
from collections.abc import Iterator, Sequence
from itertools import combinations
from math import comb
from typing import NamedTuple

from corecast.core_earnings.grounded.quotes import Cited

SAME_PASSAGE = 12  # lines
MAX_CHANCE_MATCH = 0.1  # the highest odds that some set of scattered parts meets a total by accident
MOST_TRIES = 500
_TOTAL = re.compile(r"total|aggregate|combined|and other|consist|compris", re.I)


class Checked(NamedTuple):
    """An item whose quote and amount are in the filing."""

    number: int  # its place in the reply
    category: str
    description: str
    sign: int
    cited: Cited
    after_tax: Cited | None  # the same item's amount after tax, where the filing gives that too


def overlaps(items: Sequence[Checked]) -> dict[int, str]:
    """Why each double-counted item is dropped, by its number.

    The first mention stays, and parts beat their total.
    """
    reasons: dict[int, str] = {}
    for first, second in combinations(items, 2):
        if first.number not in reasons and second.number not in reasons:
            if _is_same(first, second):
                reasons[second.number] = f"counted twice: it is also “{first.description}”"
            elif _is_same(second, first):
                reasons[first.number] = f"counted twice: it is also “{second.description}”"
    # With a gain among them, any of three amounts is the sum of the other two. The one so called goes first.
    for total in sorted(items, key=lambda item: (not _is_called_total(item), -item.cited.size)):
        others = [item for item in items if item.number not in reasons and item is not total]
        if total.number not in reasons and (parts := next(_parts(total, others), None)):
            reasons[total.number] = "a subtotal of " + " and ".join(f"“{part.description}”" for part in parts)
    return reasons


def _is_same(kept: Checked, other: Checked) -> bool:
    """Whether two items are one.

    Two small round amounts can agree by chance, so those must share a category or a place.
    """
    a, b = kept.cited, other.cited
    if (a.line, a.figure) == (b.line, b.figure):
        return True
    is_precise = (
        min(len(each.figure.digits.replace(".", "").replace(",", "").strip("0")) for each in (a, b)) >= 3
    )
    agrees = any(each and _adds_up([(1, each)], b) for each in (a, kept.after_tax))
    return kept.sign == other.sign and agrees and (is_precise or kept.category == other.category)


def _is_called_total(item: Checked) -> bool:
    return bool(_TOTAL.search(f"{item.description} {item.cited.words}"))


def _parts(total: Checked, others: Sequence[Checked]) -> Iterator[Sequence[Checked]]:
    for parts in _candidates(total, others):
        if _adds_up([(each.sign * total.sign, each.cited) for each in parts], total.cited):
            yield parts


def _candidates(total: Checked, others: Sequence[Checked]) -> Iterator[Sequence[Checked]]:
    """The sets of items that might be a total's parts.

    Among a dozen amounts some add up by chance. So parts must stand together, or be too few to.
    """
    same_category = [each for each in others if each.category == total.category]
    for group in (same_category, others) if _is_called_total(total) else (same_category,):
        in_order = sorted(group, key=lambda each: (each.cited.line, each.cited.figure.start))
        for first, last in combinations(range(len(group)), 2):
            if in_order[last].cited.line - in_order[first].cited.line <= SAME_PASSAGE:
                yield in_order[first : last + 1]
        for count in range(2, len(group) + 1):
            tries = comb(len(group), count)
            if tries > MOST_TRIES or tries * 2 * total.cited.rounding > MAX_CHANCE_MATCH * total.cited.size:
                break
            yield from combinations(group, count)


def _adds_up(parts: Sequence[tuple[int, Cited]], total: Cited) -> bool:
    """Whether the signed parts sum to the total.

    Amounts printed alike must agree exactly. Others may differ by the rounding of the coarser ones.
    """
    roundings = [total.rounding, *(part.rounding for _, part in parts)]
    slack = sum(each for each in roundings if each > min(roundings))
    miss = abs(sum(sign * part.size for sign, part in parts) - total.size)
    return miss <= min(slack + 0.005, min(part.size for _, part in parts) / 10)
