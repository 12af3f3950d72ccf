"""Check a model's quote against the filing, and read the amount from the filing's own words."""

import re
from bisect import bisect_right
from collections.abc import Iterable, Iterator
from itertools import accumulate, islice
from typing import NamedTuple

from corecast.core_earnings.printed.amounts import NUMBER, Figure, figures
from corecast.core_earnings.printed.layout import Layout, sentences
from corecast.core_earnings.printed.rows import is_row

_WORD = re.compile(rf"{NUMBER}|[^\W\d_]+")
LONGEST_QUOTE = 1200  # characters


class Rejected(Exception):
    """Why a model's claim does not count."""


class Cited(NamedTuple):
    """A figure that the filing prints."""

    line: int
    figure: Figure
    scale: float
    words: str  # the filing's own spelling of the quote

    @property
    def size(self) -> float:
        return self.figure.times(self.scale)

    @property
    def rounding(self) -> float:
        """Half a unit of the last digit printed."""
        return self.scale / 10 ** len(self.figure.digits.partition(".")[2]) / 2


class Quotes:
    """Finds quotes in a filing.

    Words and numbers must match whole and in order. Spacing, case and punctuation may differ.
    """

    def __init__(self, layout: Layout) -> None:
        self._layout = layout
        self._words = list(_WORD.finditer(layout.text))
        self._joined = _join(word[0] for word in self._words)
        self._line_starts = [0, *accumulate(len(line) + 1 for line in layout.lines)]

    def spans(self, quote: str) -> list[tuple[int, int]]:
        """Where the quote is in the filing's text, as pairs of offsets. Raises Rejected if it is nowhere."""
        words = _WORD.findall(quote)
        if len(quote) > LONGEST_QUOTE or not any(word.isalpha() for word in words):
            raise Rejected("the quote is too long, or has no words, so it shows nothing")
        places = re.finditer(f"(?={re.escape(_join(words))})", self._joined)
        firsts = [self._joined.count(" ", 0, place.start()) for place in islice(places, 50)]
        if not firsts:
            raise Rejected("the quote is not in the filing")
        return [(self._words[first].start(), self._words[first + len(words) - 1].end()) for first in firsts]

    def cite(self, quote: str, amount: str, is_money: bool = True) -> Cited:
        """The filing's own figure for an amount in a quote. Raises Rejected unless it is this year's."""
        spans, claimed = self.spans(quote), next(figures(amount), None)
        found = [
            each for span in spans for each in self._cited(*span) if claimed and _is_claimed(each, claimed)
        ]
        if not found:
            raise Rejected("the amount is not in the quote")
        found = [
            each
            for each in found
            if not each.figure.is_year and (not is_money or self._layout.is_dollars(*each[:2]))
        ]
        if not found:
            raise Rejected(
                "the number is a year, a count, a percentage, a per-share figure or not in dollars"
            )
        years = [self._layout.other_period(each.line, each.figure) for each in found]
        now = [each for each, year in zip(found, years, strict=True) if not year]
        if any(years):  # The same row in a table with no years does not outweigh that.
            lines = self._layout.lines
            now = [
                each for each in now if not is_row(lines[each.line]) or self._layout.years_above(each.line)
            ]
        if not now:
            raise Rejected(f"the amount belongs to {next(filter(None, years))}")
        return now[0]

    def around(self, cited: Cited) -> tuple[str, str]:
        """The line before and after a figure, wherever the quote stops. A cell has just its label."""
        line, start = self._layout.lines[cited.line], cited.figure.start
        if is_row(line) and start > line.index("|"):
            return line.partition("|")[0], ""
        return line[:start], line[start + len(cited.figure.digits) :]

    def sentences(self, quote: str) -> Iterator[str]:
        """The whole sentence in which a quote starts, for each place that has it."""
        for start, _ in self.spans(quote):
            index = bisect_right(self._line_starts, start) - 1
            offset = start - self._line_starts[index]
            yield [text for first, text in sentences(self._layout.lines[index]) if first <= offset][-1]

    def _cited(self, start: int, end: int) -> Iterator[Cited]:
        # Brackets and a unit that the quote stops short of belong to it.
        closing = re.compile(r"\)?(?: (?:thousand|million|billion))?").match(self._layout.text, end)
        words = self._layout.text[start : closing.end() if closing else end]
        first, last = (bisect_right(self._line_starts, place) - 1 for place in (start, end))
        for index in range(first, last + 1):
            for figure in figures(self._layout.lines[index]):
                if start <= self._line_starts[index] + figure.start < end:
                    yield Cited(index, figure, self._layout.scale(index, figure), words)


def _join(words: Iterable[str]) -> str:
    return f" {' '.join(words).casefold()} "


def _is_claimed(cited: Cited, claimed: Figure) -> bool:
    """Whether the filing's figure is the claimed one: in its digits, or as an amount in another unit."""
    return cited.figure.number == claimed.number or cited.size == claimed.times(claimed.scale or 1)
