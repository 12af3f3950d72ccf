"""The words by which a passage of a 10-K suggests a non-recurring item."""

import re


def _any(*words: str) -> re.Pattern[str]:
    return re.compile(rf"\b(?:{'|'.join(words)})", re.I)


ITEM = _any(
    r"restructur|severance|impair|writ(?:e|ten|ing)s?[- ]?(?:down|off)|wrote\b|abandon|divest",
    "dispos(?:al|ition)|discontinu|held.for.sale|deconsolidat|spin-?off|separation",
    r"(?:gain|loss)\w*\)? (?:\(?\w+\)? ){0,2}(?:on|from|upon)\b|extinguish",
    "early (?:retire|redemp|repay|terminat)|make-whole|prepayment|tender offer|litigation|settle|legal",
    r"lawsuit|arbitrat|fines?\b|penalt|verdict|recall",
    "(?:acquisition|merger|transaction|deal)[- ](?:related|costs?|expenses?|fees?)|integration",
    "step(?:ped)?.up|contingent consideration|earn-?out|bargain|in-process|termination|remeasure",
    "mark.to.market|changes? in (?:the )?(?:estimated )?fair value|unrealized|devalu|non-?recurring",
    "one-?time|unusual|infrequent|special|discrete|abnormal|extraordinary|cumulative (?:effect|catch)",
    r"out.of.period|catch-up|items? affecting|non-?core|non-?cash|closure|closing|exit\w*|curtail|realign",
    "reorganiz|transformation|workforce|valuation allowance|tax (?:act|reform|law|cuts|legislation)|enact",
    r"repatriat|transition tax|uncertain tax|audits?\b|examination|statutes? of limitation|resolution",
    r"refund|insurance (?:recover|proceeds)|hurricane|earthquake|flood|fires?\b|cyber|casualty|pandemic",
    r"covid|war\b|environmental|remediation|forgive|revers|release|recover|accelerated|obsolet",
    "net realizable|lower of cost|contribution to|donat|bankrupt",
)
BOOKED = _any(
    r"charges?\b|gains?\b|loss(?:es)?\b|benefits?\b|credits?\b|record|recogniz|incur|expensed|pre-?tax",
    r"after.tax|net of tax|includ|related to|due to|costs?\b|fees?\b",
)
NOT_EARNINGS = _any(
    "comprehensive|a?oci|carry-?forward|unrecognized compensation|intrinsic|notional|matur|outstanding",
    "balance|repurchase|dividend|credit facility|plan assets|benefit obligation|actuarial|hedg|vest",
    r"(?:stock|share)-based|expect|would|could|will\b|as of\b|accumulated|payments|pro forma",
    "deferred tax (?:asset|liabilit)ies|investing activities",
)
LISTS_ITEMS = _any("non-gaap", "adjusted", "reconcil", r"other,? \(?(?:income|expense|operating|charges|net)")

INCOME_TITLE = _any("income", "earnings", "operations", "loss")
EQUITY = _any(r"(?:share|stock)\w+", "equity", "changes in")
INCOME_LINES = _any("revenue", "sales", "expenses", "interest income")
NET_INCOME = _any(r"net \(?(?:income|loss|earnings)")
PER_SHARE = _any(r"per (?:\w+ ){0,4}(?:share|unit)[^|]*(?:\||:)", "dilut")
OPERATING, INVESTING = _any("operat"), _any(r"invest(?:ing|ment) activities", "(?:investing|financing)$")
OPERATING_HEADING = re.compile(r"(?:cash flows? (?:\w+ ){1,2})?operating activities:?", re.I)
STATUTORY = _any(
    r"statutory[^|]*\|", r"(?:expected|computed)[^|]*tax[^|]*\|", r"federal (?:income )?tax rate"
)
TAX_TOTAL = _any("effective", r"total (?:income tax|provision|tax)", r"(?:provision for|income) tax[^|,]*\|")
TAX_STATUS = (
    _any(r"(?:taxed|qualify|qualified) as a (?:REIT|real estate investment trust)"),
    _any(
        "full valuation allowance",
        r"valuation allowance (?:\w+ ){0,3}(?:all|full|entire)\b",
        "fully offset by a val",
    ),
)

TAGS = (
    "Restructur|Severance|Impair|Write[Dd]own|Write[Oo]ff|Gains?Loss|GainOn|LossOn|Litigation|Settlement|Discontinued"
    "|AcquisitionRelated|Integration|ContingentConsideration|Nonrecurring|Unusual|Special|EnactedTax|TaxCuts"
    "|ReconciliationChangeInDeferredTaxAssetsValuationAllowance|FairValueAdjustment"
)
NOT_TAGS = (
    "Comprehensive|Payments|Proceeds|CashProvided|Hedge|Actuarial|Translation|Unrecognized|Allowance.*Write"
)


def score(text: str, heading: str, is_row: bool, among_items: bool) -> float:
    """Score a passage by how likely it is to report a non-recurring item.

    A passage's own wording counts most. An oddly worded item is known by its heading or its neighbours.
    """
    named, booked, against = (
        len({word.lower() for word in cue.findall(text)}) for cue in (ITEM, BOOKED, NOT_EARNINGS)
    )
    total = 3 * min(named, 1) + 0.5 * min(named, 3) + min(booked, 3) + bool(ITEM.search(heading))
    if is_row:  # It has no verbs to score by.
        total += 1.5 * (bool(named) + among_items + bool(LISTS_ITEMS.search(heading)))
        against += bool(NOT_EARNINGS.search(heading))
    elif not against:
        total += 0.5
    return total * 0.7 ** min(against, 3)
