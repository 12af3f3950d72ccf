"""Candidates from the document's facts, with or without dimensions, each beside the words that print it."""

import re
from collections import defaultdict
from collections.abc import Iterator
from statistics import fmean

from corecast.core_earnings.categories import CATEGORIES
from corecast.core_earnings.filing.candidates import Candidate, Source
from corecast.core_earnings.filing.dating import is_dated_now
from corecast.core_earnings.filing.kinds import COSTS, family, kinds_of, may_hold
from corecast.core_earnings.filing.statements import Document
from corecast.core_earnings.filing.wording import CHANGE, DISCONTINUED, NOT_BOOKED, RECURS, STEMS, direction
from corecast.core_earnings.printed.amounts import Figure
from corecast.core_earnings.printed.layout import sentence_at
from corecast.core_earnings.printed.rows import is_row

_WORD = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+")
_NO_FLOW = re.compile(
    r"reserve|\btax|pro forma|expected|to date|cumulative|fair value measurement|consideration transferred"
    r"|awarded|damages|cash flow|obligation|allowance|derivative|oci\b|noncash|increase decrease|reclassif"
    r"|settlements?$|adjustments to|stock issued|upward|downward|gross|assets? acquired|revenue"
    r"|(?<!contingent consideration )liabilit(?:y|ies)$|defined benefit plan (?!recognized net gain)"
)
_NO_ITEM = re.compile(
    r"Forecast|Subsequent|Reclassification|Accumulated|ProForma|EquityComponents|Parent|Scenario"
)
# The words of standard tags that say what they are not.
_EXCLUDED = re.compile(r" excluding goodwill| not discontinued operation| before tax")
_GAIN = re.compile(
    r"\b(?:gains?|(?<!termination )(?<!employee )benefit|credits?|reversals?|recover(?:y|ies))\b"
)
_CHARGE = re.compile(r"charge|cost|expense|loss|impair|write")
# The words before an amount that stands on a day. Some filers tag it as the period's charge.
_BALANCE = re.compile(
    r"(?:as of|at) \w+ \d\d?,(?!.*(?:record|recogniz|incurred|ended|during)).* (?:were|was) \$$"
)
_LIST = re.compile(r"^[\d.,]*\d(?: [mb]illion)?(?:,? (?:and )?\$[\d.,]*\d(?: [mb]illion)?)*")
BEFORE, AFTER = 180, 80  # characters beside an amount that may describe it


def concept_words(concept: str) -> str:
    """A tag's name as lower-case words."""
    return _EXCLUDED.sub("", " ".join(_WORD.findall(concept.partition(":")[2])).lower())


def tagged_items(document: Document) -> Iterator[Candidate]:
    """Each tag's total, or where it has only facts with dimensions, the largest of them."""
    by_concept, by_size = defaultdict(list), defaultdict(list)
    for concept, dimensions, value in document.facts.own:
        by_size[abs(value)].append(concept)
        if not dimensions or not (_NO_ITEM.search(dimensions) or DISCONTINUED.search(dimensions)):
            by_concept[concept].append((dimensions is None, abs(value), value))
    for concept, facts in by_concept.items():
        words = concept_words(concept)
        if (
            not re.search(STEMS, words)
            or not (kinds := kinds_of(words))
            or RECURS.search(words)
            or _NO_FLOW.search(words)
        ):
            continue
        if kinds[0] == "contingent_consideration" and not re.search("change|gain|loss|expense", words):
            continue
        way = direction(words) or CATEGORIES[kinds[0]].sign or int("change in amount" in words)
        _, size, value = max(facts)
        is_certain = concept.startswith("us-gaap:") and all(
            kinds_of(concept_words(each)) == kinds for each in by_size[size]
        )
        earlier = document.facts.earlier.get(concept, [])
        if value in earlier:  # An old amount, which the filer tags again each year.
            continue
        if way and (found := _as_printed(document, way * value, kinds, is_certain)):
            yield found._replace(
                may_hold=may_hold(words), is_new=bool(earlier) and 2 * fmean(map(abs, earlier)) < size
            )


def _as_printed(
    document: Document, amount: float, kinds: tuple[str, ...], is_certain: bool
) -> Candidate | None:
    """A fact with the row or sentence that prints it as a gain or a charge.

    The passage must name the fact's kind too, unless no other kind of fact has this amount.
    """
    flows = {row.index_ for row in document.cash_flows[1]} if document.cash_flows else set()
    unnamed = None
    for index, figure, step in document.printings.of(abs(amount)):
        line = document.lines[index]
        if is_row(line):
            passage, description = line, line.partition("|")[0].strip()
            words = near = description.lower()
            if RECURS.search(words):
                continue
        else:
            (start, passage), description = sentence_at(line, figure.start), CATEGORIES[kinds[0]].description
            words, at = passage.lower(), figure.start - start
            near = words[max(at - BEFORE, 0) : at - 1].rpartition("$")[2] + _up_to_next(
                words[at : at + AFTER]
            )
            if is_dated_now(document, index, figure) is False or _BALANCE.match(words[:at]):
                continue
            if not (_GAIN.search(near) or _CHARGE.search(near)) or CHANGE.search(words[max(at - 30, 0) : at]):
                continue
        signed = _signed(amount, kinds[0], near, None if is_row(line) else figure)
        found = Candidate(Source.TAG, index, index, kinds, description, signed, step, passage)
        if family(kinds[0]) in map(family, kinds_of(words)):
            return found
        if is_certain and figure.precision > 1 and re.search("charge|gain|loss", near) and not kinds_of(near):
            unnamed = unnamed or (
                found if index in flows or not (is_row(line) or NOT_BOOKED.search(words)) else None
            )
    return unnamed


def _up_to_next(words: str) -> str:
    """The words after an amount, past any list that it opens and up to the next clause with an amount."""
    return re.split(r"(?:,| and) [^$]*\$|\$", _LIST.sub("", words))[0]


def _signed(amount: float, kind: str, words: str, in_sentence: Figure | None) -> float:
    """A fact's amount with the sign of the words beside it, where they give one. Tags often have it wrong."""
    if in_sentence and (both := re.search(r"(?:gain|loss)\w* \((?:gain|loss)\w*\)", words)):
        return abs(amount) * direction(both[0]) * (-1 if in_sentence.is_negative else 1)
    gain, charge = _GAIN.search(words), (_CHARGE.search(words) if kind in COSTS else "loss" in words)
    if in_sentence and "gain" in words and "loss" not in words:
        return -abs(amount)
    return amount if bool(gain) == bool(charge) else -abs(amount) if gain else abs(amount)
