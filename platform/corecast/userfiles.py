"""Read the files that people bring, as they really save them."""

import csv
import io
import re
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import date, datetime
from functools import lru_cache, partial
from pathlib import Path
from typing import Any, NamedTuple, NoReturn

import polars as pl

from corecast.errors import CorecastError

MAX_BYTES = 200_000_000
SEPARATORS = ",;\t|"
TITLE_LINES = 50
BLANK = {"", "na", "n/a", "#n/a", "nan", "null", "none", "-", "."}
PARQUET = (".parquet", ".pq")
_DEFAULT_DATES = (datetime(2000, 1, 1), datetime(2004, 3, 2))  # a date that lacks a part reads two ways


class Field(NamedTuple):
    """A column: how to read a cell, and the other headings that it goes by."""

    parse: Callable[[str], Any]
    aliases: tuple[str, ...] = ()


def read_text(path: Path) -> str:
    from bs4.dammit import UnicodeDammit  # slow to import, and many commands read no file

    try:
        if path.stat().st_size > MAX_BYTES:
            raise CorecastError(f"{path} is over the limit of {MAX_BYTES // 10**6} MB. Is it the right file?")
        body = path.read_bytes()
    except OSError as error:
        raise CorecastError(f"Cannot read {path}: {str(error.strerror).lower()}. Check the path.") from None
    return UnicodeDammit(body, user_encodings=["utf-8", "windows-1252"]).unicode_markup or ""


@dataclass(frozen=True, eq=False)
class Sheet:
    """A table whose cells are not yet read. Readers of odd layouts pick its rows and columns first."""

    path: Path
    cells: pl.DataFrame  # `line`, and a column for each place in the header: "0", "1" and so on
    header: Sequence[str]
    positions: Mapping[str, int]  # of the fields that the header names
    titles: Sequence[Sequence[str]] = ()  # the rows above the header
    separator: str = ","
    overlong: Sequence[int] = ()  # the lines with more filled cells than the header has places

    def text(self, name: str) -> pl.Expr:
        return pl.col(str(self.positions[name])).cast(pl.String)

    def filter(self, keep: pl.Expr) -> "Sheet":
        return replace(self, cells=self.cells.filter(keep))

    def without(self, name: str, codes: str) -> "Sheet":
        """Blank the cells of a field that match a pattern, such as a vendor's codes for what is missing."""
        if name not in self.positions:
            return self
        column = pl.col(str(self.positions[name]))
        kept = pl.when(~self.text(name).str.contains(codes)).then(column)
        return replace(self, cells=self.cells.with_columns(kept))

    def parse(self, fields: Mapping[str, Field], required: str) -> pl.DataFrame:
        """The fields that the file has. It may settle what one cell cannot: `1,234`, or `03/01/2024`."""
        raw = {name: self._cells(name, fields[name]) for name in fields if name in self.positions}
        if raw[required].has_nulls():
            self._refuse(raw[required].is_null(), f"the {required} is empty")
        figures = [cells for name, cells in raw.items() if fields[name].parse is number]
        return pl.DataFrame(
            self._numbers(cells, figures) if fields[name].parse is number else self._each(cells, fields[name])
            for name, cells in raw.items()
        )

    def _cells(self, name: str, field: Field) -> pl.Series:
        cells = self.cells[str(self.positions[name])].alias(name)
        if cells.dtype.is_float():
            cells = cells.fill_nan(None)
        if field.parse is number and cells.dtype.is_numeric():
            return cells.cast(pl.Float64)
        if isinstance(cells.dtype, pl.Datetime):
            cells = cells.dt.date()
        # NA and NAN are real tickers, so text is blank only when it is empty.
        cell = pl.col(name).cast(pl.String).str.strip_chars()
        blank = cell.str.to_lowercase().is_in([""] if field.parse is str else list(BLANK))
        return cells.to_frame().select(pl.when(~blank).then(cell)).to_series()

    def _numbers(self, cells: pl.Series, figures: Sequence[pl.Series]) -> pl.Series:
        plain = cells.cast(pl.Float64, strict=False)
        if plain.null_count() == cells.null_count() and (self.separator == "," or cells.dtype != pl.String):
            return plain.set(~plain.is_finite().fill_null(True), None)
        marks = (_decimal_mark(each) for each in (cells, *figures) if each.dtype == pl.String)
        mark = next(filter(None, marks), "." if self.separator == "," else None)
        values = _amounts(cells, mark)
        if (unread := values.is_null() & cells.is_not_null()).any():
            cell = cells.filter(unread)[0]
            self._refuse(unread, f"the {cells.name} {cell[:40]!r} {_why_no_number(cell)}")
        return values

    def _each(self, cells: pl.Series, field: Field) -> pl.Series:
        """Each distinct cell is read once."""
        parse, distinct = field.parse, cells.drop_nulls().unique(maintain_order=True)
        if parse is str or distinct.is_empty():
            return cells.cast(_KINDS.get(parse, pl.String))
        if parse is day:
            with suppress(pl.exceptions.PolarsError):
                return cells.str.replace(r"[ T]\d\d:.*", "").str.replace(r"^\d\d?-", "?").str.to_date("%F")
            parse = partial(_day, orders=_date_orders(distinct))
        values = []
        for cell in distinct:
            try:
                values.append(parse(cell))
            except ValueError as error:
                self._refuse(cells == cell, f"the {cells.name} {cell[:40]!r} {error}")
        order = cells.replace_strict(distinct, range(len(distinct)), return_dtype=pl.UInt32)
        return pl.Series(cells.name, values, strict=False).gather(order)

    def _refuse(self, faulty: pl.Series, fault: str) -> NoReturn:
        line = self.cells["line"].filter(faulty)[0]
        raise CorecastError(f"{self.path}, line {line}: {fault}. Correct or remove that line.")


def read_rows(path: Path, fields: Mapping[str, Field], required: str) -> list[dict[str, Any]]:
    """`read_table` as dicts, with None for a field that the file lacks."""
    return [dict.fromkeys(fields) | row for row in read_table(path, fields, required).to_dicts()]


def read_table(path: Path, fields: Mapping[str, Field], required: str) -> pl.DataFrame:
    """The rows below the header that names `required`, whatever the separator, letter case or title."""
    return open_sheet(path, fields, required).parse(fields, required)


def open_sheet(path: Path, fields: Mapping[str, Field], required: str) -> Sheet:
    is_parquet = path.suffix.lower() in PARQUET
    sheet = _open_parquet(path, fields) if is_parquet else _open_text(path, fields, required)
    if sheet is None or required not in sheet.positions:
        raise CorecastError(
            f"{path} has no column named {required}. Save it as CSV or Parquet, with that in its header."
        )
    return sheet


def places(header: Sequence[str], fields: Mapping[str, Field]) -> dict[str, int]:
    """Where each field is in a header: under its own name, or else under the first alias that is there."""
    plain = [_plain(heading) for heading in header]
    return {
        name: plain.index(_plain(alias))
        for name, field in fields.items()
        for alias in reversed((name, *field.aliases))
        if _plain(alias) in plain
    }


def find_header(
    text: str, fields: Mapping[str, Field], required: str
) -> tuple[str, int, dict[str, int]] | None:
    """The separator, the header's row and each field's place, by the reading that finds most fields."""
    opening = "\n".join(line[:10_000] for line in text[:1_000_000].splitlines()[:TITLE_LINES])
    readings = [
        (separator, row, places(cells, fields))
        for separator in SEPARATORS
        for row, cells in enumerate(
            csv.reader(io.StringIO(opening[:100_000]), delimiter=separator, skipinitialspace=True)
        )
        if any(map(str.isalpha, "".join(cells)))
    ]
    return max((r for r in readings if required in r[2]), key=lambda reading: len(reading[2]), default=None)


def whole_number(cell: str) -> int:
    """Takes padding, a spreadsheet's `320,193` or `320193.0`, and a `CIK` in front."""
    found = re.fullmatch(
        r"(?:cik\W?)?'?(\d{1,10}|\d{1,3}(?:[,.' \xa0\u202f]\d{3}){1,3})(?:[.,]0{1,2})?", cell, re.I
    )
    if not found:
        raise ValueError("is not a whole number")
    return int(re.sub(r"\D", "", found[1]))


def number(cell: str) -> float:
    """Takes `$1,234.50`, `1.234,5`, `(12)` and `5%`, which is 0.05. Alone, `1,234` is refused."""
    cells = pl.Series([cell])
    if (value := _amounts(cells, _decimal_mark(cells)).item()) is None:
        raise ValueError(_why_no_number(cell))
    return value


def day(cell: str) -> date:
    """Any spelling that can be read in just one way."""
    return _day(cell, (False, True))


_KINDS: dict[Callable[[str], Any], type[pl.DataType]] = {day: pl.Date, whole_number: pl.Int64}


def _open_parquet(path: Path, fields: Mapping[str, Field]) -> Sheet:
    try:
        table = pl.read_parquet(path, glob=False)
    except (OSError, pl.exceptions.PolarsError) as error:
        raise CorecastError(f"Cannot read {path} as Parquet: {error}. Check the file.") from None
    return sheet_of(table, fields, path)


def sheet_of(table: pl.DataFrame, fields: Mapping[str, Field], path: Path) -> Sheet:
    cells = table.rename({name: str(place) for place, name in enumerate(table.columns)})
    return Sheet(path, cells.with_row_index("line", 1), table.columns, places(table.columns, fields))


def _open_text(path: Path, fields: Mapping[str, Field], required: str) -> Sheet | None:
    text = read_text(path)
    if (found := find_header(text, fields, required)) is None:
        return None
    separator, header_row, positions = found
    rows = _split(path, text, separator)
    *titles, header = rows["cells"].head(header_row + 1).to_list()
    cell = pl.col("cells").list
    filled = cell.join("").str.contains(r"\S") & ~cell.first().str.contains(r"^#(\s|$)")
    columns = {str(place): cell.get(place, null_on_oob=True) for place in range(len(header))}
    body = rows.slice(header_row + 1).filter(filled)
    overlong = body.filter(cell.slice(len(header)).list.join("").str.contains(r"\S"))["line"].to_list()
    return Sheet(path, body.select("line", **columns), header, positions, titles, separator, overlong)


def _split(path: Path, text: str, separator: str) -> pl.DataFrame:
    """The `line` and `cells` of each row. Without quotes, polars can split them, many times faster."""
    if '"' not in text:
        lines = pl.Series("cells", [text.replace("\r\n", "\n").replace("\r", "\n")]).str.split("\n")[0]
        return lines.str.split(separator).to_frame("cells").with_row_index("line", 1)
    reader = csv.reader(io.StringIO(text, newline=""), delimiter=separator, skipinitialspace=True)
    try:
        rows = [(reader.line_num, "\0".join(cells)) for cells in reader]
    except csv.Error as error:
        raise CorecastError(f"{path}, line {reader.line_num}: {error}. Correct that line.") from None
    joined = pl.DataFrame(rows, ["line", "cells"], orient="row")
    return joined.with_columns(pl.col("cells").str.split("\0"))


def _amounts(cells: pl.Series, mark: str | None) -> pl.Series:
    """Null where a cell is no number with this decimal mark. With none known, a comma is not read."""
    bare = (
        cells.str.replace_all(r"[\s'’$€£]|USD", "")
        .str.replace("[−–]", "-")
        .str.replace(r"^\((.*)\)$|^(.*\d)-$", "-${1}${2}")
    )
    point, group = (",", r"\.") if mark == "," else (r"\.", ",")
    grouped = rf"|[1-9]\d{{0,2}}({group}\d{{2,3}})*{group}\d{{3}}" if mark else ""
    valid = bare.str.contains(rf"^[+-]?(\d*{grouped})({point}\d*)?([eE][+-]?\d+)?%?$")
    digits = bare.str.replace_all(f"{group}|%", "").str.replace(",", ".").cast(pl.Float64, strict=False)
    scale = pl.when(bare.str.ends_with("%")).then(100).otherwise(1)
    return pl.select(pl.when(valid).then(digits / scale).alias(cells.name)).to_series()


def _decimal_mark(cells: pl.Series) -> str | None:
    """The mark that reads more of the cells, if one does."""
    point, comma = (_amounts(cells, mark).count() for mark in ".,")
    return None if point == comma else "." if point > comma else ","


def _why_no_number(cell: str) -> str:
    if all(_amounts(pl.Series([cell]), mark).count() for mark in ".,"):
        return "can be more than one number; write it without a thousands separator, and with a decimal point"
    return "is not a number"


@lru_cache(maxsize=100_000)  # a folder of price files repeats the same days
def _day(cell: str, orders: tuple[bool, ...]) -> date:
    """`orders` says whether the day may come first, the month, or either."""
    from dateutil.parser import parse

    year_first = re.match(r"\d{4}", cell)
    try:
        readings = {
            parse(cell, dayfirst=first and not year_first, default=default, ignoretz=True).date()
            for first in orders
            for default in _DEFAULT_DATES
        }
    except (ValueError, OverflowError):
        raise ValueError("is not a date") from None
    if len(readings) > 1:
        raise ValueError("can be more than one date; write it as YYYY-MM-DD")
    return readings.pop()


def _date_orders(cells: pl.Series) -> tuple[bool, ...]:
    """A column's 13/01/2024 shows that its days come first, and its 01/13/2024 that they do not."""
    day_first, month_first = (
        (cells.str.extract(r"^(\d\d?)\D(\d\d?)\D", part).cast(pl.Int32) > 12).any() for part in (1, 2)
    )
    return (False, True) if day_first == month_first else (day_first,)


@lru_cache(maxsize=10_000)
def _plain(heading: str) -> str:
    return re.sub(r"[\W_]", "", heading).lower()
