"""What a filing's layout says of a printed number: its unit, and the period that it belongs to."""

import re
from collections import Counter
from collections.abc import Collection, Iterator
from datetime import date
from functools import cached_property, lru_cache
from itertools import accumulate, takewhile

import polars as pl

from corecast.core_earnings.printed.amounts import NUMBER, SCALES, Figure, figures, precision
from corecast.core_earnings.printed.periods import Periods
from corecast.core_earnings.printed.rows import (
    column_years,
    declared_scale,
    ends_table,
    is_heading,
    is_row,
    with_columns,
)
from corecast.filings.forms import form_of
from corecast.filings.reader import Filing

_SENTENCE_END = re.compile(r" (?=[A-Z])(?<=[a-z\d)%”][.;] )(?<!Inc\. )(?<!Corp\. )(?<![NC]o\. )(?<!Ltd\. )")
_LIST_GOES_ON = re.compile(r"(?:,? (?:and |to |or )?\$[\d.,]*\d)+ (thousand|million|billion)")
_PER_SHARE = re.compile(r"\bper (?:\w+ ){0,2}share|\bEPS\b", re.I)
_IN_PROSE = re.compile(r" \$ ?(?<!\| \$)(?<!  \$)([\d,.]*\d)(?: (thousand|million|billion))?(?= ?[^\s\d|])")
_CELL = re.compile(rf"\| [$( +−–-]*({NUMBER})[ )]*(?:\(\w\)|\*+)?(?= \||$)", re.M)
_INTRODUCES = re.compile(r"follow(s|ing)\b.*:$")
LONGEST_TABLE = 90  # lines
FEWEST_DECLARATIONS = 3
# A cell that equals a tagged fact casts a vote for that unit with each digit past its second.
DECLARED_VOTES, USUAL_VOTES = 4.5, 1.5


@lru_cache(maxsize=1024)
def sentences(line: str) -> tuple[tuple[int, str], ...]:
    """Each sentence of a paragraph, with its offset."""
    texts = _SENTENCE_END.split(line)
    return tuple(zip(accumulate((len(text) + 1 for text in texts), initial=0), texts, strict=False))


def sentence_at(line: str, offset: int) -> tuple[int, str]:
    return [each for each in sentences(line) if each[0] <= offset][-1]


@lru_cache(maxsize=1)
def layout_of(filing: Filing) -> "Layout":
    """The layout of a filing's whole text. The latest is kept, so that two methods share the work."""
    tagged = filing.facts.filter(pl.col("unit") == "USD")["value"].abs().drop_nulls()
    is_quarter = form_of(filing.identity.form).is_interim
    return Layout(filing.text, filing.identity.period_end, is_quarter, tagged.to_list())


class Layout:
    """A filing's lines, with the means to tell a number's unit and period from what surrounds it.

    Nothing is worked out until it is asked for. `tagged` holds the sizes of the filing's dollar facts.
    """

    def __init__(
        self, text: str, period_end: date | None, is_quarter: bool = False, tagged: Collection[float] = ()
    ) -> None:
        self.lines = list(with_columns(text.split("\n")))
        self.text, self._tagged = "\n".join(self.lines), set(tagged)
        self.periods = Periods(text, period_end, is_quarter)
        self._tables: dict[int, range] = {}
        self._scales: dict[range, float] = {}
        self._headings: dict[int, list[str]] = {}

    @cached_property
    def usual_scale(self) -> float:
        """The unit that the filing declares most often. No company keeps its books in billions.

        A report whose statements have a unit declares it for each, so one or two declarations are strays.
        """
        declared = Counter(filter(None, map(declared_scale, self.lines)))
        if declared.total() < FEWEST_DECLARATIONS and len(self.lines) > LONGEST_TABLE:
            return 1.0
        return min(max(declared, key=lambda each: (each <= 1e6, declared[each]), default=1.0), 1e6)

    @cached_property
    def _in_prose(self) -> list[tuple[str, str]]:
        """The digits and unit of each dollar amount in a sentence."""
        return _IN_PROSE.findall(self.text)

    @cached_property
    def _spells_units(self) -> bool:
        """Whether the prose says `$4.2 million`, so that a bare `$4,200` there means just that."""
        units = [unit for digits, unit in self._in_prose if unit or "." not in digits]
        return 2 * sum(map(bool, units)) > len(units)

    @cached_property
    def _prose_amounts(self) -> set[float]:
        """The amounts that the prose gives with a unit, in digits enough not to recur by chance."""
        spelt = (f"{digits} {unit}" for digits, unit in self._in_prose if unit and len(digits) > 3)
        return {each.times(each.scale or 1) for each in figures("; ".join(spelt))}

    def above(self, row: int) -> Iterator[int]:
        """The lines above a row, nearest first, up to the sentence that introduces its table."""
        for index in range(row - 1, max(row - LONGEST_TABLE, -1), -1):
            yield index
            if _leads(self.lines[index]):
                return

    def table(self, row: int) -> range:
        """The lines that share a row's headings: those between two that declare a unit or years, or prose."""
        if row not in self._tables:
            first = next((each + 1 for each in range(row - 1, -1, -1) if _divides(self.lines[each])), 0)
            below = range(row + 1, len(self.lines))
            stop = next((each for each in below if _divides(self.lines[each])), below.stop)
            opens = _divides(self.lines[row])
            self._tables |= dict.fromkeys(table := range(row if opens else first, stop), table)
        return self._tables[row]

    def headings(self, row: int) -> list[str]:
        """The lines above a row that are no rows of amounts, nearest first. Of prose, the last sentence."""
        if row not in self._headings:
            self._headings[row] = [
                sentence_at(line, len(line))[1] if ends_table(line) and not declared_scale(line) else line
                for each in self.above(row)
                if is_heading(line := self.lines[each])
            ]
        return self._headings[row]

    def scale(self, index: int, figure: Figure) -> float:
        """What a figure on this line is multiplied by to give dollars."""
        line = self.lines[index]
        if figure.scale:
            return figure.scale
        if is_cell(line, figure):
            # The unit of a row, such as `Shares (in thousands)`, is that row's alone.
            return declared_scale(line) or self.table_scale(index)
        if listed := _LIST_GOES_ON.match(line, figure.start + len(figure.digits)):
            return SCALES[listed[1]]
        if self.usual_scale >= 1e6:
            usual = 1.0 if figure.number >= 100_000 else self.usual_scale
        else:
            usual = 1.0 if self._spells_units or figure.digits.endswith(",000") else self.usual_scale
        return self._voted([figure.digits], usual, USUAL_VOTES)

    def table_scale(self, row: int) -> float:
        """The one unit of a row's table: as declared, unless its cells are tagged in another."""
        if (table := self.table(row)) not in self._scales:
            cells = _CELL.findall("\n".join(self.lines[table.start : table.stop]))
            declared = next(filter(None, map(declared_scale, self.headings(row))), None)
            presumed = (declared, DECLARED_VOTES) if declared else (self._undeclared(cells), USUAL_VOTES)
            self._scales[table] = self._voted(cells, *presumed)
        return self._scales[table]

    def _voted(self, printed: list[str], presumed: float, votes: float) -> float:
        """The unit in which the most digits are tagged, with some votes for the presumed one."""
        tally = {1.0: 0.0, 1e3: 0.0, 1e6: 0.0, 1e9: 0.0} | {presumed: votes}
        for digits in {each.replace(",", "") for each in printed if self._tagged}:
            for scale in tally:
                if round(float(digits) * scale, 2) in self._tagged:
                    tally[scale] += max(precision(digits) - 2, 0)
        return max(tally, key=tally.__getitem__)

    def _undeclared(self, cells: list[str]) -> float:
        """The filing's usual unit, unless the prose repeats a table's amounts as whole dollars."""
        numbers = {number for each in cells if (number := float(each.replace(",", ""))) >= 100_000}
        if not numbers:
            return self.usual_scale
        whole, usual = (
            sum(round(number * scale, -5) in self._prose_amounts for number in numbers)
            for scale in (1, self.usual_scale)
        )
        return 1.0 if whole > 2 * usual + 1 else self.usual_scale

    def years_above(self, row: int) -> list[int | None]:
        """The year of each column of a row's table, or nothing if no heading gives them."""
        return next(filter(None, map(column_years, self.headings(row))), [])

    def is_dollars(self, index: int, figure: Figure) -> bool:
        """Whether a figure is an amount of dollars: no year, count, percentage or amount per share."""
        others = (self.is_count, self.is_per_share, self.is_percentage)
        return figure.is_money and not figure.is_year and not any(each(index, figure) for each in others)

    def is_count(self, index: int, figure: Figure) -> bool:
        """Whether a bare number is no amount, as in `12 plants` or a label's `(Note 12)`."""
        line = self.lines[index]
        if figure.has_dollar_sign or figure.scale:
            return False
        if is_row(line):
            return not is_cell(line, figure)
        is_reference = line[: figure.start].lower().endswith("note ")
        return is_reference or bool(re.match(r"[ -][a-z]", line[figure.start + len(figure.digits) :]))

    def is_per_share(self, index: int, figure: Figure) -> bool:
        """Whether a cell has cents, and its label or a heading below the unit says per share."""
        line = self.lines[index]
        if not is_row(line) or figure.scale or not re.fullmatch(r"\d{0,3}\.\d\d", figure.digits):
            return False
        within = takewhile(lambda each: not declared_scale(each), self.headings(index))
        return any(_PER_SHARE.search(each) and not declared_scale(each) for each in (line, *within))

    def is_percentage(self, index: int, figure: Figure) -> bool:
        """Whether a bare cell is in a column of percentages, which prints the sign only in its first row."""
        line = self.lines[index]
        if figure.has_dollar_sign or figure.scale or not is_cell(line, figure) or figure.number >= 1000:
            return False
        column = line.count("|", 0, figure.start)
        rows = (self.lines[each].split("|") for each in range(self.table(index).start, index))
        cells = (row[column] for row in rows if len(row) > column)
        first = next(
            (cell for cell in cells if re.fullmatch(r"[ $(—–-]*[\d,.]*[ )%]*", cell.strip() or "x")), ""
        )
        return "%" in first

    def other_period(self, index: int, figure: Figure) -> str | None:
        """The period of a figure that is not the report's own, where its column or sentence leaves no doubt.

        A 10-Q's own period is its latest three months.
        """
        line = self.lines[index]
        if is_cell(line, figure):
            return self.periods.of_column(self.headings(index), line, figure)
        start, sentence = sentence_at(line, figure.start)
        earlier = [text for offset, text in sentences(line) if offset < start]
        return self.periods.of_sentence(sentence, figure._replace(start=figure.start - start), earlier)


def is_cell(line: str, figure: Figure) -> bool:
    """Whether a figure stands in a column, and not in a sentence, a label or a footnote set as a row."""
    before = line.rfind("|", 0, figure.start)
    after = line.find("|", figure.start)
    return before >= 0 and (len(line) if after < 0 else after) - before < 40


@lru_cache(maxsize=1024)
def _leads(line: str) -> bool:
    return ends_table(line) or (len(line) > 60 and bool(_INTRODUCES.search(line)))


def _divides(line: str) -> bool:
    return _leads(line) or bool(is_heading(line) and (column_years(line) or declared_scale(line)))
