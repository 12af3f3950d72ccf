"""The kinds of item that a row's label, a tag or a phrase names. All words are in lower case."""

import re
from functools import lru_cache

_RESULT = r"\b(?:gains?|loss(?:es)?)\b"
_VALUED = rf"{_RESULT}|fair value|mark(?:ed)?.to.market|re-?measure|revalu|unrealized"
_WRITTEN = r"impair|writ(?:e|ten)s?[- ]?(?:down|off)"
_SOLD = (
    r"\b(?:(?<!cost of )(?<!net )sales?(?! and marketing| volume| of (?:\$|$))"
    r"|dispos\w+|divest\w+|deconsolidat\w+|refranchising)\b"
)
_SECURITIES = r"investments?\b(?! (?:income|tax))|securities|equity interests?|digital assets?|crypto|bitcoin"
_BUSINESS = (
    r"business|subsidiar|divest|deconsolidat|refranchis|affiliate|joint venture|equity.method|investee"
    r"|disposal group|product line|operations|(?:ownership|equity) interest|interests? in"
)
_DEBT = r"\b(?:debt|notes|loans?|bonds|debentures|borrowings)\b"
_DEAL = (
    r"(?:(?<!policy )(?<!customer )(?<!traffic )(?<!subscriber )(?<!deferred )(?<!contract )acquisition"
    r"|(?:(?<![a-z] )|(?<=and )|(?<=of )|(?<=related ))transaction(?! expense)"
    r"|merger|divestiture|separation|spin-?off|exchange offer)s?"
)

# The names of each kind, most exact kind first. A name in several parts needs them all, in any order.
_NAMES: dict[str, list[str | tuple[str, ...]]] = {
    "contingent_consideration": [r"contingent (?:\w+ ){0,2}consideration|earn-?out"],
    "warrants": [(r"\bwarrants?\b", f"{_VALUED}|inducement|modification")],
    "bargain_purchase": ["bargain purchase"],
    "pension_settlement": [("pension|retirement|benefit plan", "settlement|curtailment|mark.to.market")],
    "debt_extinguishment": [
        r"extinguish|induced conversion|debt (?:retirement|redemption|prepayment|refinancing|modification)",
        rf"forgiveness of.*{_DEBT}|(?:loan|debt) forgiveness",
        r"write-?off of.*(?:issuance|financing|origination) (?:costs|fees)",
        (
            rf"(?:retire|redemption|repurchase|repayment|conversion|settlement of|exchange of).*{_DEBT}",
            _RESULT,
        ),
    ],
    "reorganization": ["reorganization items"],
    "restructuring": [
        r"restructur|severance|(?:workforce|headcount) reduction|reductions? in (?:work)?force|realignment",
        r"(?:employee|voluntary) (?:separation|termination)|termination benefits|reorganization"
        r"|repositioning",
        r"\bexit (?:\w+ ){0,2}(?:costs|charges|activities)|(?:plant|store|facility) clos|closures? (?:and"
        r"|costs)",
        r"rationalization|(?:transformation|optimization|cost reduction)(?: program| plan)? (?:costs"
        r"|charges|and)",
    ],
    "investment_impairment": [
        (_WRITTEN, f"{_SECURITIES}|equity.method|affiliate|investee"),
        "other.than.temporary",
    ],
    "inventory_write_down": [("inventor", _WRITTEN)],
    "asset_impairment": [
        r"impairment|abandonment (?:charge|loss|of)",
        (_WRITTEN, "asset|propert|plant|equipment|intangible|software|goodwill"),
        ("held.for.sale", r"^(?!.*(?:gain|on sale)).*loss"),
    ],
    "goodwill_impairment": [("goodwill", _WRITTEN)],
    "acquired_research": [
        r"(?:acquired|purchased) (?:in.process|ipr ?&? ?d|research)|in.process (?:research|tech|r&d)"
    ],
    "acquisition_costs": [
        rf"{_DEAL}(?:,? (?:and|&) [\w-]+| termination)?(?:[- ]related(?: and \w+)?(?: \w+)?)?"
        r" (?:costs?|expenses?|charges|fees?|items)",
        r"integration|^(?:acquisition|merger)[- ]related$",
        (r"step(?:ped)?.up", "inventor"),
    ],
    "litigation": [
        r"litigation|lawsuit|legal (?:\w+ )?(?:settlement|matters|charge|reserve|accrual|judgment"
        r"|contingenc)",
        r"legal.related|arbitration|verdict|\bfines?\b|(?:antitrust|class action|patent"
        r"|regulatory) settlement",
        r"contingency loss in period|legal\b.{0,50}\bsettlements",
    ],
    "business_sale": [(_SOLD, _RESULT, _BUSINESS), ("issuances? of stock by", _RESULT)],
    "investment_gains": [(_SECURITIES, f"{_VALUED}|^adjustments to")],
    "asset_sale": [(rf"{_SOLD}|lease termination|termination of.*lease| on real estate", _RESULT)],
    "derivatives": [
        (
            "unrealized|mark.to.market|changes? in.*fair value",
            r"derivative|swap|notes?\b|debt|option|liabilit",
        ),
        ("derivative liabilit|embedded derivative", _VALUED),
    ],
    "casualty": [
        r"hurricane|earthquake|wildfire|\bflood|insurance (?:recover|settlement)|business interruption|cyber",
        r"gain.*insurance|involuntary conversion|casualty (?:loss|gain)",
    ],
    "other": [
        r"non-?recurring|one-time|\bunusual|special (?:charges?|items?)|employee retention (?:tax )?credit"
        r"|\berc\b",
        r"reach.forward loss|programs? loss|product remediation|recall|termination (?:fee|of .*agreement)"
        r"|devaluation",
    ],
}
_PATTERNS = {
    kind: [[re.compile(part) for part in ([name] if isinstance(name, str) else name)] for name in names]
    for kind, names in _NAMES.items()
}
# A label that names the first kind only in the course of naming one of the others.
_YIELDS_TO = {
    "restructuring": {"reorganization", "debt_extinguishment", "investment_gains"},
    "asset_impairment": {"investment_impairment", "inventory_write_down", "debt_extinguishment"},
    "acquired_research": {"asset_impairment"},
    "investment_gains": {"business_sale", "investment_impairment", "warrants", "debt_extinguishment"},
    "asset_sale": {"business_sale", "investment_gains"},
    "derivatives": {"warrants", "contingent_consideration", "investment_gains"},
    "casualty": {"litigation"},
    "other": set(_NAMES) - {"other"},
}
_BESIDE_GOODWILL = re.compile(r"intangible|asset|\bother\b|trade ?(?:name|mark)|long.lived|propert")
# What a label of each kind may also hold, if it matches the pattern.
_MAY_HOLD = {
    "asset_impairment": (
        "^(?!.*(?:intangible|long.lived|lease|propert|real estate|trade|research))",
        "goodwill_impairment",
    ),
    "asset_sale": ("^(?!.*(?:propert|equipment|fixed|real estate|land))", "business_sale"),
    "business_sale": ("asset|propert", "asset_sale"),
    "investment_gains": ("^(?!.*excluding)", "investment_impairment"),
    "other": (
        "non-?recurring|unusual|special",
        "restructuring",
        "asset_impairment",
        "litigation",
        "acquisition_costs",
    ),
}
# Kinds that filers total in one row, and often name by just one of them.
_FAMILIES = (
    ("asset_impairment", "goodwill_impairment"),
    ("business_sale", "asset_sale"),
    ("investment_gains", "investment_impairment"),
    ("unusual_tax", "tax_law", "valuation_allowance"),
)
_FAMILY = {kind: kinds[0] for kinds in _FAMILIES for kind in kinds}
NETTED = (
    "business_sale",
    "asset_sale",
    "investment_gains",
    "investment_impairment",
    "derivatives",
)  # of gains and losses
COSTS = ("restructuring", "acquisition_costs", "litigation", "reorganization", "other")  # seldom gains


def family(kind: str) -> str:
    return _FAMILY.get(kind, kind)


@lru_cache(maxsize=8192)
def kinds_of(words: str) -> tuple[str, ...]:
    """The kinds that a label names, with the one that describes it best first."""
    named = [
        kind
        for kind, names in _PATTERNS.items()
        if any(first.search(words) and all(each.search(words) for each in rest) for first, *rest in names)
    ]
    if "goodwill_impairment" in named and "asset_impairment" in named and not _BESIDE_GOODWILL.search(words):
        named.remove("asset_impairment")
    return tuple(kind for kind in named if _YIELDS_TO.get(kind, set()).isdisjoint(named))


def may_hold(words: str) -> tuple[str, ...]:
    """The kinds that a label may include without naming them, as `Impairments` may include goodwill's."""
    wider = (_MAY_HOLD[kind] for kind in kinds_of(words) if kind in _MAY_HOLD)
    return tuple(kind for pattern, *kinds in wider if re.search(pattern, words) for kind in kinds)
