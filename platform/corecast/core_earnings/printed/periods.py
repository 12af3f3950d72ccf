"""The period that a column or a sentence gives to a number, and whether it is the report's own."""

import re
from collections import Counter
from collections.abc import Callable
from datetime import date
from functools import cache, cached_property, lru_cache
from itertools import pairwise
from typing import NamedTuple

import polars as pl

from corecast.base.periods import YEAR_DAYS, days
from corecast.core_earnings.printed.amounts import Figure, figures
from corecast.core_earnings.printed.rows import ANY_YEAR, DATE, MONTH, YEAR, column_years

_ORDINALS = ("first", "second", "third", "fourth")
_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
_SHORT = r"three|3|thirteen|twelve(?=.{0,25}week)|fourteen|sixteen|1[2346](?=.{0,25}week)"
_LONG = r"six|nine|twelve|6|9|12|(?:twenty|thirty|fifty)[- ]\w+|forty|[2-5]\d(?=.{0,25}week)"
_SPAN = re.compile(
    rf"\b(?:(?P<short>{_SHORT})|(?P<long>{_LONG}))(?=-?(?: (?:and|or) [\w-]+)?[- ](?:fiscal )?(?:month|week))"
    r"(?!.{0,8}(?: or (?:more|less|longer)| from| of (?!(?:fiscal|the|\d{4}))))"
    rf"|\b(?P<ordinal>{'|'.join(_ORDINALS)})(?=(?: and \w+)?[- ](?:fiscal )?quarter)|\bQ(?P<number>[1-4])"
    r"|\b(?P<to_date>year[- ]to[- ]date|YTD|first half|(?:fiscal )?years? ended)"
    r"|\b(?P<before>(?:prior|previous|preceding|linked|last)[- ](?:year.? )?quarter|prior[- ]year period)"
    r"|(?<!first )(?<!second )(?<!third )(?<!fourth )(?<!fiscal )\b(?P<quarter>quarters? ended|QTD"
    r"|(?<=the )quarter\b|(?<=this )quarter|(?<=current )quarter)",
    re.I,
)
_DAY = re.compile(rf"\b({MONTH}) (\d\d?)\b", re.I)
_DAY_OR_MONTH = re.compile(rf"\b({MONTH}) (\d\d?\b)?", re.I)
_NAMED_AFTER = r"(?! (?:[\w-]+ ){0,2}(?:plan|program|act|notes|restructuring)\b)"
_WHEN = re.compile(
    rf"\b(?:in|during|for|of|fiscal|fy|ended|years?|quarter|and|on|to|\d{{4}},) ?{DATE}\b(?![-–]\d)"
    rf"{_NAMED_AFTER}|(?<=\d{{4}},) {DATE}\b",
    re.I,
)
# What dates a figure by itself: `$3 million in 2003,` but not `in 2003 and 2004` or `in 2003 taxes`.
_DATED = re.compile(
    rf"(?: [mb]illion)?\)? (?:(?:in|during) (?:fiscal )?(?:year )?({YEAR})(?=[.;)]|,(?! (?:and |\$|\d))|$)"
    r"|(?:(?:in|during) the (?:prior|previous) (?:fiscal )?|last )year(?=[.,;)])|a year (?:ago|earlier))"
)
QUARTER_SPAN = (80, 119)  # days, for 12 to 17 weeks
TO_DATE, OTHER_QUARTER = "more than the quarter", "another quarter"


class Mention(NamedTuple):
    """Words that name a period."""

    start: int
    other: str | None  # the period, unless it is the report's own


class Periods:
    """Tells a report's own period from the others that it prints: a 10-K's year, or a 10-Q's quarter."""

    def __init__(self, text: str, end: date | None, is_quarter: bool) -> None:
        self._text, self._end, self.is_quarter = text, end, is_quarter
        # A sentence or a heading is asked about once for each of its figures.
        self._years, self._spans = cache(self._find_years), cache(self._find_spans)

    @cached_property
    def quarter(self) -> int:
        """Which quarter of its year a 10-Q reports on, by the longest span that it names often."""
        text = self._text.lower()
        third = ("nine months ended", "thirty-nine weeks", "39 weeks", "36 weeks", "40 weeks")
        second = ("six months ended", "twenty-six weeks", "26 weeks", "24 weeks", "28 weeks")
        counts = {3: sum(map(text.count, third)), 2: sum(map(text.count, second)), 1: 0}
        return max(counts, key=lambda quarter: (counts[quarter], -quarter))

    @cached_property
    def year(self) -> int:
        """What the filer calls the year that it reports on. One that ends in January may have either name."""
        if not (end := self._end):
            named = Counter(re.findall(rf"(?:iscal|[Ii]n|uring) ({YEAR})", self._text))
            return int(max(named, key=named.__getitem__, default=0))
        if self.is_quarter:
            of = rf"{_ORDINALS[self.quarter - 1]} quarter (?:of )?(?:fiscal )?(?:year )?({YEAR})"
            named = Counter(int(year) for year in re.findall(of, self._text))
            return end.year + 1 if named[end.year + 1] > named[end.year] / 2 else end.year
        return end.year - (end.month <= 3 and self._times_named(end.year - 1) > self._times_named(end.year))

    @property
    def is_own_fact(self) -> pl.Expr:
        """Whether a tagged fact is of the report's own period."""
        ends_now = days("period_end", pl.lit(self._end, pl.Date)).abs() <= 7
        span = days("period_start", "period_end").is_between(*QUARTER_SPAN if self.is_quarter else YEAR_DAYS)
        return (ends_now & span).fill_null(False)

    def _times_named(self, year: int) -> int:
        return sum(self._text.count(f"{word} {year}") for word in ("iscal", " in", "In", "uring"))

    def is_named(self, sentence: str) -> bool:
        """Whether a sentence names any period."""
        return bool(self._years(sentence) or (self.is_quarter and self._spans(sentence)))

    def of_column(self, headings: list[str], row: str, figure: Figure) -> str | None:
        """The other period that a cell is of, by the lines above it, nearest first."""
        years = next(filter(None, map(column_years, headings)), [])
        named, column = set(filter(None, years)), row.count("|", 0, figure.start)
        if 0 < len(years) <= row.count("|"):  # The heading may have no cell for percentages or the label.
            is_tight = all(right not in (None, left) for left, right in pairwise(years))
            column -= is_tight * row.count("% |", 0, figure.start) + bool(years[0] and column)
        year = max(named) if len(named) == 1 else years[column] if column < len(years) else None
        # Columns headed by dates use the calendar's name for the year.
        last = self._end.year if self._end else self.year
        either = [each for each in (last, self.year) if each in named]
        now = max(either) if either and (len(named) > 1 or self.is_quarter) else self.year
        if year and year < now:
            return str(year)
        kinds: list[Callable[[str], list[Mention]]] = [] if years else [self._years_ended]
        kinds += [self._spans, self._days] if self.is_quarter else []
        for mentions in kinds:
            cells = next(filter(any, (list(map(mentions, line.split("|"))) for line in headings)), [])
            if other := _above(cells, column, row.count("|")):
                return other
        return None

    def of_sentence(self, sentence: str, figure: Figure, earlier: list[str]) -> str | None:
        """The other period that a figure is of, where its sentence leaves no doubt.

        In a 10-Q, a sentence that names no period has that of the paragraph's `earlier` ones.
        """
        if dated := _DATED.match(sentence, figure.start + len(figure.digits)):
            year = int(dated[1]) if dated[1] else self.year - 1
            if 0 < year < self.year:
                return str(year)
        years = self._years(sentence)
        if not (self.is_quarter or any(each.other for each in years)):
            return None
        amounts = _amounts(sentence)
        if self.is_quarter:
            spans = self._spans(sentence)
            ends = self._days(sentence) if " ended " in sentence else []
            lists = [years, spans, ends]
            if not any(lists):
                before = next(filter(self._spans, reversed(earlier)), "")
                return _paired(self._years(before), [], 0) or _paired(self._spans(before), [], 0)
            if len(amounts) == len(spans) * len(years) > len(years) > 1 and figure.start in amounts:
                return _crossed(spans, years, amounts.index(figure.start))
            return next(filter(None, (_paired(each, amounts, figure.start) for each in lists)), None)
        names_own = str(self.year) in sentence or re.search(r"(current|this) (fiscal )?year", sentence)
        is_list = len({each.other for each in years}) == len(years) == len(amounts) > 1
        if names_own and not (is_list and figure.start in amounts):
            return None
        return _paired(years, amounts if is_list else [], figure.start)

    def _find_years(self, sentence: str) -> list[Mention]:
        mentions = []
        for found in _WHEN.finditer(sentence) if ANY_YEAR.search(sentence) else ():
            year = int(found[1] or found[2])
            is_earlier = year < self.year
            if self._end and (day := _DAY_OR_MONTH.search(found[0])):
                # A date is by the calendar, and a fiscal year begins in the calendar year before.
                before = 365 * (self._end.year - year) - _days_after(self._end, day[1], int(day[2] or 20))
                is_earlier = year < self._end.year if self.is_quarter else before > YEAR_DAYS[0] + 5
            mentions.append(Mention(found.start(), str(year) if is_earlier else None))
        return mentions

    def _years_ended(self, text: str) -> list[Mention]:
        return self._years(text) if "nded " in text or "NDED " in text else []

    def _find_spans(self, text: str) -> list[Mention]:
        return [Mention(found.start(), self._other_span(found)) for found in _SPAN.finditer(text)]

    def _other_span(self, found: re.Match[str]) -> str | None:
        if found["ordinal"] or found["number"]:
            number = int(found["number"] or _ORDINALS.index(found["ordinal"].lower()) + 1)
            return None if number == self.quarter else OTHER_QUARTER
        return TO_DATE if found["long"] or found["to_date"] else OTHER_QUARTER if found["before"] else None

    def _days(self, text: str) -> list[Mention]:
        """Each month and day. The same quarter of another year may end up to a week or so apart."""
        if not (end := self._end):
            return []
        mentions = []
        for found in _DAY.finditer(text):
            apart = _days_after(end, found[1], int(found[2]))
            mentions.append(Mention(found.start(), OTHER_QUARTER if 15 < apart % 365 < 350 else None))
        return mentions


@lru_cache(maxsize=8)
def _amounts(sentence: str) -> list[int]:
    """Where a sentence's dollar amounts start."""
    return [each.start for each in figures(sentence) if each.has_dollar_sign and each.is_money]


def _days_after(end: date, month: str, day: int) -> float:
    """About how many days a month and day come after `end` in its calendar year."""
    return (_MONTHS.index(month[:3].lower()) + 1 - end.month) * 30.4 + day - end.day


def _above(cells: list[list[Mention]], column: int, columns: int) -> str | None:
    """What a heading's cells say of a column. A cell spans the columns up to the next that names a period."""
    named = [(place, mentions) for place, mentions in enumerate(cells) if mentions]
    if not named:
        return None
    if len(named) > 1 and (named[0][0] == 0 or named[-1][0] == len(named) < columns):
        # A heading that is not lined up with its columns shares them out evenly.
        mentions = named[min((column - 1) * len(named) // columns, len(named) - 1)][1]
    else:
        mentions = [named[0][1], *(each for place, each in named if place <= column)][-1]
    return mentions[0].other if all(each.other for each in mentions) else None


def _paired(mentions: list[Mention], amounts: list[int], start: int) -> str | None:
    """The other period of the amount at `start`: the one in its place in a list, or any if all are others."""
    if len(mentions) == len(amounts) > 1 and start in amounts:
        return mentions[amounts.index(start)].other
    others = [each.other for each in mentions if each.other]
    return max(others) if others and len(others) == len(mentions) else None


def _crossed(spans: list[Mention], years: list[Mention], place: int) -> str | None:
    """The period of one amount of a list for `the three and six months of 2004 and 2003`."""
    span, year = divmod(place, len(years))
    return years[year].other or spans[span].other
