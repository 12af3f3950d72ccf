"""A company's size in each year, from its own facts: its public float, checked against its accounts."""

from collections import defaultdict
from datetime import date
from math import log
from statistics import median, median_high, median_low

import msgspec

from corecast.base.forms import ORIGINAL_10K
from corecast.base.periods import YEAR_DAYS, training_cutoff

# The usual ratio of a large company's float to each line, and the line's concepts in order of choice.
MULTIPLES = {
    ("Assets",): 1.2,
    ("StockholdersEquity", "StockholdersEquityIncludingPortionAttributableToNoncontrollingInterest"): 3,
    ("NetIncomeLoss", "ProfitLoss"): 20,
    (
        "NetCashProvidedByUsedInOperatingActivities",
        "NetCashProvidedByUsedInOperatingActivitiesContinuingOperations",
    ): 12,
}
FLOAT = "EntityPublicFloat"
PER_SHARE = ("EarningsPerShareBasic", "EarningsPerShareDiluted", "EarningsPerShareBasicAndDiluted")
SLIP = 1000  # a filer's mistake of scale is a power of this
MAX_OVER = 50  # how far a true float can lie above what the accounts suggest
MAX_UNDER = 200  # and below: further, since a company in distress is worth little


class _Fact(msgspec.Struct, gc=False):
    end: date
    val: float | None
    form: str
    filed: date
    start: date | None = None


class _Concept(msgspec.Struct):
    units: dict[str, list[_Fact]] = {}


class _Company(msgspec.Struct):
    facts: dict[str, dict[str, msgspec.Raw]] = {}  # few concepts need decoding


def ranking_year(filed: date) -> int:
    """The year whose ranking is the first to see a filing."""
    return filed.year + (filed > training_cutoff(filed.year))


def sizes(companyfacts: bytes) -> dict[int, float]:
    """The size in dollars for each year's ranking, from what was filed by that year's cutoff.

    It is the 10-K's float, with any slip of scale undone. A float that is given only by share class is not
    in the facts, or is zero, and so is that of a company just spun off: then the accounts give an estimate.
    That needs earnings per share, which a wholly owned subsidiary does not report.
    """
    found: dict[int, float] = {}
    floats: list[float] = []
    for year, filed in sorted(_filed_by_year(companyfacts).items()):
        guesses = _guesses(filed)
        if (public_float := filed.get(FLOAT, 0)) <= 0:
            if guesses and not filed.keys().isdisjoint(PER_SHARE):
                found[year] = median(max(guess, 0) for guess in guesses)
            continue
        if guesses:
            # Losses show how large a company may be, but never that it is worth more than it says.
            found[year] = _rescaled(public_float, median_low(guesses), median_high(map(abs, guesses)))
        elif floats:  # a combined filing's accounts can be under another CIK
            found[year] = _rescaled(public_float, 0, min(floats))
        floats.append(public_float)
    return found


def _guesses(filed: dict[str, float]) -> list[float]:
    """The float that each line of the accounts suggests."""
    lines = {concepts: next(filter(None, map(filed.get, concepts)), 0) for concepts in MULTIPLES}
    return [MULTIPLES[concepts] * value for concepts, value in lines.items() if value]


def _rescaled(public_float: float, low: float, high: float) -> float:
    """The float, or where it is out of reach of the guesses, its nearest multiple by a power of 1,000."""
    if low / MAX_UNDER <= public_float <= high * MAX_OVER:
        return public_float
    guess = low if public_float < low else high
    return public_float * SLIP ** round(log(guess / public_float, SLIP))


def _filed_by_year(companyfacts: bytes) -> dict[int, dict[str, float]]:
    """For each ranking that sees a new 10-K, each concept's latest value in the twelve months' filings."""
    wanted = {FLOAT, *PER_SHARE, *(concept for concepts in MULTIPLES for concept in concepts)}
    years: dict[int, dict[str, float]] = defaultdict(dict)
    with_10k = set()
    for concepts in msgspec.json.decode(companyfacts, type=_Company).facts.values():
        for name in wanted & concepts.keys():
            units = msgspec.json.decode(concepts[name], type=_Concept).units
            facts = units.get("USD/shares" if name in PER_SHARE else "USD", [])
            for fact in sorted(facts, key=lambda fact: (fact.end, fact.filed)):
                year = ranking_year(fact.filed)
                if fact.form in ORIGINAL_10K:
                    with_10k.add(year)
                elif name == FLOAT:
                    continue
                whole_year = not fact.start or (fact.end - fact.start).days >= YEAR_DAYS[0]
                if fact.val is not None and (whole_year or name in PER_SHARE):
                    years[year][name] = fact.val
    return {year: years[year] for year in with_10k}
