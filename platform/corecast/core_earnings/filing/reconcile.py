"""Count each event once: for each family of items, the most complete list wins, and the others fill
its gaps.
"""

from collections import defaultdict
from collections.abc import Iterable

from corecast.core_earnings.filing.candidates import Candidate, Source
from corecast.core_earnings.filing.kinds import family
from corecast.core_earnings.filing.parts import Parts

# How much of its size a list is credited with. A less trusted one must be that much larger to win.
TRUST = {
    Source.FACE: 1.0,
    Source.OWN_TABLE: 0.97,
    Source.CASH_FLOWS: 0.9,
    Source.TAX_TABLE: 0.9,
    Source.TAG: 0.7,
    Source.SENTENCE: 0.4,
}
DISTINCT = 20  # steps of rounding. Smaller amounts are often equal by chance.


def reconcile(
    candidates: Iterable[Candidate], parts: Parts
) -> tuple[list[Candidate], list[tuple[Candidate, str]]]:
    """The candidates that count, and the others with the reason."""
    lists = defaultdict(list)
    for each in candidates:
        is_alone = each.source >= Source.TAG
        lists[each.source, each.listed_in, family(each.kinds[0]), each if is_alone else None].append(each)
    kept: list[Candidate] = []
    refused = []
    in_tables = {
        kind for key, members in lists.items() if key[0] < Source.TAX_TABLE for kind in members[0].kinds
    }

    def rank(members: list[Candidate]) -> tuple[bool, float]:
        """A sentence never displaces a table, as it may give a total of several years."""
        source = members[0].source
        is_last = source == Source.SENTENCE and members[0].kinds[0] in in_tables
        return is_last, -TRUST[source] * sum(each.size for each in members)

    for members in sorted(lists.values(), key=rank):
        for each in members:
            rivals = [other for other in kept if not _are_listed_together(each, other)]
            if reason := next(filter(None, (_overlap(each, other, parts) for other in rivals)), None):
                refused.append((each, reason))
            else:
                kept.append(each)
    return kept, refused


def _are_listed_together(one: Candidate, other: Candidate) -> bool:
    return one.source < Source.TAG and (one.source, one.listed_in) == (other.source, other.listed_in)


def _overlap(each: Candidate, other: Candidate, parts: Parts) -> str | None:
    """Why a candidate may count something that another already does."""
    name = f'"{other.description}"'
    shared = {*each.kinds, *each.may_hold} & {*other.kinds, *other.may_hold}
    is_kin = bool({*map(family, each.kinds)} & {*map(family, other.kinds)})
    is_telling = (
        each.size >= DISTINCT * max(each.step, other.step) or is_kin or "other" in each.kinds + other.kinds
    )
    if each.amount * other.amount > 0 and each.prints(other.size, other.step) and is_telling:
        return f"it repeats {name}"
    if shared:
        return f"it is a part of {name}" if each.size < other.size else f"it is a total that includes {name}"
    if parts.is_within(each, other):
        return f"it is a part of {name}"
    if parts.is_within(other, each):
        return f"it is a total that includes {name}"
    return None
