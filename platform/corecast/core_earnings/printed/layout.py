"""What a filing's layout says of a printed number: its unit, and the year that it belongs to."""

import re
from collections import Counter
from collections.abc import Iterator
from datetime import date
from functools import cached_property
from itertools import takewhile

from corecast.core_earnings.printed.amounts import SCALES, Figure, figures
from corecast.core_earnings.printed.rows import (
    DATE,
    YEAR,
    column_years,
    declared_scale,
    ends_table,
    is_heading,
    is_row,
    with_columns,
)
from corecast.filings.lines import is_prose

_NAMED_AFTER = r"(?! (?:[\w-]+ ){0,2}(?:plan|program|act|notes|restructuring)\b)"
_WHEN = re.compile(
    rf"\b(?:in|during|for|of|fiscal|fy|ended|years?|and|on|to|\d{{4}},) ?{DATE}\b(?![-–]\d){_NAMED_AFTER}"
    rf"|(?<=\d{{4}},) {DATE}\b",
    re.I,
)
_SENTENCE_END = re.compile(r"(?<=[a-z\d)%”][.;])(?<!Inc\.)(?<!Corp\.)(?<!No\.)(?<!Co\.)(?<!Ltd\.) (?=[A-Z])")
_LIST_GOES_ON = re.compile(r"(?:,? (?:and |to |or )?\$[\d.,]*\d)+ (thousand|million|billion)")
_PER_SHARE = re.compile(r"\bper (?:\w+ ){0,2}share|\bEPS\b", re.I)
# What dates a figure by itself: `$3 million in 2003,` but not `in 2003 and 2004` or `in 2003 taxes`.
_DATED = re.compile(
    rf"(?: [mb]illion)?\)? (?:(?:in|during) (?:fiscal )?(?:year )?({YEAR})(?=[.;)]|,(?! (?:and |\$|\d))|$)"
    r"|(?:(?:in|during) the (?:prior|previous) (?:fiscal )?|last )year(?=[.,;)])|a year (?:ago|earlier))"
)
LONGEST_TABLE = 90  # lines


def sentences(line: str) -> Iterator[tuple[int, str]]:
    """Each sentence of a paragraph, with its offset."""
    start = 0
    for sentence in _SENTENCE_END.split(line):
        yield start, sentence
        start += len(sentence) + 1


class Layout:
    """A filing's lines, with the means to tell a number's unit and year from what surrounds it."""

    def __init__(self, text: str, period_end: date | None) -> None:
        self.lines = list(with_columns(text.split("\n")))
        self.text, self._period_end = "\n".join(self.lines), period_end

    @cached_property
    def year(self) -> int:
        """What the filer calls the year that it reports on. One that ends in January may have either name."""
        named = Counter(
            int(year) for year in re.findall(rf"\b(?:[Ff]iscal|[Ii]n|[Dd]uring) ({YEAR})", self.text)
        )
        if not (end := self._period_end):
            return max(named, key=named.__getitem__, default=0)
        return end.year - (end.month <= 3 and named[end.year - 1] > named[end.year])

    @cached_property
    def usual_scale(self) -> float:
        """The unit that the filing declares most often, such as 1e3 for thousands."""
        declared = Counter(filter(None, map(declared_scale, self.lines)))
        return max(declared, key=declared.__getitem__, default=1.0)

    @cached_property
    def _spells_units(self) -> bool:
        """Whether the prose says `$4.2 million`, so that a bare `$4,200` there means just that."""
        amounts = [f for line in filter(is_prose, self.lines) for f in figures(line) if f.has_dollar_sign]
        amounts = [f for f in amounts if f.is_money and (f.scale or "." not in f.digits)]
        return 2 * sum(bool(figure.scale) for figure in amounts) > len(amounts)

    def above(self, row: int) -> Iterator[int]:
        """The lines above a row, nearest first, up to the sentence that introduces its table."""
        for index in range(row - 1, max(row - LONGEST_TABLE, -1), -1):
            yield index
            line = self.lines[index]
            if ends_table(line) or (len(line) > 60 and re.search(r"follow(s|ing)\b.*:$", line)):
                return

    def scale(self, index: int, figure: Figure) -> float:
        """What a figure on this line is multiplied by to give dollars."""
        line = self.lines[index]
        if figure.scale:
            return figure.scale
        if is_row(line):
            # The unit of another row, such as `Shares (in thousands)`, is that row's alone.
            headings = filter(is_heading, (self.lines[each] for each in self.above(index)))
            declared = map(declared_scale, (line, *headings))
            return next(filter(None, declared), None) or self._undeclared_scale(index)
        if listed := _LIST_GOES_ON.match(line, figure.start + len(figure.digits)):
            return SCALES[listed[1]]
        if self.usual_scale >= 1e6:
            return 1.0 if figure.number >= 100_000 else self.usual_scale
        return 1.0 if self._spells_units or figure.digits.endswith(",000") else self.usual_scale

    def _undeclared_scale(self, row: int) -> float:
        """The unit of a table that declares none.

        It is the filing's usual one, unless the prose repeats the table's amounts as whole dollars.
        """
        lines = [line for each in (row, *self.above(row)) if is_row(line := self.lines[each])]
        lines += takewhile(is_row, self.lines[row + 1 : row + LONGEST_TABLE])
        numbers = {figure.number for line in lines for figure in figures(line) if figure.number >= 100_000}
        whole, usual = (
            sum(round(float(number) * scale, -5) in self._prose_amounts for number in numbers)
            for scale in (1, self.usual_scale)
        )
        return 1.0 if whole > 2 * usual + 1 else self.usual_scale

    @cached_property
    def _prose_amounts(self) -> set[float]:
        """The amounts that the prose gives with a unit, in digits enough not to recur by chance."""
        amounts = (figure for line in filter(is_prose, self.lines) for figure in figures(line))
        return {each.times(each.scale) for each in amounts if each.scale and len(each.digits) > 3}

    def years_above(self, row: int) -> list[int | None]:
        """The year of each column of a row's table, or nothing if no heading gives them."""
        return next(filter(None, (column_years(self.lines[each]) for each in self.above(row))), [])

    def is_count(self, index: int, figure: Figure) -> bool:
        """Whether a bare number is no amount, as in `12 plants` or a label's `(Note 12)`."""
        line = self.lines[index]
        if figure.has_dollar_sign or figure.scale:
            return False
        if is_row(line):
            return figure.start < line.index("|")
        is_reference = line[: figure.start].lower().endswith("note ")
        return is_reference or bool(re.match(r"[ -][a-z]", line[figure.start + len(figure.digits) :]))

    def is_per_share(self, index: int, figure: Figure) -> bool:
        """Whether a cell has cents, and its label or a heading below the unit says per share."""
        line = self.lines[index]
        if not is_row(line) or figure.scale or not re.fullmatch(r"\d{0,3}\.\d\d", figure.digits):
            return False
        headings = filter(is_heading, (self.lines[each] for each in self.above(index)))
        within = takewhile(lambda each: not declared_scale(each), headings)
        return any(_PER_SHARE.search(each) and not declared_scale(each) for each in (line, *within))

    def earlier_year(self, index: int, figure: Figure) -> int | None:
        """The earlier year that a figure belongs to, where its column or its sentence leaves no doubt."""
        line = self.lines[index]
        if is_row(line):
            years = self.years_above(index)
            named, column = set(filter(None, years)), line.count("|", 0, figure.start)
            if 0 < len(years) <= line.count("|"):  # The heading has no cell for percentages or the label.
                column -= line.count("% |", 0, figure.start) + bool(years[0] and column)
            year = max(named) if len(named) == 1 else years[column] if column < len(years) else None
            # Columns headed by dates use the calendar's name for a year that ends in January.
            last = self._period_end.year if self._period_end else self.year
            now = last if last in named and len(named) > 1 else self.year
            return year if year and year < now else None
        if dated := _DATED.match(line, figure.start + len(figure.digits)):
            year = int(dated[1]) if dated[1] else self.year - 1
            if 0 < year < self.year:
                return year
        start, sentence = [each for each in sentences(line) if each[0] <= figure.start][-1]
        mentioned = [int(found[1] or found[2]) for found in _WHEN.finditer(sentence)]
        amounts = [start + each.start for each in figures(sentence) if each.has_dollar_sign and each.is_money]
        if len(set(mentioned)) == len(mentioned) == len(amounts) > 1 and figure.start in amounts:
            mentioned = [mentioned[amounts.index(figure.start)]]
        elif str(self.year) in sentence or re.search(r"(current|this) (fiscal )?year", sentence):
            return None
        return max(mentioned) if mentioned and max(mentioned) < self.year else None
