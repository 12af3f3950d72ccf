"""Whether the filing shows one amount to be a part of another, though their kinds differ."""

import re
from collections.abc import Iterator

from corecast.core_earnings.filing.candidates import Candidate, Source
from corecast.core_earnings.filing.kinds import family, kinds_of
from corecast.core_earnings.filing.statements import Document
from corecast.core_earnings.printed.amounts import Figure, figures
from corecast.core_earnings.printed.layout import sentence_at
from corecast.core_earnings.printed.rows import is_row
from corecast.core_earnings.printed.sums import find_sums

_INCLUDES = re.compile(r"includ|consist|compris|compos|of which|of this|of these")
_WITHIN = re.compile(
    r"(?:included|recorded|reported|classified|recognized|reflected|presented) (?:\w+ ){0,4}(?:in|within"
    r"|as) (.{0,70})"
)
Printed = tuple[float, float]  # a size, and the dollars in its last digit


class Parts:
    """The parts of a document's amounts, as its tables add them up and its sentences list them."""

    def __init__(self, document: Document) -> None:
        self._document = document
        self._parts: dict[Candidate, list[Printed]] = {}

    def is_within(self, part: Candidate, whole: Candidate) -> bool:
        if part.size > 3 * whole.size or part.is_tax != whole.is_tax:
            return False
        if part.source >= Source.TAG and part.size <= whole.size:
            said = _WITHIN.search(part.evidence.lower())
            if said and whole.kinds[0] in kinds_of(said[1]):
                return True
        if whole not in self._parts:
            self._parts[whole] = [
                each
                for index, figure, _ in self._document.printings(whole.size, or_rounded=True)
                for each in (self._added_up if is_row(self._document.lines[index]) else self._listed)(
                    whole, index, figure
                )
            ]
        return any(part.prints(size, step) for size, step in self._parts[whole])

    def _added_up(self, whole: Candidate, index: int, figure: Figure) -> Iterator[Printed]:
        grid = self._document.grid_at(index)
        if grid and grid is not self._document.income:
            for each in find_sums(grid.rows):
                if each.total.index_ == index and abs(each.total.number) == float(figure.number):
                    yield from ((row.number * grid.scale, row.cell.step * grid.scale) for row in each.parts)

    def _listed(self, whole: Candidate, index: int, figure: Figure) -> Iterator[Printed]:
        line = self._document.lines[index]
        if family(whole.kinds[0]) not in map(family, kinds_of(sentence_at(line, figure.start)[1].lower())):
            return
        if said := _INCLUDES.search(line, figure.start, figure.start + 150):
            start, sentence = sentence_at(line, said.start())
            for each in figures(line[: start + len(sentence)]):
                if each.start > said.start() and each.has_dollar_sign:
                    scale = self._document.layout.scale(index, each)
                    yield each.times(scale), scale / 10 ** len(each.digits.partition(".")[2])
