"""The `grounded` method: keep only what the filing bears out of a model's answer."""

import re
from collections.abc import Iterator
from contextlib import suppress

from corecast.core_earnings.categories import AFTER_TAX, CATEGORIES, IS_TAX
from corecast.core_earnings.findings import Adjustment, Findings, Rejection, Reported
from corecast.core_earnings.grounded.answer import CATEGORY_NAMES, Answer, Claim, Item, parse_answer
from corecast.core_earnings.grounded.overlaps import Checked, overlaps
from corecast.core_earnings.grounded.quotes import Cited, Quotes, Rejected
from corecast.core_earnings.printed.layout import layout_of
from corecast.core_earnings.tax import FULL_ALLOWANCE
from corecast.filings.reader import Filing
from corecast.llm.messages import NoReply

MOST_ITEMS = 100
HIGHEST_RATE = 0.6  # of a stated tax effect. Beyond it the model has quoted something else.
EPS_TOLERANCE = 0.25  # between income over shares and EPS, which preferred dividends loosen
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
_NET, _GROSS = (
    r"(?:after[- ]tax|net of (?:\w+ ){0,2}tax)(?:es)?",
    r"(?:pre-?tax|before (?:income )?tax(?:es)?)",
)
_BOOKED_AS = re.compile(
    r"(?:recorded|recognized|incurred) an? (?:(?:net|pre-?tax|after-tax|non-?cash|one-time),? )*"
    r"(gain|loss|charge) of (?:approximately )?\$$"
)
_NET_INCOME = re.compile(
    r"\bnet\W+(?:income|earnings|loss|profit)|(?:income|earnings|loss|profit)\)? (?:attrib|for the year)"
    r"|^\W*(?:(?:income|earnings|loss|profit)[\W\d]*)+$",
    re.I,
)
_NOT_NET_INCOME = re.compile(
    r"\bbefore\b|comprehensive|continu|pro forma|(?:attributable|applicable) to (?:non-?contr|minority)",
    re.I,
)


def read_grounded(reply: str, filing: Filing, reported: Reported) -> Findings:
    """Check each item of a reply against the filing, and give the accepted and the rejected ones."""
    answer = parse_answer(reply)
    if len(answer.items) > MOST_ITEMS:
        raise NoReply(f"the reply lists {len(answer.items)} items, which no filing has")
    quotes = Quotes(layout_of(filing))
    findings = Findings(reported)
    _complete_reported(findings, answer, quotes)
    checked, reasons = [], {}
    for number, item in enumerate(answer.items):
        try:
            checked.append(_check(number, item, quotes, reported))
        except Rejected as error:
            reasons[number] = str(error)
    reasons |= overlaps(checked)
    no_tax = _no_tax(answer.no_tax_quote, quotes, findings)
    for each in checked:
        if each.number not in reasons:
            findings.adjustments += _adjustments(each, answer.items[each.number], quotes, no_tax, findings)
    findings.rejections = [
        Rejection(item.category, item.description, item.amount, item.quote, reasons[number])
        for number, item in enumerate(answer.items)
        if number in reasons
    ]
    if reasons:
        findings.notes.append(f"{len(reasons)} of {len(answer.items)} items are in core_rejections, with why")
    return findings


def _check(number: int, item: Item, quotes: Quotes, reported: Reported) -> Checked:
    """The item with its figure from the filing. Raises Rejected if it fails a check."""
    cited, sign = quotes.cite(item.quote, item.amount), 1 if item.effect == "charge" else -1
    category = item.category if item.category in CATEGORY_NAMES else "other"
    if not cited.size:
        raise Rejected("the amount is zero")
    if CATEGORIES[category].sign == -sign:
        raise Rejected(f"an item of this category cannot be a {item.effect}")
    booked = _BOOKED_AS.search(quotes.around(cited)[0])
    if booked and (booked[1] == "gain") != (item.effect == "gain"):
        raise Rejected(f"the filing calls it a {booked[1]}")
    if item.in_discontinued_operations and category != "discontinued_operations":
        raise Rejected("it is a part of discontinued operations, which come out as a whole")
    if reported.is_implausible(cited.size):
        raise Rejected(f"${cited.size:,.0f} dwarfs the company, so its unit is in doubt")
    after_tax = None
    with suppress(Rejected):  # `_adjustments` reports it
        after_tax = quotes.cite(net.quote, net.amount) if (net := item.after_tax_amount) else None
    return Checked(number, category, item.description, sign, cited, after_tax)


def _adjustments(
    checked: Checked, item: Item, quotes: Quotes, no_tax: str | None, findings: Findings
) -> Iterator[Adjustment]:
    """The item, and the minority's share of it where the filing states one."""
    size, sign = checked.cited.size, checked.sign

    def part(name: str, claim: Claim | None, least: float, most: float) -> Cited | None:
        try:
            cited = quotes.cite(claim.quote, claim.amount) if claim else None
            if cited and not least <= cited.size / size <= most:
                raise Rejected("it is out of proportion to the item")
        except Rejected as error:
            findings.notes.append(f"the stated {name} of “{item.description}” is not used: {error}")
            return None
        return cited

    tax, by_category = None, CATEGORIES[checked.category].untaxed
    stated_after_tax = _says_after_tax(*quotes.around(checked.cited))
    is_after_tax = item.is_after_tax if stated_after_tax is None else stated_after_tax
    is_net = is_after_tax or by_category == IS_TAX or (by_category == AFTER_TAX and stated_after_tax is None)
    # A model may repeat the item's own figure as its amount after tax.
    is_echo = checked.after_tax and checked.after_tax[:2] == checked.cited[:2]
    net = None if is_net or is_echo else item.after_tax_amount
    if cited := part("after-tax amount", net, 1 - HIGHEST_RATE, 1):
        tax = sign * (size - cited.size)
    elif not is_net and (cited := part("tax effect", item.tax_effect, 0, HIGHEST_RATE)):
        tax = sign * cited.size
    untaxed = AFTER_TAX if is_after_tax else no_tax
    yield Adjustment(checked.category, item.description, sign * size, checked.cited.words, tax, untaxed)
    if share := part("minority share", item.minority_share, 0, 1):
        description = f"Non-controlling interests' share of: {item.description}"
        yield Adjustment("minority_interest", description, -sign * share.size, share.words)


def _says_after_tax(before: str, after: str) -> bool | None:
    """What the words right beside an amount say of its tax, if anything."""
    for words, is_net in ((_NET, True), (_GROSS, False)):
        leads = re.search(rf"{words} (?:[\w-]+ ){{1,3}}of \$$|{words}\)? $", before, re.I)
        follows = re.match(rf"(?: [mb]illion)?\)?,? \(?{words}\b(?![,:]? (?:\w+ ){{0,3}}\$)", after, re.I)
        if leads or follows:
            return is_net
    return None


def _no_tax(quote: str | None, quotes: Quotes, findings: Findings) -> str | None:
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
        findings.notes.append(f"the claim that the company pays no tax is not used: {error}")
        return None


def _complete_reported(findings: Findings, answer: Answer, quotes: Quotes) -> None:
    """Take from the statements whatever XBRL does not give."""

    def cite(name: str, claim: Claim | None, is_money: bool) -> Cited | None:
        try:
            if claim is None:
                raise Rejected("the reply has none")
            cited = quotes.cite(claim.quote, claim.amount, is_money)
            if is_money and not _is_net_income(cited, quotes):
                raise Rejected("the quote is about something else")
        except Rejected as error:
            if is_money:
                raise NoReply(f"neither XBRL nor a checked quote gives {name}: {error}") from None
            findings.notes.append(f"neither XBRL nor a checked quote gives {name}: {error}")
            return None
        findings.notes.append(f"XBRL does not give {name}, so it is from the statements: “{cited.words}”")
        return cited

    income, eps, shares, *_ = findings.reported
    if income is None and (cited := cite("net income", answer.net_income, True)):
        income = -cited.size if cited.figure.is_negative or _is_loss(cited.words) else cited.size
    if eps is None and (cited := cite("diluted EPS", answer.diluted_eps, False)):
        is_negative = cited.figure.is_negative or ((income or 0) < 0 and _is_loss(cited.words))
        eps = cited.figure.times(-1 if is_negative else 1)
    if shares is None and eps is not None and income:
        # A statement in millions may count its shares in thousands. Only one unit ties to EPS.
        cited = cite("the diluted share count", answer.diluted_shares, False)
        counts = [cited.figure.times(scale) for scale in (1, 1e3, 1e6)] if cited else []
        shares = next(
            (n for n in counts if n and abs(income / n - eps) <= 0.005 + EPS_TOLERANCE * abs(eps)), None
        )
        if cited and not shares:
            findings.notes.append(
                "net income over that share count is far from EPS, so the count is not used"
            )
    findings.reported = findings.reported._replace(net_income=income, eps_diluted=eps, diluted_shares=shares)


def _is_net_income(cited: Cited, quotes: Quotes) -> bool:
    """Whether a figure is net income, by its sentence or its row's label, which may start a line above."""
    before = quotes.around(cited)[0]
    label = cited.words if "\n" in cited.words else before.rpartition(". ")[2] or before
    return bool(_NET_INCOME.search(label)) and not _NOT_NET_INCOME.search(label)


def _is_loss(label: str) -> bool:
    """Whether a label names only a loss. Such a line may print its amount with no brackets."""
    return bool(re.search("loss", label, re.I)) and not re.search("income|earnings|profit", label, re.I)
