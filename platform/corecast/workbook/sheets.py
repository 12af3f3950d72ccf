"""What a sheet holds, whatever writes it."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date
from typing import NamedTuple

MILLION = 1e6
# Number formats
AMOUNT, CENTS, SHARE = '#,##0.0_);(#,##0.0);"–"_)', "#,##0.00_);(#,##0.00)", "0.0%_);(0.0%)"
PLAIN, DAY, TEXT = "General", "d mmm yyyy", "text"


class Cell(NamedTuple):
    """A figure or text. With a `formula`, the value is what a viewer that does not calculate shows.

    In a formula, `{name}` is the cell of that line in the same column, `{rows[name]}` the number of its
    row, and `{row}` that of the cell's own.
    """

    value: float | str | date | None = None
    formula: str | None = None
    url: str | None = None
    tip: str | None = None  # shown on hovering
    format: str | None = None  # in place of its line's


class Line(NamedTuple):
    """A row of a sheet. With no cells it is a heading."""

    label: str
    cells: Sequence[Cell] = ()
    name: str | None = None  # by which formulas refer to it
    format: str = AMOUNT
    is_total: bool = False


@dataclass(frozen=True)
class Sheet:
    name: str
    about: str
    widths: Sequence[float]  # the last is that of every later column
    header: Sequence[Line] = ()  # stays in view
    lines: Sequence[Line] = ()
    switches: int | None = None  # the column whose cells take 1 or 0
    notes: Sequence[str] = ()  # below the lines


def in_millions(dollars: float | None) -> float | None:
    return None if dollars is None else dollars / MILLION


def known(lines: Sequence[Line]) -> list[Line]:
    """The lines that hold anything."""
    return [line for line in lines if any(cell.value is not None or cell.formula for cell in line.cells)]


def section(heading: str, lines: Sequence[Line]) -> list[Line]:
    """The lines that hold anything, under their heading; or nothing."""
    return [Line(heading), *held] if (held := known(lines)) else []


def ratio(label: str, top: Line, bottom: Line, less: int = 0, format: str = SHARE) -> Line:
    """One line over another, where both are known. It is blank unless the second is positive."""
    formula = f'IF({{{bottom.name}}}>0,{{{top.name}}}/{{{bottom.name}}}{f"-{less}" * bool(less)},"")'
    cells = (
        Cell(over / under - less if under > 0 else "", formula)
        if isinstance(over, float) and isinstance(under, float)
        else Cell()
        for (over, *_), (under, *_) in zip(top.cells, bottom.cells, strict=True)
    )
    return Line(label, list(cells), format=format)
