"""Numbers and dates, as people write them. A `ValueError` completes the sentence "the price '1,234' …"."""

import re
from contextlib import suppress
from datetime import date, datetime
from functools import lru_cache

import polars as pl

BLANK = r"(?i)^(#?n[/.]?a\.?|#n/a .*|<na>|na[nt]|null|none|\.[a-z]?|[$€£]? *[-–—]+|[+-]?inf(inity)?)$"
EITHER_ORDER = (False, True)  # whether a date's day comes before its month
YEARS_AHEAD = 10  # beyond this, a year of two digits is of the last century


def tidy(cells: pl.Series, blank: str = "^$") -> pl.Series:
    """The cells without padding, control codes, or the `="…"` or `'` that keeps a cell text.

    One that matches `blank` is null.
    """
    cell = pl.first().str.replace_all(r"\x1b\[[\d;]*m|[\p{Cc}\p{Zs}\u200b\ufeff]", " ")
    cell = cell.str.replace(r"""^\s*="(.*)"\s*$|^'([=+\-@])""", "${1}${2}")
    cells = cells.to_frame().select(cell.str.strip_chars()).to_series()
    return cells.set(cells.str.contains(f"^$|{blank}"), None)


def whole_number(cell: str) -> int:
    """Parse a whole number.

    Takes a `CIK` in front, and a spreadsheet's `320,193`, `320193.0` or `3.20193E+05`.
    """
    if (long := re.fullmatch(r"(\d)[.,](\d+)e\+?(\d\d?)", cell, re.I)) and len(long[2]) >= int(long[3]):
        cell = f"{long[1]}{long[2][: int(long[3])]}.{long[2][int(long[3]) :].rstrip('0')}0"
    digits = r"(\d{1,10}|\d{1,3}(?:[,.'\s]\d{3}){1,3})"
    if not (found := re.fullmatch(rf"(?:cik\W?)?'?{digits}(?:[.,]0{{1,2}})?", cell, re.I)):
        raise ValueError("is not a whole number with all of its digits")
    return int(re.sub(r"\D", "", found[1]))


def number(cell: str) -> float:
    """Parse a number.

    Takes `$1,234.50`, `1.234,5`, `(12)` and `5%`, which is 0.05. Alone, `1,234` is refused.
    """
    cells = pl.Series([cell])
    if (value := numbers(cells, decimal_mark(cells) if "," in cell else ".").item()) is None:
        raise ValueError(why_no_number(cell))
    return value


def numbers(cells: pl.Series, mark: str | None) -> pl.Series:
    """Parse a column with this decimal mark; null where a cell is no finite number.

    With no mark, a cell must read alike by both.
    """
    if mark is None:
        point = numbers(cells, ".")
        return point.set(point.ne_missing(numbers(cells, ",")), None)
    plain = cells if mark == "." else cells.str.replace_many([",", "."], [".", ","])
    values = plain.cast(pl.Float64, strict=False)
    if values.null_count() > cells.null_count():  # only these cells take the slow way
        formatted = (values.is_null() & cells.is_not_null()).arg_true()
        values = values.scatter(formatted, _formatted_numbers(plain.gather(formatted)))
    return values.set(~values.is_finite(), None)


def _formatted_numbers(cells: pl.Series) -> pl.Series:
    """Parse numbers that have currency signs, separators, brackets or a percent sign."""
    bare = (
        cells.str.normalize("NFKC")
        .str.replace_all(r"(\d)[\s'’]+(\d)", "${1},${2}")  # only between thousands
        .str.replace_all(r"""[\s\x00'’$€£]|USD|^="|"$""", "")
        .str.replace("[−–]", "-")
        .str.replace(r"^\((.*)\)$|^(.*\d)-$", "-${1}${2}")
    )
    valid = bare.str.contains(r"^[+-]?(\d*|[1-9]\d{0,2}(,\d{2,3})*,\d{3})(\.\d*)?([eE][+-]?\d+)?%?$")
    digits = bare.str.replace_many([",", "%"], [""]).cast(pl.Float64, strict=False)
    scale = pl.when(bare.str.ends_with("%")).then(100).otherwise(1)
    return pl.select(pl.when(valid).then(digits / scale)).to_series()


def decimal_mark(cells: pl.Series) -> str | None:
    """The mark that reads more of the cells, if one does. The first few usually tell."""
    for some in (cells.head(100), cells):
        some = some.filter(some.str.contains_any([".", ","]))
        point, comma = (numbers(some, mark).count() for mark in ".,")
        if point != comma:
            return "." if point > comma else ","
    return None


def why_no_number(cell: str) -> str:
    """Why a cell was not read as a number, as the end of a sentence."""
    point, comma = (numbers(pl.Series([cell]), mark).item() for mark in ".,")
    if point is None and comma is None:
        return "is not a number"
    if point is None or comma is None:
        return "has another decimal mark than the cells around it; use one throughout"
    low, high = sorted((point, comma), key=abs)
    return f"can be more than one number; write it as {high:.10g} or as {low:.6f}"


def day(cell: str, orders: tuple[bool, ...] = EITHER_ORDER) -> date:
    """Parse a date, in any spelling that can be read in just one way."""
    return _date(cell, orders, (1, 2))


def day_or_month(cell: str, orders: tuple[bool, ...] = EITHER_ORDER) -> date:
    """Parse a date or a month.

    A month, such as `202401`, `2024m1` or a spreadsheet's `Jan-24`, stands for its last day.
    """
    return _date(re.sub(r"^([A-Za-z]{3})-([0-3]\d)$", r"\1 20\2", cell), orders, (31, 31))


def date_orders(cells: pl.Series) -> tuple[bool, ...]:
    """The values of `dayfirst` that these dates allow.

    A file's 13/01/2024 shows that its days come first, and its 01/13/2024 that they do not.
    """
    day_first, month_first = (
        (cells.str.extract(r"^\s*(\d\d?)\D(\d\d?)\D", part).cast(pl.Int32, strict=False) > 12).any()
        for part in (1, 2)
    )
    return EITHER_ORDER if day_first == month_first else (day_first,)


@lru_cache(maxsize=100_000)  # a folder of price files repeats the same days
def _date(cell: str, orders: tuple[bool, ...], days: tuple[int, int]) -> date:
    """Parse a date that has just one reading.

    Two defaults fill in what the cell lacks, so that a missing part gives two readings.
    """
    from dateutil.parser import parse

    with suppress(ValueError):
        cell = str(whole_number(cell))
    cell = re.sub(r"(?i)^((?:18|19|20)\d\d)(?:m(\d\d?)|(\d\d))$", r"\1-\2\3", cell)
    if cell.isdigit() and len(cell) not in (8, 12, 14):  # Excel counts days from 1900, Stata from 1960
        raise ValueError("is a number, not a date; format the column as dates, or write it as YYYY-MM-DD")
    year_first = re.match(r"\d{4}", cell)
    try:
        found, *others = {
            parse(cell, dayfirst=first and not year_first, default=default, ignoretz=True).date()
            for first in orders
            for default in (datetime(2000, 1, days[0]), datetime(2004, 3, days[1]))
        }
    except (ValueError, ArithmeticError):
        raise ValueError("is not a date") from None
    if others or found.year < 1800:
        raise ValueError("can be more than one date; write it as YYYY-MM-DD")
    if str(found.year) not in cell and found.year > date.today().year + YEARS_AHEAD:
        return found.replace(year=found.year - 100)
    return found
