"""The words by which a row's label, a tag or a phrase names the kinds of item that it holds."""

import re
from functools import lru_cache

_RESULT = r"\b(?:gains?|loss(?:es)?)\b"
_VALUED = rf"(?:{_RESULT}|fair value|mark(?:ed)?.to.market|re-?measure|revalu|unrealized)"
_WRITTEN = r"(?:impair|writ(?:e|ten)s?[- ]?(?:downs?|offs?))"
_SOLD = r"\b(?:sales?|sold|dispos\w+|divest\w+|deconsolidat\w+|refranchising)\b"
_SECURITIES = r"(?:investments?\b|securities|equity interests?|digital assets?|crypto)"
_BUSINESS = (
    r"(?:business|subsidiar|divest|deconsolidat|refranchis|affiliate|joint venture|equity.method|investee"
    r"|disposal group|product line|operations|(?:ownership|equity) interest|interests? in)"
)
_DEBT = r"\b(?:debt|notes|loans?|bonds|debentures|borrowings)\b"


def _both(one: str, other: str) -> str:
    return rf"^(?=.*{one})(?=.*{other})"


# Each kind is named by its pattern, unless one of the kinds after it, which are more exact, is named too.
_KINDS: dict[str, tuple[str, str]] = {
    "contingent_consideration": (r"contingent (?:\w+ ){0,2}consideration|earn-?out", ""),
    "warrants": (_both(_VALUED, r"\bwarrants?\b"), ""),
    "bargain_purchase": (r"bargain purchase", ""),
    "pension_settlement": (
        _both(r"(?:pension|retirement|benefit plan)", r"(?:settlement|curtailment|mark.to.market)"),
        "",
    ),
    "debt_extinguishment": (
        rf"extinguish|induced conversion|debt (?:retirement|redemption|prepayment|refinancing|modification)"
        rf"|{_both(_RESULT, rf'(?:retire|redemption|repurchase|repayment|forgive|conversion).*{_DEBT}')}"
        rf"|forgiveness of.*{_DEBT}|loan forgiveness|write-?off of.*(?:issuance|financing) (?:costs|fees)",
        "",
    ),
    "reorganization": (r"reorganization items", ""),
    "restructuring": (
        r"restructur|severance|(?:workforce|headcount) reduction|reductions? in (?:work)?force|realignment"
        r"|(?:employee|voluntary) (?:separation|termination)|termination benefits|reorganization"
        r"|repositioning"
        r"|\bexit (?:\w+ ){0,2}(?:costs|charges|activities)|(?:plant|store|facility) clos|closures? (?:and"
        r"|costs)"
        r"|rationalization|transformation (?:costs|charges)",
        "reorganization debt_extinguishment",
    ),
    "goodwill_impairment": (_both("goodwill", _WRITTEN), ""),
    "investment_impairment": (
        rf"{_both(_WRITTEN, f'(?:{_SECURITIES}|equity.method|affiliate|investee)')}|other.than.temporary",
        "",
    ),
    "inventory_write_down": (_both("inventor", _WRITTEN), ""),
    "asset_impairment": (
        rf"impairment|{_both(_WRITTEN, '(?:asset|propert|plant|equipment|intangible|software)')}"
        rf"|{_both(_RESULT, 'held.for.sale')}",
        "investment_impairment inventory_write_down debt_extinguishment",
    ),
    "acquired_research": (
        r"(?:acquired|purchased) (?:in.process|ipr ?&? ?d|research)|in.process (?:research|technology|r&d)",
        "asset_impairment",
    ),
    "acquisition_costs": (
        r"(?<!policy )(?<!customer )(?<!traffic )(?<!subscriber )(?<!deferred )(?<!contract )"
        r"(?:acquisition|merger|transaction|divestiture|separation|spin-?off|exchange offer)s?(?:,? (?:and"
        r"|&) \w+)?"
        r"(?:[- ]related(?: and \w+)?(?: \w+)?)? (?:costs|expenses?|charges|fees|items)|integration"
        r"|^(?:acquisition|merger)[- ]related$|inventory.*step(?:ped)?.up|step.up.*inventory",
        "",
    ),
    "litigation": (
        r"litigation|lawsuit|legal (?:\w+ )?(?:settlement|matters|charge|reserve|accrual|judgment|contingenc)"
        r"|legal.related|arbitration|verdict|\bfines?\b|(?:antitrust|class action|patent"
        r"|regulatory) settlement",
        "",
    ),
    "business_sale": (
        rf"{_both(_RESULT, _SOLD)}(?=.*{_BUSINESS})|{_both(_RESULT, 'issuances? of stock by')}",
        "",
    ),
    "investment_gains": (
        rf"{_both(_VALUED, _SECURITIES)}",
        "business_sale investment_impairment warrants debt_extinguishment",
    ),
    "asset_sale": (
        rf"{_both(_RESULT, _SOLD)}|{_both(_RESULT, '(?:lease termination|termination of.*lease)')}",
        "business_sale investment_gains",
    ),
    "derivatives": (
        _both(
            "(?:unrealized|mark.to.market|changes? in.*fair value)", "(?:derivative|swap|convertible note)"
        ),
        "warrants",
    ),
    "casualty": (
        r"hurricane|earthquake|wildfire|\bflood|insurance (?:recover|settlement)|business interruption|cyber"
        r"|gain.*insurance|involuntary conversion",
        "litigation",
    ),
    "other": (
        r"non-?recurring|one-time|\bunusual|special (?:charges?|items?)|employee retention (?:tax )?credit"
        r"|\berc\b"
        r"|reach.forward loss|devaluation",
        "*",
    ),
}
_PATTERNS = {kind: re.compile(pattern) for kind, (pattern, _) in _KINDS.items()}

# Every name of a kind holds one of these stems, which are much quicker to look for.
STEMS = re.compile(
    r"gain|loss|impair|writ|restruct|sever|reduction|realign|separation|terminat|reorg|reposition|exit|clos"
    r"|rational|transform|conting|earn-?out|fair value|mark|measure|valuation|revalu|unrealized|bargain"
    r"|settle"
    r"|curtail|extinguish|conversion|debt|forgive|temporary|process|acqui|purchased|merger|transaction|divest"
    r"|spin|offer|integrat|step|litig|lawsuit|legal|arbitra|verdict|fine|hurric|quake|fire|flood|insur"
    r"|interrupt"
    r"|cyber|recurring|one-time|unusual|special|retention|erc\b"
)
# What recurs, or is no part of income, whatever else its label says.
RECURS = re.compile(
    r"(?<!accelerated )(?:depreciation|amortization)(?!.*step)|(?:stock|share|equity).based"
    r"|stock compensation"
    r"|interest (?:income|expense)|accretion|credit loss|doubtful|bad debt|receivable|\bloans? (?:held|loss)"
    r"|sales? of (?:\w+ )?loans|mortgage|foreign (?:currency|exchange)|currency|translation|hedg"
    r"|comprehensive"
    r"|equity in |share of|equity (?:income|earnings|loss)|(?:income|earnings|loss(?:es)?)\)? (?:from|of"
    r"|in) equity"
    r"|\bpaid\b|payments?\b(?<!prepayment)(?<!repayment)|proceeds|purchases? of|\baccrued\b|balance"
    r"|accumulated"
    r"|\bbefore\b|excluding|exclusive of|per (?:\w+ ){0,2}share|discontinued|deferred compensation|dividend"
    r"|cost of (?:sales|goods|revenue)s?$|\bnet \(?(?:income|earnings|loss)\)?(?: attrib|$)|operating \(?loss"
)
_ONLY_GOODWILL = re.compile(r"intangible|asset|\bother\b|trade ?(?:name|mark)|long.lived|propert")

# Kinds that filers total in one row, and often name by just one of them.
FAMILIES = (
    ("goodwill_impairment", "asset_impairment"),
    ("business_sale", "asset_sale"),
    ("investment_gains", "investment_impairment"),
    ("tax_law", "valuation_allowance", "unusual_tax"),
)
_FAMILY = {kind: family[0] for family in FAMILIES for kind in family}


def family(kind: str) -> str:
    return _FAMILY.get(kind, kind)


@lru_cache(maxsize=8192)
def kinds_of(words: str) -> tuple[str, ...]:
    """The kinds that a lower-case label names, with the one that describes it best first."""
    if not STEMS.search(words):
        return ()
    named = [kind for kind, pattern in _PATTERNS.items() if pattern.search(words)]
    kinds = [kind for kind in named if not {*_KINDS[kind][1].split()} & {*named}]
    if len(kinds) > 1 and "other" in kinds:
        kinds.remove("other")
    if "goodwill_impairment" in kinds and "asset_impairment" in kinds:
        kinds.remove("goodwill_impairment")
        at = kinds.index("asset_impairment")
        is_mixed = _ONLY_GOODWILL.search(words) and "excluding goodwill" not in words
        kinds[at : at + 1] = ["asset_impairment"] * bool(_ONLY_GOODWILL.search(words)) + [
            "goodwill_impairment"
        ] * bool(is_mixed or not _ONLY_GOODWILL.search(words))
    return tuple(kinds)


def may_hold(words: str) -> tuple[str, ...]:
    """The kinds that a label may include without naming them, as `Impairments` may include goodwill's."""
    kinds = kinds_of(words)
    held = []
    if "asset_impairment" in kinds and not re.search(
        r"intangible|long.lived|lease|propert|real estate|trade|research", words
    ):
        held += ["goodwill_impairment"]
    if "asset_sale" in kinds and not re.search(r"propert|equipment|fixed|real estate|land", words):
        held += ["business_sale"]
    if "business_sale" in kinds and re.search(r"asset|propert", words):
        held += ["asset_sale"]
    if "investment_gains" in kinds:
        held += ["investment_impairment"]
    return tuple(held)


_GAIN = re.compile(r"\b(?:gains?|income|benefits?|credits?|recover(?:y|ies)|reversals?|forgiveness)\b")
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
