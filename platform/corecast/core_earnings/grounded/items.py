"""Check one item of a reply: its amount in dollars, its sign, and whether it is before or after tax."""

import re
from contextlib import suppress
from typing import NamedTuple

from corecast.core_earnings.categories import AFTER_TAX, CATEGORIES, IS_TAX
from corecast.core_earnings.findings import Reported
from corecast.core_earnings.grounded.answer import CATEGORY_NAMES, Item
from corecast.core_earnings.grounded.quotes import TAGGED, Cited, Quotes, Rejected
from corecast.core_earnings.printed.amounts import NUMBER, figures

_NET, _GROSS = (
    r"(?:after[- ]tax|net of (?:\w+ ){0,2}tax)(?:es)?",
    r"(?:pre-?tax|before (?:income )?tax(?:es)?)",
)
_BOOKED_AS = re.compile(
    r"(?:recorded|recognized|incurred) an? (?:(?:net|pre-?tax|after-tax|non-?cash|one-time),? )*"
    r"(gain|loss|charge) of (?:approximately )?\$$"
)
_SPELT = rf"(?:{NUMBER}) [mb]illion"


class Checked(NamedTuple):
    """An item whose quote and amount are in the filing."""

    number: int  # its place in the reply
    item: Item
    category: str
    amount: float  # dollars; positive is added back
    cited: Cited
    is_after_tax: bool
    bears_tax: bool  # whether a tax effect may be stated for it
    after_tax: Cited | None  # the same item's amount after tax, where the filing gives that too
    basis: str


def check_item(number: int, item: Item, quotes: Quotes, reported: Reported) -> Checked:
    """The item with its figure from the filing. Raises Rejected if it fails a check."""
    cited, sign = _in_dollars(item, quotes, reported), 1 if item.effect == "charge" else -1
    category = item.category if item.category in CATEGORY_NAMES else "other"
    if not cited.size:
        raise Rejected("the amount is zero")
    if CATEGORIES[category].sign == -sign:
        raise Rejected(f"an item of this category cannot be a {item.effect}")
    booked = _BOOKED_AS.search(cited.around[0][-100:])
    if booked and (booked[1] == "gain") != (item.effect == "gain"):
        raise Rejected(f"the filing calls it a {booked[1]}")
    if item.in_discontinued_operations and category != "discontinued_operations":
        raise Rejected("it is a part of discontinued operations, which come out as a whole")
    if reported.is_implausible(cited.size):
        raise Rejected(f"${cited.size:,.0f} dwarfs the company, so its unit is in doubt")
    after_tax = None
    with suppress(Rejected):  # `stated_taxes` reports it.
        after_tax = quotes.cite(item.after_tax_amount) if item.after_tax_amount else None
    stated, by_category = _says_after_tax(*cited.around), CATEGORIES[category].untaxed
    is_after_tax = item.is_after_tax if stated is None else stated
    is_after_tax |= item.printed_as == "tax_rate"
    is_net = is_after_tax or by_category == IS_TAX or (by_category == AFTER_TAX and stated is None)
    basis = "disclosed" if item.printed_as == "dollars" else "inferred"
    amount = sign * (cited.size if basis == "disclosed" else float(round(cited.size)))
    return Checked(number, item, category, amount, cited, is_after_tax, not is_net, after_tax, basis)


def _in_dollars(item: Item, quotes: Quotes, reported: Reported) -> Cited:
    """The item's figure, with the dollars that one of its units stands for."""
    cited = quotes.cite(item, in_dollars=item.printed_as == "dollars")
    if item.printed_as == "dollars":
        return cited
    if cited.line == TAGGED:
        raise Rejected("a tagged fact is in dollars")
    layout, (before, after) = quotes.layout, cited.around
    fits: object
    if item.printed_as == "per_share":
        fits = layout.is_per_share(*cited[:2]) or re.match(r"\)? (?:per|a) (?:\w+ ){0,2}share", after)
        scale, lacks = reported.diluted_shares, "the diluted share count"
    elif item.printed_as == "tax_rate":
        rest = cited.text[cited.figure.start + len(cited.figure.digits) :]
        is_percent = layout.is_percentage(*cited[:2]) or re.match(r"\)? ?(?:%|percent)", rest)
        table = layout.lines[layout.table(cited.line).start : cited.line] if "|" in cited.text else []
        fits = is_percent and re.search("statutory|tax rate|effective", " ".join([*table, cited.text]), re.I)
        scale, lacks = abs(reported.pretax_income or 0) / 100, "pre-tax income"
    else:
        symbol = cited.text[: cited.figure.start].rstrip(" (")[-1:]
        fits = symbol in ("€", "£", "¥")
        rate = _exchange_rate(layout.text, symbol, layout.text.find(before)) if fits else None
        scale, lacks = rate and rate * cited.scale, "an exchange rate"
    if not fits:
        raise Rejected(f"the filing does not print it as “{item.printed_as}”")
    if not scale:
        raise Rejected(f"its dollars depend on {lacks}, which the filing does not give")
    return cited._replace(scale=scale)


def _exchange_rate(text: str, symbol: str, offset: int) -> float | None:
    """The rate of the nearest amount that the filing gives in both currencies: `€5 million ($6 million)`."""
    pairs = re.finditer(rf"{symbol} ?({_SPELT}),? \(?(?:or |approximately |about )*\$({_SPELT})", text)
    if not (nearest := min(pairs, key=lambda pair: abs(pair.start() - offset), default=None)):
        return None
    foreign, dollars = (each.times(each.scale or 1) for part in nearest.groups() for each in figures(part))
    return dollars / foreign if foreign else None


def _says_after_tax(before: str, after: str) -> bool | None:
    """What the words right beside an amount say of its tax, if anything."""
    for words, is_net in ((_NET, True), (_GROSS, False)):
        leads = re.search(rf"{words} (?:[\w-]+ ){{1,3}}of \$$|{words}\)? $", before[-120:], re.I)
        follows = re.match(rf"(?: [mb]illion)?\)?,? \(?{words}\b(?![,:]? (?:\w+ ){{0,3}}\$)", after, re.I)
        if leads or follows:
            return is_net
    return None
