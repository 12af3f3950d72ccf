"""Check a model's quote against the filing, and read the amount from the filing's own words."""

import re
from bisect import bisect_right
from collections.abc import Iterator
from itertools import accumulate, islice
from typing import NamedTuple

from corecast.core_earnings.grounded.answer import Claim
from corecast.core_earnings.grounded.tags import Tags
from corecast.core_earnings.printed.amounts import NUMBER, Figure, figures
from corecast.core_earnings.printed.layout import is_cell, layout_of, sentence_at
from corecast.filings.reader import Filing

_WORD = re.compile(rf"{NUMBER}|[^\W\d_]+")
_CLOSING = re.compile(r"\)?%?(?: (?:thousand|million|billion))?")
LONGEST_QUOTE = 1200  # characters
MOST_PLACES = 50
TAGGED = -1  # the line of a fact that is quoted by its tag


class Rejected(Exception):
    """Why a model's claim does not count."""


class Cited(NamedTuple):
    """A figure that the filing prints."""

    line: int
    figure: Figure
    scale: float  # the dollars that one of its units stands for
    words: str  # the filing's own spelling of the quote
    text: str  # its whole line

    @property
    def place(self) -> tuple[str, int, int]:
        return self.text, self.line, self.figure.start

    @property
    def size(self) -> float:
        return self.figure.times(self.scale)

    @property
    def rounding(self) -> float:
        """Half a unit of the last digit printed."""
        return self.scale / 10 ** len(self.figure.digits.partition(".")[2]) / 2

    @property
    def around(self) -> tuple[str, str]:
        """The line before and after the figure, wherever the quote stops. A cell has just its label."""
        if is_cell(self.text, self.figure):
            return self.text.partition("|")[0], ""
        return self.text[: self.figure.start], self.text[self.figure.start + len(self.figure.digits) :]


class Quotes:
    """Finds quotes in a filing.

    Words and numbers must match whole and in order. Spacing, case and punctuation may differ.
    """

    def __init__(self, filing: Filing) -> None:
        self.layout, self._tags = layout_of(filing), Tags(filing)
        self._lower = _lower(self.layout.text)
        self._line_starts = [0, *accumulate(len(line) + 1 for line in self.layout.lines)]

    def cite(self, claim: Claim, in_dollars: bool = True) -> Cited:
        """The filing's own figure for an amount in a quote. Raises Rejected unless it is of this period."""
        claimed = next(figures(claim.amount), None)
        printed = self._tagged(claim.quote) or [
            each for span in self._spans(claim.quote) for each in self._printed(*span)
        ]
        if not (found := [each for each in printed if claimed and _is_claimed(each, claimed)]):
            raise Rejected("the amount is not in the quote")
        if found[0].line == TAGGED:
            return found[0]
        found = [each for each in found if not each.figure.is_year]
        if not (found := [each for each in found if not in_dollars or self.layout.is_dollars(*each[:2])]):
            raise Rejected(
                "the number is a year, a count, a percentage, a per-share figure or not in dollars"
            )
        others = list(map(self._other_period, found))
        own = [each for each, other in zip(found, others, strict=True) if not other]
        if any(others):  # The same row in a table with no years does not outweigh that.
            own = [each for each in own if not is_cell(each.text, each.figure) or self._is_dated(each)]
        if not own:
            raise Rejected(f"the amount belongs to {next(filter(None, others))}")
        return own[0]

    def sentences(self, quote: str) -> Iterator[str]:
        """The whole sentence in which a quote starts, for each place that has it."""
        for start, _ in self._spans(quote):
            index = bisect_right(self._line_starts, start) - 1
            yield sentence_at(self.layout.lines[index], start - self._line_starts[index])[1]

    def _other_period(self, cited: Cited) -> str | None:
        """The other period of a figure. Its tags decide where the layout names no period, or only an old one.

        A sentence may date a plan by the year that it began. Fewer than three digits match a tag by chance.
        """
        other = self.layout.other_period(cited.line, cited.figure)
        if cited.figure.precision < 3 or self._is_dated(cited):
            return other
        if cited.size in self._tags.of_other_periods:
            return other or "another period, by its tag"
        return None if cited.size in self._tags.lines and not is_cell(cited.text, cited.figure) else other

    def _is_dated(self, cited: Cited) -> bool:
        if is_cell(cited.text, cited.figure):
            return bool(self.layout.years_above(cited.line))
        return str(self.layout.periods.year) in sentence_at(cited.text, cited.figure.start)[1]

    def _tagged(self, quote: str) -> list[Cited]:
        """The fact that a quote names, if it is one of the evidence's lines of tagged facts."""
        lines = (line for line in self._tags.lines.values() if line == quote.strip())
        return [Cited(TAGGED, [*figures(line)][-1], 1.0, line, line) for line in lines]

    def _spans(self, quote: str) -> list[tuple[int, int]]:
        """Where the quote is in the filing's text, as pairs of offsets. Raises Rejected if it is nowhere."""
        words = _WORD.findall(_lower(quote))
        if len(quote) > LONGEST_QUOTE or not any(word.isalpha() for word in words):
            raise Rejected("the quote is too long, or has no words, so it shows nothing")
        if not (spans := list(islice(self._matches(words), MOST_PLACES))):
            raise Rejected("the quote is not in the filing")
        return spans

    def _matches(self, words: list[str]) -> Iterator[tuple[int, int]]:
        """Each run of these words. Only the text around a rare one of them is cut into words."""
        text, reach = self._lower, sum(len(word) + 8 for word in words) + 200
        likely = sorted(dict.fromkeys(words), key=lambda word: -len(word) * (1 if word.isalpha() else 3))
        rare = min(likely[:4], key=text.count)
        before, at = words.index(rare), -1
        while (at := text.find(rare, at + 1)) >= 0:
            start = max(0, at - reach)
            if not all(text.find(word, start, at + reach) >= 0 for word in likely):
                continue
            near = list(_WORD.finditer(text, start, at + reach))
            first = bisect_right(near, at, key=re.Match.start) - 1 - before
            run = near[max(first, 0) : first + len(words)]
            if [each[0] for each in run] == words and run[before].start() == at:
                yield run[0].start(), run[-1].end()

    def _printed(self, start: int, end: int) -> Iterator[Cited]:
        # Brackets and a unit that the quote stops short of belong to it.
        closing = _CLOSING.match(self.layout.text, end)
        words = self.layout.text[start : closing.end() if closing else end]
        first, last = (bisect_right(self._line_starts, place) - 1 for place in (start, end))
        for index in range(first, last + 1):
            for figure in figures(line := self.layout.lines[index]):
                if start <= self._line_starts[index] + figure.start < end:
                    yield Cited(index, figure, self.layout.scale(index, figure), words, line)


def _lower(text: str) -> str:
    """The text in lower case, at the same offsets. Only `İ` would grow."""
    return text.replace("İ", "I").lower()


def _is_claimed(cited: Cited, claimed: Figure) -> bool:
    """Whether the filing's figure is the claimed one: in its digits, or as an amount in another unit."""
    return cited.figure.number == claimed.number or cited.size == claimed.times(claimed.scale or 1)
