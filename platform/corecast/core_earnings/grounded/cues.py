"""The words by which a passage suggests a non-recurring item. Polars scores all the passages at once."""

import polars as pl


def _any(*words: str) -> str:
    """A pattern for lower-case text. It keeps to ASCII's word boundaries, which are many times quicker."""
    return rf"(?-u:\b(?:{'|'.join(words)}))"


ITEM = _any(
    r"restructur|severance|impair|writ(?:e|ten|ing)s?[- ]?(?:down|off)|wrote\b|abandon|divest",
    "dispos(?:al|ition)|discontinu|held[- ]for[- ]sale|deconsolidat|spin-?off|separation",
    r"(?:gain|loss)\w*\)? (?:\(?\w+\)? ){0,2}(?:on|from|upon)\b|extinguish",
    "early (?:retire|redemp|repay|terminat)|make-whole|prepayment|tender offer|litigation|settle|legal",
    r"lawsuit|arbitrat|fines?\b|penalt|verdict|recall|(?:investment|securities|realized) \(?(?:gain|loss)",
    "(?:acquisition|merger|transaction|deal)[- ](?:related|costs?|expenses?|fees?)|integration",
    "step(?:ped)?[- ]up|contingent consideration|earn-?out|bargain|in-process|termination|remeasure",
    r"mark[- ]to[- ]market|changes? in (?:the )?(?:estimated )?fair value|unrealized|devalu|non-?recurring",
    "one-?time|unusual|infrequent|special|discrete|abnormal|extraordinary|cumulative (?:effect|catch)",
    r"out[- ]of[- ]period|catch-up|items? affecting|non-?core|non-?cash|closure|closing",
    "exit|curtail|realign",
    "reorganiz|transformation|workforce|valuation allowance|tax (?:act|reform|law|cuts|legislation)|enact",
    r"repatriat|transition tax|uncertain tax|audits?\b|examination|statutes? of limitation|resolution",
    r"refund|insurance (?:recover|proceeds)|hurricane|earthquake|flood|fires?\b|cyber|casualty|pandemic",
    r"covid|war\b|environmental|remediation|forgive|revers|release|recover|accelerated|obsolet",
    "net realizable|lower of cost|contribution to|donat|bankrupt|forward[- ]loss|loss provision|underutiliz",
    "idle|retention credit|grant income|government|upfront|milestone|(?:prior|previous)[- ](?:years|periods)",
    "written down|revaluation|retroactive|transition|favorable adjustment|leaseback|fair value adjust",
)
BOOKED = _any(
    r"charges?\b|gains?\b|loss(?:es)?\b|benefits?\b|credits?\b|record|recogniz|incur|expensed|pre-?tax",
    r"after[- ]tax|net of tax|includ|related to|due to|costs?\b|fees?\b",
)
NOT_EARNINGS = _any(
    "comprehensive|a?oci|carry-?forward|unrecognized compensation|intrinsic|notional|matur|outstanding",
    "balance|repurchase|dividend|credit facility|plan assets|benefit obligation|actuarial|hedg|vest",
    r"(?:stock|share)-based|expect|would|could|will\b|as of\b|accumulated|payments|pro forma",
    "deferred tax (?:asset|liabilit)ies|investing activities",
)
LISTS_ITEMS = _any(
    "non-gaap|adjusted|reconcil|unallocated|comparability",
    r"other,? \(?(?:income|expense|operating|charges|net)|non-?operating",
)
NEIGHBOURS = 5  # rows


def score() -> pl.Expr:
    """How likely a passage is to report an item, from its `text`, `heading` and `is_row`.

    A passage's own wording counts most. An oddly worded item is known by its heading or its neighbours.
    """
    heading = pl.col("heading").str.to_lowercase()
    text, is_row = pl.col("text").str.to_lowercase(), pl.col("is_row")
    named, booked, against = (
        text.str.count_matches(cue).clip(upper_bound=3) for cue in (ITEM, BOOKED, NOT_EARNINGS)
    )
    names_item = (named > 0).cast(pl.Int32)
    among_items = (names_item * is_row).rolling_sum(2 * NEIGHBOURS + 1, center=True, min_samples=1) >= 2
    # A row has no verbs to score by.
    as_row = 1.5 * (names_item + among_items + heading.str.contains(LISTS_ITEMS))
    total = 3 * names_item + 0.5 * named + booked + heading.str.contains(ITEM)
    total += pl.when(is_row).then(as_row).otherwise(0.5 * (against == 0))
    against += is_row & heading.str.contains(NOT_EARNINGS)
    return total * 0.7 ** against.clip(upper_bound=3)
