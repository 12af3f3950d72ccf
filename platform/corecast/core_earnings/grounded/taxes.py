"""What a filing states of the tax on a reply's items."""

import re
from collections import defaultdict
from collections.abc import Sequence

from corecast.core_earnings.categories import CATEGORIES
from corecast.core_earnings.grounded.items import Checked
from corecast.core_earnings.grounded.quotes import Cited, Quotes, Rejected
from corecast.core_earnings.statement import FULL_ALLOWANCE

HIGHEST_RATE = 0.6  # of a stated tax effect. Beyond it the model has quoted something else.
NO_TAX = {
    r"\b(?:(?:taxed|qualif\w+|operat\w+|organized|treated|status) as|is|are) an? (?:[\w,-]+ ){0,5}"
    r"(?:REIT\b|real estate investment trust)": "the company is a REIT",
    r"^(?=.*valuation allowance).*\b(?:full|fully|all|entire|100%)(?!\w)": FULL_ALLOWANCE,
}
# An allowance that is gone, or that covers only state or foreign taxes, leaves items taxed.
_STILL_TAXED = re.compile(
    r"\b(?:released|reversed|no longer|not (?:qualif|record|maintain))"
    r"|^(?=.*allowance)(?!.*(?:federal|U\.S\.|United States|domestic)).*\b(?:state|foreign|capital loss)\b",
    re.I,
)


def stated_taxes(items: Sequence[Checked], quotes: Quotes, notes: list[str]) -> dict[int, float]:
    """The tax that the filing states for each item, by its number.

    Items that cite one figure share it in proportion, but for those that bear no tax.
    """
    groups: dict[tuple[bool, Cited], list[Checked]] = defaultdict(list)
    for each in (each for each in items if each.bears_tax):
        for is_net, claim in ((True, each.item.after_tax_amount), (False, each.item.tax_effect)):
            try:
                # A model may repeat the item's own figure as its amount after tax.
                if claim and (cited := quotes.cite(claim)).place != each.cited.place:
                    groups[is_net, cited._replace(words="")].append(each)
            except Rejected as error:
                notes.append(f"the stated tax of “{each.item.description}” is not used: {error}")
    taxes: dict[int, float] = {}
    for (is_net, cited), group in sorted(groups.items(), key=lambda pair: pair[0][0]):  # Net amounts win.
        whole = sum(each.amount for each in group)
        tax = abs(whole) - cited.size if is_net else cited.size
        taxed = [each for each in group if not (each.item.is_untaxed or CATEGORIES[each.category].untaxed)]
        base = sum(each.amount for each in taxed or group)
        if base * whole > 0 and 0 <= tax <= HIGHEST_RATE * abs(base):
            taxes |= {each.number: round(each.amount * tax / abs(base), 2) for each in taxed or group}
        else:
            name = group[0].item.description
            notes.append(f"the stated tax of “{name}” is not used: it is out of proportion to the item")
    return taxes


def pays_no_tax(quote: str | None, quotes: Quotes, notes: list[str]) -> str | None:
    """Why the company's items bear no tax, if the quote shows a REIT or a full valuation allowance."""
    if not quote:
        return None
    try:
        sentences = [each for each in quotes.sentences(quote) if not _STILL_TAXED.search(each)]
        for words, reason in NO_TAX.items():
            if any(re.search(words, each, re.I) for each in sentences):
                return f"{reason}: “{quote}”"
        raise Rejected("its sentence tells of no REIT status and no full valuation allowance")
    except Rejected as error:
        notes.append(f"the claim that the company pays no tax is not used: {error}")
        return None
