"""Count each event once. For each family of items the most complete list wins, and others fill its gaps."""

from collections import defaultdict

from corecast.core_earnings.filing.candidates import DISTINCT, Candidate, Refusal, Source
from corecast.core_earnings.filing.kinds import NETTED, family
from corecast.core_earnings.filing.parts import Parts

# How much of its size a list is credited with. A less trusted one must be that much larger to win.
TRUST = {
    Source.FACE: 1.0,
    Source.OWN_TABLE: 0.97,
    Source.CASH_FLOWS: 0.8,
    Source.TAX_TABLE: 0.9,
    Source.TAG: 0.7,
    Source.SENTENCE: 0.4,
}
ROUGH = 0.25  # the trust in a rate times pre-tax income, or in an allowance's net movement over a year
_GOODWILL, _ALLOWANCE = ("goodwill_impairment",), ("valuation_allowance",)
ALIKE = 0.75  # Two amounts of one family that are this close are one event, measured in two ways.
NEARLY = 0.98  # The same for two families, where the filing may call one event by two names.


def reconcile(candidates: list[Candidate], parts: Parts) -> tuple[list[Candidate], list[Refusal]]:
    """The candidates that count, and the others with the reason."""
    kept: list[Candidate] = []
    refused: list[Refusal] = []
    for each in _in_order(candidates):
        if twin := next((pair for pair in refused if _is_twin(each, pair[0])), None):
            refused.append((each, twin[1]))
            continue
        reasons = {other: reason for other in kept if (reason := _overlap(each, other, parts))}
        if all(_displaces(each, other, parts) for other in reasons):
            refused += [(other, f'it is a part of "{each.description}"') for other in reasons]
            kept = [*(other for other in kept if other not in reasons), each]
        else:
            refused.append((each, reasons[max(reasons, key=lambda other: other.size)]))
    goodwill = [each for each, _ in refused if each.kinds == _GOODWILL]
    return [part for each in kept for part in _with_goodwill_apart(each, goodwill, parts)], refused


def _in_order(candidates: list[Candidate]) -> list[Candidate]:
    """The candidates by list and family, largest list first, allowing for the trust in its source."""
    lists = defaultdict(list)
    for each in candidates:
        lists[each.source, each.listed_in, family(each.kinds[0]), each.source >= Source.TAG and each].append(
            each
        )
    in_tables = {
        kind for each in candidates if each.source < Source.TAX_TABLE for kind in each.kinds + each.may_hold
    }

    def rank(members: list[Candidate]) -> tuple[bool, float]:
        first = members[0]
        # A sentence never displaces a table, as it may give a total of several years. Nor does a tagged gain
        # or loss, as a part of a net amount may be larger than the whole.
        is_weak = first.source == Source.SENTENCE or (first.source == Source.TAG and first.kinds[0] in NETTED)
        is_last = is_weak and first.kinds[0] in in_tables
        is_net = first.source == Source.TAX_TABLE and all(each.kinds == _ALLOWANCE for each in members)
        trust = ROUGH if first.is_inferred or is_net else TRUST[first.source]
        return is_last, -trust * sum(each.size for each in members)

    return [each for members in sorted(lists.values(), key=rank) for each in members]


def _overlap(each: Candidate, other: Candidate, parts: Parts) -> str | None:
    """Why a candidate may count something that another already does."""
    if each.source < Source.TAG and (each.source, each.listed_in) == (other.source, other.listed_in):
        return None
    name = f'"{other.description}"'
    is_kin = bool({*map(family, each.kinds)} & {*map(family, other.kinds)})
    is_vague = any(one.kinds == ("other",) and one.source == Source.SENTENCE for one in (each, other))
    is_loose = max(each.source, other.source) >= Source.TAG or {each.kinds[0], other.kinds[0]} <= {*NETTED}
    alike = (
        ALIKE if is_kin or is_vague else NEARLY if is_loose and each.size >= 5 * DISTINCT * each.step else 0
    )
    is_telling = each.size >= DISTINCT * max(each.step, other.step) or "other" in each.kinds + other.kinds
    is_equal = each.amount * other.amount > 0 and each.prints(other.size, other.step)
    if (is_equal and is_telling) or (alike and alike <= each.amount / other.amount <= 1 / alike):
        reason = f"it repeats {name}"
    elif _holds(each, other) or _holds(other, each):
        reason = (
            f"it is a part of {name}" if each.size < other.size else f"it is a total that includes {name}"
        )
    elif parts.is_within(each, other):
        reason = f"it is a part of {name}"
    elif parts.is_within(other, each):
        reason = f"it is a total that includes {name}"
    else:
        return None
    return None if parts.are_side_by_side(each, other) else reason


def _holds(one: Candidate, other: Candidate) -> bool:
    """Whether a candidate names or may hold another's kind. A note's gain holds no charge on the face."""
    is_apart = one.source >= Source.TAG and other.source == Source.FACE and one.amount * other.amount < 0
    return not {*other.kinds}.isdisjoint(one.kinds if is_apart else one.kinds + one.may_hold)


def _is_twin(each: Candidate, other: Candidate) -> bool:
    """Whether a tag or a sentence gives another candidate's very amount, in digits enough to be no chance."""
    return each.source >= Source.TAG and each.amount == other.amount and each.size >= 5 * DISTINCT * each.step


def _displaces(whole: Candidate, part: Candidate, parts: Parts) -> bool:
    """Whether a candidate is a total of which an item of another family is only a part."""
    return (
        family(part.kinds[0]) != family(whole.kinds[0])
        and part.size < whole.size
        and parts.is_within(part, whole)
    )


def _with_goodwill_apart(item: Candidate, goodwill: list[Candidate], parts: Parts) -> list[Candidate]:
    """An item, or where it includes an impairment of goodwill, which bears no tax, that and the rest."""
    if item.kinds == _GOODWILL or _GOODWILL[0] not in item.kinds + item.may_hold:
        return [item]
    within = (each for each in goodwill if each.amount <= item.amount + each.step)
    if not (part := next((each for each in within if not parts.are_side_by_side(each, item)), None)):
        return [item]
    if item.prints(part.size, part.step):
        return [item._replace(kinds=_GOODWILL)]
    kinds = tuple(kind for kind in item.kinds if kind not in _GOODWILL)
    rest = item._replace(description=f"{item.description}, less goodwill", amount=item.amount - part.amount)
    return [part, rest._replace(kinds=kinds, is_inferred=True)]
