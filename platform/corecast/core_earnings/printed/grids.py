"""A filing's tables, with each row's number for the period that the filing reports on."""

import re
from collections.abc import Container, Iterator
from dataclasses import dataclass
from datetime import date
from functools import cached_property, lru_cache
from typing import NamedTuple

from corecast.core_earnings.printed.amounts import NUMBER, figures
from corecast.core_earnings.printed.layout import Layout
from corecast.core_earnings.printed.rows import YEAR, ends_table, is_row

QUARTER = re.compile(
    r"three\b.{0,12}month|\b3 months|quarter|(?:1[2346]|thirteen|twelve|sixteen)[- ]week|\bq[1-4]\b"
)
_CELL = re.compile(
    rf"(?P<open>[$( +−–-]*)(?:(?P<digits>{NUMBER})|[—–-]+)[ )]*(?P<percent>%?)\)? ?(?:\(\w\)|\*+)*"
)
_AMOUNT = re.compile(
    rf"\| (?!{YEAR}(?: ?\(\w\)|\*)?(?: \||$))[$( +−–-]*(?:\.?\d[\d,.]*|[—–-])[ )%]*(?: \||$)"
)
_YEAR = re.compile(rf"(?<!\d){YEAR}(?!\d)")
_COMPARES = re.compile(
    r"\bvs|versus|change|compared|\bover\b|increase|inception|since|through|\d{4} ?(?:to|[-–/]) ?\d"
)
_FOOTNOTE = re.compile(
    r"(?: ?\((?:see )?(?:notes? [^)]*|\w|\d\d|\w(?: ?[,&] ?\w)+)\)|[*:.]| \d(?:,\d)?)+$", re.I
)
_UNFINISHED = re.compile(r"(?:\b(?:and|before|for|from|in|of|on|to)|,)$", re.I)
LEAD = 8  # lines above a table that may hold its title


class Cell(NamedTuple):
    number: float  # as printed, with its sign; a dash is zero
    step: float  # of its last digit
    is_percent: bool


class Row(NamedTuple):
    index_: int  # of its line
    label: str
    heading: str  # the nearest line above it in its table that has no amounts, in lower case
    cell: Cell
    earlier: tuple[float, ...]  # the numbers of the periods beside it

    @property
    def words(self) -> str:
        return self.label.lower()

    @property
    def number(self) -> float:
        return self.cell.number

    @property
    def recurs(self) -> bool:
        """Whether the earlier periods are on average at least half as large."""
        return 2 * sum(map(abs, self.earlier)) >= len(self.earlier) * abs(self.number) > 0


def last_digit(digits: str) -> float:
    """What a number's last digit is worth, such as 0.1 for 4.2."""
    return 10.0 ** -len(digits.partition(".")[2])


@lru_cache(maxsize=4096)
def read_cell(text: str) -> Cell | None:
    if not (found := _CELL.fullmatch(text)):
        return None
    digits = found["digits"] or "0"
    sign = -1 if found["open"].strip("$ +") else 1
    return Cell(sign * float(digits.replace(",", "")), last_digit(digits), bool(found["percent"]))


def cells(line: str) -> list[str]:
    return [cell.strip() for cell in line.split("|")]


@dataclass(eq=False)
class Grid:
    """One table. Its `body` starts at the first row of amounts, and its `lead` is the lines above that."""

    layout: Layout
    own_years: Container[int]  # that may head a column of the report's period
    lead: range
    body: range

    @cached_property
    def title(self) -> str:
        """The title, the introduction and the headings of the columns, in lower case."""
        return "\n".join(self.layout.lines[index][-300:] for index in self.lead).lower()

    @cached_property
    def text(self) -> str:
        return "\n".join(self.layout.lines[self.body.start : self.body.stop]).lower()

    @cached_property
    def scale(self) -> float:
        """What its numbers are multiplied by to give dollars."""
        return self.layout.table_scale(self.body.start)

    @cached_property
    def rows(self) -> list[Row]:
        """The rows in the period's own column, or none if the headings name no such column."""
        years, count = self._years
        if not years or not (place := self._own_place(years)):
            return []
        others = [each for each in years if years[each] != years[place]]
        if self.layout.periods.is_quarter:
            others = sorted(others, key=lambda each: abs(each - place))[:1]
        return self.column(place, others, sorted(years) if count == len(years) else [])

    def evidence(self, row: Row) -> str:
        """A row as the filing prints it, with the line above if its label starts there."""
        lines = self.layout.lines
        is_wrapped = not lines[row.index_].strip().startswith(row.label)
        return "\n".join(lines[row.index_ - is_wrapped : row.index_ + 1])

    def is_own(self, place: int) -> bool:
        """Whether a column is of the report's own period, by its headings or else by the table's title."""
        lines, periods = self.layout.lines, self.layout.periods
        headings = [line for line in self.title.split("\n") if len(line) < 100 or is_row(line)]
        if not QUARTER.search(self.title) if periods.is_quarter else any(map(QUARTER.search, headings[-3:])):
            return False
        for index in self.body:
            for figure in figures(lines[index]):
                if lines[index].count("|", 0, figure.start) == place:
                    return not self.layout.other_period(index, figure)
        return False

    def is_of_one_year(self) -> bool:
        """Whether the nearest line above the table that names any year names just the report's."""
        years = next(filter(None, map(_YEAR.findall, reversed(self.title.split("\n")))), [])
        return len(set(years)) == 1 and int(years[0]) in self.own_years

    def column(self, place: int, others: list[int], places: list[int]) -> list[Row]:
        """The rows in one column. A row with one amount for each of `places` is read in order."""
        rows, heading, lines = [], "", self.layout.lines
        for index in range(max(self.body.start - 1, 0), self.body.stop):
            label, *rest = cells(lines[index])
            if not _AMOUNT.search(lines[index]):
                heading = label.lower()
                continue
            found = {at: cell for at, text in enumerate(rest, 1) if text and (cell := read_cell(text))}
            amounts = [cell for cell in found.values() if not cell.is_percent]
            if in_order := next(
                (each for each in (amounts, found.values()) if len(each) == len(places)), None
            ):
                found = dict(zip(places, in_order, strict=True))
            if _starts_above(label, lines[index - 1]):
                label = f"{lines[index - 1].strip()} {label}"
            earlier = tuple(found[at].number if at in found else 0 for at in others)
            rows.append(
                Row(index, _FOOTNOTE.sub("", label), heading, found.get(place, Cell(0, 1, False)), earlier)
            )
        return rows

    @cached_property
    def _years(self) -> tuple[dict[int, int], int]:
        """The year of each column that has one, and the number of columns that have a heading."""
        for index in reversed(self.lead):
            if not is_row(line := self.layout.lines[index].lower()):
                continue
            headings = cells(line)
            named = {
                at: int(found[-1])
                for at, text in enumerate(headings)
                if (found := _YEAR.findall(text)) and len(text) < 70 and not _COMPARES.search(text)
            }
            shift = int(0 in named and len(named) > 1)  # The labels' column has no heading.
            if years := {at + shift: year for at, year in named.items() if at + shift}:
                return years, sum(bool(text) and "note" not in text for text in headings[1 - shift :])
        return {}, 0

    def _own_place(self, years: dict[int, int]) -> int | None:
        latest = max(years.values())
        places = [at for at, year in years.items() if year == latest and year in self.own_years]
        return next(filter(self.is_own, places), None)


def find_grids(layout: Layout, period_end: date | None) -> Iterator[Grid]:
    """Each table. One ends at a paragraph, or at the next heading of columns."""
    years = {layout.periods.year, *([period_end.year] if period_end else [])}
    years |= {max(years) + layout.periods.is_quarter}  # A quarter's fiscal year may end in the next.
    top, first, last = 0, None, 0
    for index, line in enumerate([*layout.lines, "| end | 2000 | 2000"]):
        if "| " in line and _AMOUNT.search(line):
            first, last = index if first is None else first, index
            continue
        is_paragraph = ends_table(line) and not line.lower().startswith("adjustments")
        if first is not None and (is_paragraph or index - last > LEAD or _heads_columns(line)):
            yield Grid(layout, years, range(max(top, first - LEAD), first), range(first, last + 1))
            top, first = last + 1, None
        if is_paragraph:
            top = max(top, index - 2)


def _starts_above(label: str, above: str) -> bool:
    """Whether a row's label goes on from the line above it."""
    return (
        not is_row(above)
        and not above.endswith(":")
        and (label[:1].islower() or bool(_UNFINISHED.search(above[-12:])))
    )


def _heads_columns(line: str) -> bool:
    return is_row(line) and (bool(_YEAR.search(line)) or (line.count("| ") > 2 and len(line) > 40))
