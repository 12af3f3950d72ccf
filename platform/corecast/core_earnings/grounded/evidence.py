"""Choose the passages of a report that can hold a non-recurring item, within a budget of tokens."""

from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import groupby, islice
from typing import NamedTuple

from corecast.core_earnings.filing.method import find_items
from corecast.core_earnings.filing.statements import document_of
from corecast.core_earnings.findings import Findings, Reported
from corecast.core_earnings.grounded.essentials import essentials
from corecast.core_earnings.grounded.passages import Piece, context, own_amounts, ranked, surroundings
from corecast.core_earnings.grounded.tags import Tags
from corecast.core_earnings.printed.layout import Layout
from corecast.filings.reader import Filing
from corecast.llm.tokens import count_tokens

ITEMS = ("3", "7", "7A", "8", "I-1", "I-2", "II-1")
MOST_HINTS = 25  # of each kind
HINT_SHARE = 0.06  # of the budget, for each kind
MATERIAL = 0.01  # of net income. A smaller amount's passage ranks lower.
EXPLAINS = 5.0  # the score of a sentence that is sent though it has no amount
PROMISING = 6.0  # the score of a passage that is sent with the rest of its table or paragraph
CONSIDERED = 1.2  # times the budget: the passages, best worded first, whose amounts are looked at
MOST_PASSAGES = 700  # that are looked at, which bounds the time that a long filing takes
CHARACTERS = 4  # a token, roughly


class Passage(NamedTuple):
    score: float
    piece: Piece
    amounts: set[float]


def select_evidence(filing: Filing, budget: int) -> str:
    """The statements and the likeliest rows and sentences in the filing's order, and then hints."""
    document, found = document_of(filing), find_items(filing, Reported())
    layout = document.layout
    room = int(HINT_SHARE * budget)
    hints = [
        *_listed(
            "Candidates that simple rules found, in dollars; a charge is positive:", _candidates(found), room
        ),
        *_listed("Tagged XBRL facts of this period, in dollars:", Tags(filing).lines.values(), room),
    ]
    excerpts = _Excerpts(layout, budget - sum(count_tokens(line) + 1 for line in hints))
    for piece in essentials(document):
        excerpts.add(piece)
    passages = _by_promise(layout, _relevant_lines(filing, layout), found, budget)
    # An amount that two passages already explain waits until every other has had its turn.
    seen, repeats = Counter[float](), []
    for passage in passages:
        if passage.amounts and all(seen[each] >= 2 for each in passage.amounts):
            repeats.append(passage)
        elif excerpts.add(passage.piece):
            seen.update(passage.amounts)
            if passage.score >= PROMISING:
                excerpts.add(passage.piece, *surroundings(layout, passage.piece))
    for passage in repeats:
        excerpts.add(passage.piece)
    return "\n".join([*excerpts.in_order(), *hints])


class _Excerpts:
    """The pieces chosen so far, and the tokens that are left."""

    def __init__(self, layout: Layout, budget: int) -> None:
        self._layout, self._left, self._chosen = layout, budget, set[Piece]()

    def add(self, piece: Piece, *more: Piece) -> bool:
        """Take a piece with its context and any more, if they all fit."""
        if len(piece.text) > CHARACTERS * self._left:
            return False
        new = {piece, *more, *context(self._layout, piece)} - self._chosen
        if (cost := sum(count_tokens(each.text) + 1 for each in new)) > self._left:
            return False
        self._left -= cost
        self._chosen |= new
        return True

    def in_order(self) -> Iterator[str]:
        """The text in the filing's order: a line for each run of sentences, and a blank one at a gap."""
        last = None
        for index, pieces in groupby(sorted(self._chosen), key=lambda piece: piece.line):
            line, end = "" if last in (None, index - 1) else "\n", 0
            for _, start, text in pieces:
                if start >= end:
                    line += ("" if not end else " " if start == end + 1 else "\n\n") + text
                    end = start + len(text)
            yield line
            last = index


def _by_promise(layout: Layout, lines: list[int], found: Findings, budget: int) -> list[Passage]:
    """The passages that may tell of the report's period, by their words and the size of their amounts."""
    material = MATERIAL * abs(found.reported.net_income or 0)
    candidates = {abs(each.amount) for each in found.adjustments}
    passages: dict[str, Passage] = {}
    characters = CONSIDERED * CHARACTERS * budget
    for score, piece in ranked(layout, lines)[:MOST_PASSAGES]:
        if piece.text in passages:
            continue
        amounts = set(own_amounts(layout, piece))
        if amounts or (score >= EXPLAINS and "$" not in piece.text and "|" not in piece.text):
            size = min(max(amounts, default=0) / material, 1) if material else 1
            score *= (0.4 + 0.6 * size**0.5) * (2 if amounts & candidates else 1)
            passages[piece.text] = Passage(score, piece, amounts)
            if (characters := characters - len(piece.text)) < 0:
                break
    return sorted(passages.values(), key=lambda passage: -passage.score)


def _relevant_lines(filing: Filing, layout: Layout) -> list[int]:
    """The lines of the Items that discuss results, or all where the reader could not find those."""
    text = "\n".join(filing.sections[item] for item in ITEMS if item in filing.sections)
    if not (filing.discussion and filing.statements and len(text) > len(filing.text) / 5):
        return list(range(len(layout.lines)))
    relevant = set(text.split("\n"))
    return [index for index, line in enumerate(filing.text.split("\n")) if line in relevant]


def _candidates(found: Findings) -> Iterator[str]:
    for each in sorted(found.adjustments, key=lambda each: -abs(each.amount)):
        yield f"{each.description[:80]} = {each.amount:+,.0f}"


def _listed(title: str, lines: Iterable[str], room: int) -> list[str]:
    """A title and as many of its lines as fit, or nothing."""
    kept, room = [], room - count_tokens(title)
    for line in islice(lines, MOST_HINTS):
        if (room := room - count_tokens(line) - 1) >= 0:
            kept.append(line)
    return [f"\n{title}", *kept] if kept else []
