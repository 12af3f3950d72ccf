"""The `grounded` method: keep only what the filing bears out of a model's answer."""

from collections.abc import Iterator

from corecast.core_earnings.categories import AFTER_TAX
from corecast.core_earnings.filing.reported import complete_reported
from corecast.core_earnings.findings import Adjustment, Findings, Rejection, Reported
from corecast.core_earnings.grounded.answer import parse_answer
from corecast.core_earnings.grounded.items import Checked, check_item
from corecast.core_earnings.grounded.overlaps import count_once
from corecast.core_earnings.grounded.quotes import Quotes, Rejected
from corecast.core_earnings.grounded.reported import quoted_figures
from corecast.core_earnings.grounded.taxes import pays_no_tax, stated_taxes
from corecast.filings.reader import Filing
from corecast.llm.messages import NoReply

MOST_ITEMS = 100
UNTAXED = "the filing says that it is not deductible or not taxable"


def read_grounded(reply: str, filing: Filing, reported: Reported) -> Findings:
    """Check each item of a reply against the filing, and give the accepted and the rejected ones."""
    answer = parse_answer(reply)
    if len(answer.items) > MOST_ITEMS:
        raise NoReply(f"the reply lists {len(answer.items)} items, which no filing has")
    quotes, notes = Quotes(filing), list[str]()
    reported = complete_reported(filing, quoted_figures(reported, answer, quotes, notes))
    if reported.net_income is None:
        raise NoReply("; ".join(["neither XBRL nor the statements give net income", *notes[:1]]))
    checked, reasons = [], {}
    for number, item in enumerate(answer.items):
        try:
            checked.append(check_item(number, item, quotes, reported))
        except Rejected as error:
            reasons[number] = str(error)
    counted, repeats = count_once(checked, quotes.layout)
    reasons |= repeats
    no_tax, taxes = pays_no_tax(answer.no_tax_quote, quotes, notes), stated_taxes(counted, quotes, notes)
    adjustments = []
    for each in counted:
        item = each.item
        untaxed = AFTER_TAX if each.is_after_tax else UNTAXED if item.is_untaxed else no_tax
        described = each.category, item.description, each.amount, each.cited.words
        adjustments.append(Adjustment(*described, taxes.get(each.number), untaxed, each.basis))
        adjustments += _minority_share(each, quotes, notes)
    rejections = [
        Rejection(item.category, item.description, item.amount, item.quote, reasons[number])
        for number, item in enumerate(answer.items)
        if number in reasons
    ]
    if reasons:
        notes.append(f"{len(reasons)} of {len(answer.items)} items are in core_rejections, with why")
    return Findings(reported, adjustments, rejections, notes)


def _minority_share(checked: Checked, quotes: Quotes, notes: list[str]) -> Iterator[Adjustment]:
    """The non-controlling interests' share of an item, where the filing states one."""
    item = checked.item
    try:
        if share := item.minority_share and quotes.cite(item.minority_share):
            if share.size > checked.cited.size:
                raise Rejected("it is out of proportion to the item")
            description = f"Non-controlling interests' share of: {item.description}"
            amount = -share.size if item.effect == "charge" else share.size
            yield Adjustment("minority_interest", description, amount, share.words)
    except Rejected as error:
        notes.append(f"the stated minority share of “{item.description}” is not used: {error}")
