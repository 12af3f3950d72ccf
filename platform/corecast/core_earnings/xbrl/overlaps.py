"""Count each tagged item once. A tag does not say whether its amount lies inside another tag's."""

from collections.abc import Sequence
from itertools import combinations

from corecast.core_earnings.categories import CATEGORIES, MARKS
from corecast.core_earnings.findings import Adjustment, Findings, money
from corecast.core_earnings.limits import WRITE_DOWNS, is_pretax
from corecast.core_earnings.xbrl.costs import NEARLY_ALL, Shown

SALES = {"business_sale", "asset_sale", "investment_gains"}
DISPOSALS = {"goodwill_impairment", "asset_impairment", "inventory_write_down", "business_sale", "asset_sale"}
# Filers use the concepts of a family for one another, and for totals of them.
FAMILIES = [
    {
        *WRITE_DOWNS,
        "inventory_write_down",
        "acquired_research",
        "restructuring",
        "business_sale",
        "asset_sale",
    },
    {*SALES, "bargain_purchase", "investment_impairment"},
    {"derivatives", "warrants", "investment_gains"},
    {"reorganization", "debt_extinguishment"},
]
# Words in the concept of a total, and the parts that it holds by definition
TOTALS = {
    "AndAssetImpairmentCharges": WRITE_DOWNS,
    "AndImpairmentProvisions": WRITE_DOWNS,
    ":AssetImpairmentCharges": {"goodwill_impairment", "investment_impairment"},
    "OtherNonrecurring": set(CATEGORIES),
    "GoodwillAndIntangible": {"goodwill_impairment"},
}


def without_discontinued(findings: Findings, beyond_continuing: Sequence[float] = ()) -> None:
    """Reject the sales and write-downs that discontinued operations hold, which come out whole.

    The cash flow statement tags them whether or not they are discontinued. `beyond_continuing` is net
    income less income from continuing operations, by each way that the report gives it.
    """
    whole = next((i for i in findings.adjustments if i.category == "discontinued_operations"), None)
    if whole and any(abs(each) < abs(whole.amount) / 20 for each in beyond_continuing):
        findings.reject(whole, "income from continuing operations is all of net income")
    elif whole:
        for item in list(findings.adjustments):
            share = item.amount / whole.amount
            is_sale = item.evidence == "- us-gaap:GainLossOnSaleOfBusiness"
            if (is_sale and abs(share) < 3) or (item.category in DISPOSALS and 0.5 <= share <= 2):
                findings.reject(
                    item, "it is taken to be inside discontinued operations, which come out whole"
                )


def count_once(findings: Findings, shown: Shown) -> None:
    """Take each part out of the total that holds it.

    An item is a part of a larger one of its family if the total's concept says so, if it holds
    another part, or if the statement's costs do not show both.
    """
    for first, second in combinations(list(findings.adjustments), 2):
        if first in findings.adjustments and second in findings.adjustments and _is_repeat(first, second):
            if first.amount * second.amount < 0 < second.amount * (shown.least + shown.most):
                first, second = second, first
            findings.reject(second, f"it is the same amount as “{first.description}”")
    by_size = sorted(filter(is_pretax, findings.adjustments), key=lambda item: -abs(item.amount))
    left = {item: item for item in by_size}  # what remains of each as its parts leave it
    for place, part in enumerate(by_size):
        total = sum(item.amount for item in left.values())
        kin = [
            whole for whole in by_size[:place] if whole.amount / part.amount >= 1 and _are_kin(part, whole)
        ]
        # A total holds the part even where its other parts fill it. Then one of those holds it in turn.
        is_part = any(
            _is_named_total(whole, part) or _holds_write_downs(whole, left[whole], part) for whole in kin
        )
        for whole in (each for each in kin if left[each].amount / part.amount >= 1):
            is_mark = {part.category, whole.category} & MARKS  # which seldom shares a tag with other items
            is_all = part.amount / left[whole].amount >= NEARLY_ALL
            if is_part or (is_all if is_mark else shown.lacks(part.amount, left[whole].amount, total)):
                left[whole] = _less(left[whole], part)
                break
    findings.adjustments = [rest for item in findings.adjustments if (rest := left.get(item, item)).amount]


def _is_repeat(first: Adjustment, second: Adjustment) -> bool:
    """Whether one figure is under two categories. Among the sales, one of the two may have the wrong sign."""
    are_sales = {first.category, second.category} <= SALES
    return first.amount == second.amount or (are_sales and abs(first.amount / second.amount + 1) < 0.02)


def _are_kin(part: Adjustment, whole: Adjustment) -> bool:
    if whole.category == "goodwill_impairment":
        return part.category == "asset_impairment"
    pair = {part.category, whole.category}
    return "other" in pair or any(pair <= family for family in FAMILIES)


def _is_named_total(whole: Adjustment, part: Adjustment) -> bool:
    return any(words in whole.evidence and part.category in parts for words, parts in TOTALS.items())


def _holds_write_downs(whole: Adjustment, rest: Adjustment, part: Adjustment) -> bool:
    """Whether restructuring has shown itself a total of special charges, and this is a write-down too."""
    is_write_down = part.category in WRITE_DOWNS or part.category == "inventory_write_down"
    return whole.category == "restructuring" and rest != whole and is_write_down


def _less(whole: Adjustment, part: Adjustment) -> Adjustment:
    evidence = (
        f"{whole.evidence}: {money(whole.amount)}, less the {money(part.amount)} of “{part.description}”"
    )
    return whole._replace(amount=whole.amount - part.amount, evidence=evidence)
