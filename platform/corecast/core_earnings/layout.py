"""What a filing's layout says of a printed number: its unit, and the year that it belongs to."""

import re
from collections import Counter
from collections.abc import Iterator
from datetime import date
from functools import cached_property
from itertools import takewhile

from corecast.core_earnings.printed import SCALES, Figure, figures
from corecast.filings.lines import is_prose

YEAR = r"(?:19|2[01])\d\d"
_MONTH = r"(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\.?"
_DATE = rf"(?:{_MONTH} (?:\d\d?,? )?|\d\d?/\d\d?/)?({YEAR})"
_PERIOD = r"(?:(?:for|the|fiscal|fy|years?|twelve|5[23]|weeks|months|ended|ending|as|of|at) ?)*"
_HEADING_YEAR = re.compile(rf"{_PERIOD}{_DATE}(?: ?\(\w\)|\*|:)?", re.I)
_NAMED_AFTER = r"(?! (?:[\w-]+ ){0,2}(?:plan|program|act|notes|restructuring)\b)"
_WHEN = re.compile(
    rf"\b(?:in|during|for|of|fiscal|fy|ended|years?|and|on|to|\d{{4}},) ?{_DATE}\b(?![-–]\d){_NAMED_AFTER}"
    rf"|(?<=\d{{4}},) {_DATE}\b",
    re.I,
)
_UNIT = re.compile(
    r"(?<!shares )(?:\bin |\(|\$ ?|^)(thousand|million|billion)s\b|(?:[$(]|\bin )['’]?000['’]?s?\b", re.I
)
_SENTENCE_END = re.compile(r"(?<=[a-z\d)%”][.;])(?<!Inc\.)(?<!Corp\.)(?<!No\.)(?<!Co\.)(?<!Ltd\.) (?=[A-Z])")
_LIST_GOES_ON = re.compile(r"(?:,? (?:and |to |or )?\$[\d.,]*\d)+ (thousand|million|billion)")
_COLUMN_GAP = re.compile(r"(?: ?\.){3,} *| {2,}|(?<=[\d)]) (?=[$(]+\d)")
_CELL = r"(?:\$ ?)?\(?\$?(?:[\d,]*\.?\d+|-{1,2}|—)\)?"
_SQUEEZED_ROW = re.compile(rf"([A-Za-z].{{2,120}}?)(?<!(?i:note))((?: {_CELL}){{2,}})")
_SQUEEZED_HEADING = re.compile(rf"{YEAR}(?: {_DATE})+", re.I)
_AMOUNT_CELL = re.compile(r"\| [$(]*[\d—][\d,.)%]*(?: \||$)")
_PER_SHARE = re.compile(r"\bper (?:\w+ ){0,2}share|\bEPS\b", re.I)
# What dates a figure by itself: `$3 million in 2003,` but not `in 2003 and 2004` or `in 2003 taxes`.
_DATED = re.compile(
    rf"(?: [mb]illion)?\)? (?:(?:in|during) (?:fiscal )?(?:year )?({YEAR})(?=[.;)]|,(?! (?:and |\$|\d))|$)"
    r"|(?:(?:in|during) the (?:prior|previous) (?:fiscal )?|last )year(?=[.,;)])|a year (?:ago|earlier))"
)
LONGEST_TABLE = 90  # lines


def is_row(line: str) -> bool:
    return "| " in line


def is_heading(line: str) -> bool:
    """Any line of a table but a row of amounts, unless that opens with the table's unit."""
    opens_with_unit = line.startswith("(") and declared_scale(line.partition(")")[0])
    return bool(not _AMOUNT_CELL.search(line) or column_years(line) or opens_with_unit)


def ends_table(line: str) -> bool:
    """Prose does, but the cash flow statement has one label that is as long."""
    return is_prose(line) and not line.lower().startswith("adjustments to reconcile")


def _barred(lines: list[str]) -> Iterator[str]:
    """A plain-text row may leave a column blank, which only its place under the years' heading shows."""
    edges: list[int] = []
    for line in lines:
        barred = _with_bars(line)
        if barred == line:
            edges = [] if is_prose(line) else edges
        elif column_years(barred):
            edges = _right_edges(line, barred)
        elif 0 < barred.count("|") < len(edges):
            label, *cells = (cell.strip() for cell in barred.split("|"))
            columns = [
                min(range(len(edges)), key=lambda column: abs(edges[column] - edge))
                for edge in _right_edges(line, barred)
            ]
            if len(set(columns)) == len(cells) and not is_heading(barred):
                placed = dict(zip(columns, cells, strict=True))
                cells = [placed.get(column, "") for column in range(max(columns) + 1)]
                barred = " ".join([label, *(f"| {cell}".strip() for cell in cells)]).strip()
        yield barred


def _right_edges(line: str, barred: str) -> list[int]:
    """Where each cell after the label ends in the original line."""
    edges, start = [], 0
    for cell in map(str.strip, barred.split("|")):
        edges.append(start := line.find(cell, start) + len(cell))
    return edges[1:]


def _squeezed_with_bars(line: str) -> str:
    """Some rows have just one space between their columns."""
    if _SQUEEZED_HEADING.fullmatch(line):
        return "| " + " | ".join(found[0] for found in re.finditer(_DATE, line, re.I))
    row = _SQUEEZED_ROW.fullmatch(line) if len(line) < 200 else None
    if row and re.search(r"[$(]|[,.]\d", row[2]):
        return " | ".join([row[1], *(cell.replace(" ", "") for cell in re.findall(_CELL, row[2]))])
    return line


def _with_bars(line: str) -> str:
    """A plain-text filing lines its columns up with spaces and dots. This gives them the bars of the rest."""
    if is_row(line):
        return line
    if not ("  " in line or ".." in line or ". . " in line):
        return _squeezed_with_bars(line)
    cells = _COLUMN_GAP.split(line.strip(" "))
    has_label = re.search("[A-Za-z]{3}", cells[0]) and not (
        line.startswith(" " * 20) and column_years(cells[0])
    )
    return (
        " | ".join(filter(None, cells)) if has_label or len(cells) < 2 else " | ".join(["", *cells]).strip()
    )


def sentences(line: str) -> Iterator[tuple[int, str]]:
    """Each sentence of a paragraph, with its offset."""
    start = 0
    for sentence in _SENTENCE_END.split(line):
        yield start, sentence
        start += len(sentence) + 1


def declared_scale(line: str) -> float | None:
    found = _UNIT.search(line)
    return found and SCALES[(found[1] or "thousand").lower()]


def column_years(line: str) -> list[int | None]:
    """A heading's year for each column, or nothing if the line is no such heading. A blank continues one."""
    years: list[int | None] = []
    for position, cell in enumerate(cell.strip() for cell in line.split("|")):
        found = _HEADING_YEAR.fullmatch(cell)
        if position and not found and re.fullmatch(r"[$(\d,.)%]*\d[\d,.)%]*", cell):
            return []
        years.append(int(found[1]) if found else years[-1] if years and not cell else None)
    return years if any(years) else []


class Layout:
    def __init__(self, text: str, period_end: date | None) -> None:
        self.lines = list(_barred(text.split("\n")))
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
        """The filing's custom, unless its prose repeats the table's amounts as whole dollars."""
        lines = [line for each in (row, *self.above(row)) if is_row(line := self.lines[each])]
        lines += takewhile(is_row, self.lines[row + 1 : row + LONGEST_TABLE])
        numbers = {figure.number for line in lines for figure in figures(line) if figure.number >= 100_000}
        whole, usual = (
            sum(round(float(number) * scale, -5) in self._spelled for number in numbers)
            for scale in (1, self.usual_scale)
        )
        return 1.0 if whole > 2 * usual + 1 else self.usual_scale

    @cached_property
    def _spelled(self) -> set[float]:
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
            if years and line.count("|") >= len(
                years
            ):  # The heading has no cell for percentages or the label.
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
