"""An amount that may be an item, as one part of the filing prints it."""

from enum import IntEnum
from typing import NamedTuple

from corecast.core_earnings.categories import CATEGORIES, IS_TAX
from corecast.core_earnings.filing.kinds import kinds_of, may_hold
from corecast.core_earnings.printed.grids import Grid, Row

DISTINCT = 20  # steps of rounding. Smaller amounts are often equal by chance.


class Source(IntEnum):
    """Where a candidate is printed, from the most trusted to the least."""

    FACE = 0
    OWN_TABLE = 1
    CASH_FLOWS = 2
    TAX_TABLE = 3
    TAG = 4
    SENTENCE = 5


class Candidate(NamedTuple):
    source: Source
    listed_in: int  # names a list whose members do not overlap, such as a table
    line: int
    kinds: tuple[str, ...]  # that it names; the first is its category
    description: str
    amount: float  # dollars; positive is a charge
    step: float  # dollars in its last printed digit
    evidence: str
    may_hold: tuple[str, ...] = ()  # further kinds that it may include
    stated_tax: float | None = None
    is_after_tax: bool = False
    is_inferred: bool = False
    is_new: bool = False  # whether its table shows that earlier periods had little of it

    @property
    def size(self) -> float:
        return abs(self.amount)

    @property
    def is_tax(self) -> bool:
        return CATEGORIES[self.kinds[0]].untaxed == IS_TAX

    def prints(self, size: float, step: float = 0) -> bool:
        """Whether another amount is this one, as far as the rounding of the two shows."""
        return abs(self.size - abs(size)) <= max(self.step, step) * 0.51


Refusal = tuple[Candidate, str]  # with the reason


def from_row(source: Source, grid: Grid, row: Row, sign: int, kinds: tuple[str, ...] = ()) -> Candidate:
    """A table's row as a candidate. `sign` is 1 if the table prints a charge as a positive number."""
    return Candidate(
        source,
        grid.body.start,
        row.index_,
        kinds or kinds_of(row.words),
        " ".join(row.label.split()),
        round(sign * row.number * grid.scale, 2),
        row.cell.step * grid.scale,
        grid.evidence(row),
        may_hold(row.words),
        is_new=not row.recurs,
    )
