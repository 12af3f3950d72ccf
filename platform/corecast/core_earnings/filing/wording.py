"""What a label's words say beyond its kind: whether it is an item at all, and which way it goes."""

import re

# A passage with none of these names no item. They are much quicker to look for than the kinds are.
STEMS = (
    r"gain|loss|impair|writ|restruct|sever|reduction|realign|separation|terminat|reorg|reposition|exit"
    r"|closure"
    r"|closing|rational|transform|contingen|earn-?out|fair value|to.market|measure|valuation|revalu"
    r"|unrealized"
    r"|bargain|settle|curtail|extinguish|conversion|debt|forgive|temporary|in.process|acqui|merger"
    r"|transaction"
    r"|divest|spin|exchange offer|integrat|step|litig|lawsuit|legal|arbitra|verdict|\bfine|hurric|quake|fire"
    r"|flood|insur|interrupt|cyber|recurring|one-time|unusual|special|retention|erc\b|abandon|optimi"
    r"|remediation|recall|warrant|casualty"
)
# What recurs, whatever else its label says.
RUNNING = re.compile(
    r"(?<!accelerated )(?:depreciation|amortization)(?!(?:(?!intangible).)*step)|accretion"
    r"|(?:stock|share|equity).based|(?:stock|deferred) compensation|interest (?:income|expense|and)|dividend"
    r"|credit loss|doubtful|bad debt|(?<!note )(?<!notes )receivable|\bloans? (?:held|loss)"
    r"|sales? of .*loans|mortgage(?! (?:debt|notes? payable))"
    r"|foreign exchange|currency|translation|hedg|comprehensive"
    r"|equity in |undistributed|share of|equity (?:income|earnings|loss)"
    r"|(?:income|earnings|loss(?:es)?)\)? (?:from|of|in) equity(?! sec)"
    r"|administrative,? and |royalt|\bbefore\b|excluding|exclusive of|per (?:\w+ ){0,2}share|discontinued"
    r"|cost of (?:sales|goods|revenue)s?$|\bnet \(?(?:income|earnings|loss)\)?(?: attrib|$)"
    r"|operating \(?loss|loss(?:es)? from (?:continuing )?operations"
)
# The same, or cash or a balance, which no row of the income statement is.
RECURS = re.compile(
    rf"{RUNNING.pattern}|\bpaid\b|(?<!re)payments?\b|proceeds|^purchases? of|expenditures|\baccrued\b|balance"
    r"|accumulated|benefit obligation"
)
# A sentence that reports what was booked has one of the first words, and none of the second.
BOOKED = re.compile(
    r"\b(?:record(?:ed|ing)|recogniz(?:ed|ing)|incurred|result(?:ed|ing) in|includ(?:ed|es?|ing)|totaled"
    r"|were|was"
    r"|took|received|contained|reflect(?:s|ed)|due to|offset by|driven by)\b"
)
NOT_BOOKED = re.compile(
    r"\b(?:expects?|expected|anticipat\w+|if|(?<!-)up to|(?<!revised )estimates?|as of|to date|since"
    r"|(?:will|would|could|may)(?! \d| (?:not |no longer )?be (?:realiz|recover|utiliz))|^at \w+ \d\d"
    r"|inception|cumulative\w*|remaining|accumulated|comprehensive|pro forma|carry-?forwards?|unrecognized"
    r"|discontinued|seek\w*|alleg\w+|plaintiffs?|absence|prior.year|last year|non-?recurrence|over the"
    r"|capitalized)\b"
)
# The words before an amount by which something changed, which is then no amount of that thing.
CHANGE = re.compile(
    r"(?:increase|decrease|higher|lower|reduction|decline|compared|versus)\w*\b(?:(?!due to|driven)[^,;])*$"
)
# A tag or a dimension of discontinued operations. Those of other disposals have the word too.
DISCONTINUED = re.compile(r"(?<!Not)(?<!Including)Discontinued")

_GAIN = re.compile(
    r"\b(?:gains?|income|earnings|profit|benefits?|credits?|recover(?:y|ies)|reversals?|forgiveness|grants?|relief)\b"
)
_CHARGE = re.compile(
    r"\b(?:loss(?:es)?|expenses?|charges?|costs?|provisions?|impairments?|write-?\w+|fees)\b"
)


def direction(words: str) -> int:
    """1 if a label's positive number is a charge, -1 if it is a gain, and 0 if the label does not say.

    In `(Gain) loss`, the word outside the brackets speaks for a positive number.
    """
    for text in (re.sub(r"\([^)]*\)", " ", words), words):
        gain, charge = _GAIN.search(text), _CHARGE.search(text)
        if gain or charge:
            return -1 if gain and (not charge or gain.start() < charge.start()) else 1
    return 0


def is_two_way(words: str) -> bool:
    """Whether a label names both a gain and a charge."""
    return bool(_GAIN.search(words) and _CHARGE.search(words))
