"""Whether the filing shows one amount to be a part of another, though their kinds differ."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from corecast.core_earnings.filing.candidates import Candidate, Source
from corecast.core_earnings.filing.kinds import family, kinds_of
from corecast.core_earnings.filing.statements import Document
from corecast.core_earnings.printed.amounts import Figure, figures
from corecast.core_earnings.printed.grids import last_digit
from corecast.core_earnings.printed.layout import sentence_at
from corecast.core_earnings.printed.rows import is_row

_INCLUDES = re.compile(r"includ|consist|compris|compos|of which|of this|of these")
_WITHIN = re.compile(
    r"(?:included|recorded|reported|classified|recognized|reflected|presented) (?:\w+ ){0,4}(?:in|within"
    r"|as) (.{0,70})"
)
_OF_STAFF = re.compile(r"severance|employee|workforce")
NEARBY = 12  # lines


class Printed(NamedTuple):
    """A part of an amount."""

    dollars: float
    step: float
    kinds: tuple[str, ...] = ()

    def holds(self, item: Candidate) -> bool:
        """Whether it is the item, or a larger amount of the item's family."""
        is_kin = family(item.kinds[0]) in map(family, self.kinds)
        is_same = item.prints(self.dollars, self.step) and abs(self.dollars) >= 10 * self.step
        return is_same or (is_kin and item.size <= abs(self.dollars))


class Parts:
    """The parts of a document's amounts, as its tables add them up and its sentences list them."""

    def __init__(self, document: Document, candidates: list[Candidate]) -> None:
        self._listed_items = [each for each in candidates if each.source < Source.TAG]
        self._document = document
        face = document.income
        self._on_face = [row.number * face.scale for row in face.rows] if face else []
        self._parts: dict[Candidate, list[Printed]] = {}

    def is_within(self, part: Candidate, whole: Candidate) -> bool:
        if part.size > 3 * whole.size or part.is_tax != whole.is_tax:
            return False
        if part.source >= Source.TAG and part.size <= whole.size:
            said = _WITHIN.search(part.evidence.lower())
            if said and whole.kinds[0] in kinds_of(said[1]):
                return True
        # The goodwill that a new standard writes off is inside that change's cumulative effect.
        is_changed = (part.kinds[0], whole.kinds[0]) == ("goodwill_impairment", "accounting_change")
        if is_changed and part.source >= Source.TAG and part.amount <= whole.amount:
            return True
        if self._is_in_restructuring(part, whole):
            return True
        if whole not in self._parts:
            self._parts[whole] = [
                each
                for index, figure, _ in self._document.printings.of(whole.size, or_rounded=True)
                for each in (self._added_up if is_row(self._document.lines[index]) else self._listed)(
                    whole, index, figure
                )
            ]
        return any(each.holds(part) for each in self._parts[whole])

    def are_side_by_side(self, one: Candidate, other: Candidate) -> bool:
        """Whether one table lists two candidates of different kinds as two of its items."""
        places = [
            {
                (each.listed_in, each.line)
                for each in self._listed_items
                if each.kinds[0] == item.kinds[0] and each.amount == item.amount
            }
            for item in (one, other)
        ]
        is_apart = any(a[0] == b[0] and a[1] != b[1] for a in places[0] for b in places[1])
        return is_apart and one.kinds[0] != other.kinds[0]

    def _is_in_restructuring(self, part: Candidate, whole: Candidate) -> bool:
        """Whether a smaller charge is presumed to be inside a restructuring, which filers define broadly.

        That is an impairment with no row on the face, or any charge that the restructuring's note describes.
        """
        if (
            whole.kinds[0] != "restructuring"
            or not 0 < part.amount < whole.amount
            or part.source == Source.FACE
        ):
            return False
        if part.kinds[0] == "asset_impairment":
            return not _OF_STAFF.search(whole.description.lower()) and not any(
                map(part.prints, self._on_face)
            )
        if part.source < Source.TAG or "other" not in whole.description.lower():
            return False
        titles = self._document.titles_above(part.line, NEARBY)
        if any("restructuring" in kinds_of(title) for title in titles[-2:]):
            return True
        lines = (index for index, _, _ in self._document.printings.of(whole.size, or_rounded=True))
        return any(-NEARBY < part.line - index < NEARBY for index in lines)

    def _added_up(self, whole: Candidate, index: int, figure: Figure) -> Iterator[Printed]:
        grid = self._document.printings.grids.get(index)
        if grid and (mark := re.search(r"\(\w\)(?= \|)", self._document.lines[index])):
            below = range(grid.body.stop, min(grid.body.stop + NEARBY, len(self._document.lines)))
            for note in [each for each in below if self._document.lines[each].startswith(mark[0])][:1]:
                yield from self._amounts(note, 0, len(self._document.lines[note]))
        if grid and grid is not self._document.income:
            for each in self._document.sums(grid):
                if each.total.index_ == index and abs(each.total.number) == float(figure.number):
                    yield from (
                        Printed(row.number * grid.scale, row.cell.step * grid.scale, kinds_of(row.words))
                        for row in each.parts
                    )

    def _listed(self, whole: Candidate, index: int, figure: Figure) -> Iterator[Printed]:
        line = self._document.lines[index]
        if family(whole.kinds[0]) not in map(family, kinds_of(sentence_at(line, figure.start)[1].lower())):
            return
        if said := _INCLUDES.search(line, figure.start, figure.start + 150):
            start, sentence = sentence_at(line, said.start())
            yield from self._amounts(index, said.start(), start + len(sentence))

    def _amounts(self, index: int, start: int, stop: int) -> Iterator[Printed]:
        for each in figures(self._document.lines[index][:stop]):
            if each.start > start and each.has_dollar_sign:
                scale = self._document.layout.scale(index, each)
                yield Printed(each.times(scale), scale * last_digit(each.digits))
