"""Make each dollar count once: drop repeats and subtotals, and take its parts out of a total."""

import re
from collections.abc import Iterator, Sequence
from itertools import combinations
from math import comb

from corecast.core_earnings.categories import CATEGORIES
from corecast.core_earnings.grounded.items import Checked
from corecast.core_earnings.grounded.quotes import TAGGED, Cited
from corecast.core_earnings.printed.amounts import figures
from corecast.core_earnings.printed.layout import Layout, is_cell

SAME_PASSAGE = 12  # lines
MAX_CHANCE_MATCH = 0.1  # the highest odds that some set of scattered parts meets a total by accident
MOST_TRIES = 500
_TOTAL = re.compile("total|aggregate|combined|consist|compris|^$", re.I)
_COMMON = {"charg", "costs", "expen", "relat", "other", "milli", "billi", "recor", "recog", "durin", "total"}


def count_once(items: Sequence[Checked], layout: Layout) -> tuple[list[Checked], dict[int, str]]:
    """The items that count, and why each other one is dropped, by its number.

    The first mention stays, and parts beat their total, of which only the rest counts.
    """
    totals = _totals(items)
    reasons: dict[int, str] = {}
    for first, second in combinations(items, 2):
        is_stated = totals.get(first.number) is second or totals.get(second.number) is first
        for kept, other in ((first, second), (second, first)):
            if not (is_stated or reasons.keys() & {kept.number, other.number}) and _is_same(
                kept, other, layout
            ):
                reasons[other.number] = f"counted twice: it is also “{kept.item.description}”"
    items = [each for each in items if each.number not in reasons]
    totals = _totals(items)
    counted = {each.number: each for each in items}
    for total in items:
        if parts := [each for each in items if totals.get(each.number) is total]:
            counted |= {each.number: _inheriting(counted[each.number], total) for each in parts}
            counted[total.number] = rest = _rest(counted[total.number], parts)
            if abs(rest.amount) <= total.cited.rounding:
                reasons[total.number] = _subtotal(parts)
    # With a gain among them, any of three amounts is the sum of the other two. The one so called goes first.
    whole = [each for each in items if each not in totals.values()]
    for total in sorted(whole, key=lambda each: (not _is_called_total(each), -each.cited.size)):
        others = [each for each in whole if each.number not in reasons and each is not total]
        if found := next((each for each in _candidates(total, others, layout) if _sums(each, total)), None):
            reasons[total.number] = _subtotal(found)
    return [each for number, each in counted.items() if number not in reasons], reasons


def _totals(items: Sequence[Checked]) -> dict[int, Checked]:
    """The item that each is said to be part of, by the part's number. A circle of such claims is broken."""
    named = {each.item.description.strip().casefold(): each for each in reversed(items)}
    totals: dict[int, Checked] = {}
    for part in items:
        total = above = named.get((part.item.part_of or "").strip().casefold())
        while above and above is not part:
            above = totals.get(above.number)
        if total and not above:
            totals[part.number] = total
    return totals


def _rest(total: Checked, parts: Sequence[Checked]) -> Checked:
    """What is left of a total without its parts."""
    amount = round(total.amount - sum(part.amount for part in parts), 2)
    category = "other" if CATEGORIES[total.category].sign * amount < 0 else total.category
    item = total.item.model_copy(update={"description": f"{total.item.description}, less its listed parts"})
    return total._replace(item=item, category=category, amount=amount, basis="inferred")


def _inheriting(part: Checked, total: Checked) -> Checked:
    """A part that is after tax if its total is, and shares in whatever tax is stated for that."""
    if not total.bears_tax:
        return part._replace(is_after_tax=True, bears_tax=False)
    if not (total.item.tax_effect or total.item.after_tax_amount):
        return part
    stated = {"tax_effect": total.item.tax_effect, "after_tax_amount": total.item.after_tax_amount}
    return part._replace(item=part.item.model_copy(update=stated))


def _subtotal(parts: Sequence[Checked]) -> str:
    return "a subtotal of " + " and ".join(f"“{part.item.description}”" for part in parts)


def _is_same(kept: Checked, other: Checked, layout: Layout) -> bool:
    """Whether two items are one.

    Two amounts can agree by chance, so they must share a category, or have three digits and share a word.
    """
    a, b = kept.cited, other.cited
    if a.place == b.place:
        return True
    agrees = any(each and _adds_up([(1, each)], b) for each in (a, kept.after_tax))
    if not agrees or kept.amount * other.amount < 0 or _has_twin(a, layout) or _has_twin(b, layout):
        return False
    is_precise = min(a.figure.precision, b.figure.precision) >= 3
    is_alike = kept.category == other.category
    is_named_alike = bool(_stems(kept) & _stems(other))
    return (is_alike and kept.category != "other") or ((is_alike or is_precise) and is_named_alike)


def _stems(each: Checked) -> set[str]:
    return set(re.findall(r"\b[a-z]{5}", f"{each.item.description} {each.cited.words}".lower())) - _COMMON


def _has_twin(cited: Cited, layout: Layout) -> bool:
    """Whether a cell's column has its amount in a row of another name too, so that there are two such."""
    if not is_cell(cited.text, cited.figure):
        return False
    column, (label, *_) = cited.text.count("|", 0, cited.figure.start), cited.text.split("|")
    rows = (layout.lines[index].split("|") for index in layout.table(cited.line))
    twins = [row for row in rows if len(row) > column and row[column].strip(" $()") == cited.figure.digits]
    return any(row[0] != label and not re.search(r"^\W*$|total|\bnet\b", row[0], re.I) for row in twins)


def _is_called_total(each: Checked) -> bool:
    return bool(_TOTAL.search(f"{each.item.description} {each.cited.words}"))


def _words(cited: Cited) -> str:
    """A cell's label, or the words on either side of an amount in a sentence."""
    before, after = cited.around
    return f"{before[-50:]}{after[:50]}".strip()


def _candidates(total: Checked, others: Sequence[Checked], layout: Layout) -> Iterator[Sequence[Checked]]:
    """The sets of items that might be a total's parts.

    Among a dozen amounts some add up by chance. So parts of other categories must stand together with the
    total's amount printed beside them, and those of its own must stand together or be too few to add up so.
    """
    alike = [each for each in others if each.category == total.category]
    yield from _runs(alike)
    for count in range(2, len(alike) + 1):
        tries = comb(len(alike), count)
        if tries > MOST_TRIES or tries * 2 * total.cited.rounding > MAX_CHANCE_MATCH * total.cited.size:
            break
        yield from combinations(alike, count)
    yield from (run for run in _runs(others) if _sums(run, total) and _is_beside(total.cited, run, layout))


def _runs(items: Sequence[Checked]) -> Iterator[Sequence[Checked]]:
    """The sets of items that follow one another in one passage."""
    in_order = sorted(items, key=lambda each: each.cited.place[1:])
    for first, last in combinations(range(len(in_order)), 2):
        if in_order[last].cited.line - in_order[first].cited.line <= SAME_PASSAGE:
            yield in_order[first : last + 1]


def _is_beside(total: Cited, parts: Sequence[Checked], layout: Layout) -> bool:
    """Whether a total's amount, called a total, heads or closes its parts within two lines."""
    first, last = parts[0].cited, parts[-1].cited
    if first.line == TAGGED:
        return False
    for index in range(max(first.line - 2, 0), min(last.line + 3, len(layout.lines))):
        for figure in figures(line := layout.lines[index]):
            printed = Cited(index, figure, layout.scale(index, figure), "", line)
            is_between = first.place[1:] <= printed.place[1:] <= last.place[1:]
            if not is_between and _adds_up([(1, printed)], total) and _TOTAL.search(_words(printed)):
                return True
    return False


def _sums(parts: Sequence[Checked], total: Checked) -> bool:
    return _adds_up(
        [(1 if each.amount * total.amount > 0 else -1, each.cited) for each in parts], total.cited
    )


def _adds_up(parts: Sequence[tuple[int, Cited]], total: Cited) -> bool:
    """Whether the signed parts sum to the total.

    Amounts printed alike must agree exactly. Others may differ by the rounding of the coarser ones.
    """
    roundings = [total.rounding, *(part.rounding for _, part in parts)]
    slack = sum(each for each in roundings if each > min(roundings))
    miss = abs(sum(sign * part.size for sign, part in parts) - total.size)
    return miss <= min(slack + 0.005, min(part.size for _, part in parts) / 10)
