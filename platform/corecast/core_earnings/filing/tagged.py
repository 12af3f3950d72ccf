"""Candidates from the document's facts, with or without dimensions, each beside the words that print it."""

import re
from collections import defaultdict
from collections.abc import Iterator

from corecast.core_earnings.categories import CATEGORIES
from corecast.core_earnings.filing.candidates import Candidate, Source
from corecast.core_earnings.filing.kinds import RECURS, direction, family, kinds_of, may_hold
from corecast.core_earnings.filing.statements import Document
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
    r"Discontinued|Forecast|Subsequent|Reclassification|Accumulated|ProForma|EquityComponents|Parent|Scenario"
)
# The words of standard tags that say what they are not.
_EXCLUDED = re.compile(r" excluding goodwill| not discontinued operation| before tax")


def concept_words(concept: str) -> str:
    """A tag's name as lower-case words."""
    return _EXCLUDED.sub("", " ".join(_WORD.findall(concept.partition(":")[2])).lower())


def tagged_items(document: Document) -> Iterator[Candidate]:
    """Each tag's total, and its largest fact, which may be one with dimensions."""
    by_concept = defaultdict(list)
    for concept, dimensions, value in document.facts.select("concept", "dimensions", "value").rows():
        if not _NO_ITEM.search(dimensions or ""):
            by_concept[concept].append((dimensions is None, abs(value), value))
    for concept, facts in by_concept.items():
        words = concept_words(concept)
        if not (kinds := kinds_of(words)) or RECURS.search(words) or _NO_FLOW.search(words):
            continue
        if kinds[0] == "contingent_consideration" and not re.search("change|gain|loss|expense", words):
            continue
        way = direction(words) or CATEGORIES[kinds[0]].sign or int("change in amount" in words)
        if way and (found := _as_printed(document, way * max(facts)[2], kinds)):
            yield found._replace(may_hold=may_hold(words))


def _as_printed(document: Document, amount: float, kinds: tuple[str, ...]) -> Candidate | None:
    """A fact with the row or sentence that prints it and names its kind, or else its row of the
    cash flows.
    """
    flows = {row.index_: row for row in document.cash_flows[1]} if document.cash_flows else {}
    for index, figure, step in document.printings(abs(amount)):
        line = document.lines[index]
        passage = line if is_row(line) else sentence_at(line, figure.start)[1]
        label = passage.partition("|")[0].strip()
        words = label.lower()
        is_named = family(kinds[0]) in map(family, kinds_of(words))
        if is_row(line) and RECURS.search(words):
            continue
        if is_named or (index in flows and not kinds_of(words) and direction(words)):
            description = label if is_row(line) else CATEGORIES[kinds[0]].description
            # Filers often tag a sign wrongly, and seldom call a gain a loss.
            if (
                not is_row(line)
                and ("gain" in words) != bool(re.search("loss|charge", words))
                and "sale" in kinds[0]
            ):
                amount = abs(amount) * (-1 if "gain" in words else 1)
            return Candidate(Source.TAG, index, index, kinds, description, amount, step, passage)
    return None
