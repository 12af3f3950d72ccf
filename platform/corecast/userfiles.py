"""Read the files that people bring, as they really save them."""

import csv
import io
import re
from collections.abc import Callable, Mapping
from datetime import date, datetime
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple

from corecast.errors import CorecastError

MAX_BYTES = 200_000_000
SEPARATORS = ",;\t|"
TITLE_LINES = 50
BLANK = {"", "na", "n/a", "#n/a", "nan", "null", "none", "-"}
# Day first or not, and two defaults, so that a date which lacks a part reads two ways as well.
_DATE_TRIALS = ((False, datetime(2000, 1, 1)), (True, datetime(2004, 3, 2)))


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


def read_rows(path: Path, fields: Mapping[str, Field], required: str) -> list[dict[str, Any]]:
    """The rows below the header that names `required`, whatever the separator, letter case or title."""
    text = read_text(path)
    header = find_header(text, fields, required)
    if header is None:
        raise CorecastError(
            f"{path} has no column named {required}. Save it as CSV, with that in its header."
        )
    separator, header_row, positions = header
    reader = csv.reader(io.StringIO(text, newline=""), delimiter=separator, skipinitialspace=True)
    rows = []
    try:
        for cells in islice(reader, header_row + 1, None):
            if any(cell.strip() for cell in cells) and not cells[0].startswith("#"):
                rows.append(_parse(cells, fields, positions, required))
    except (ValueError, csv.Error) as error:
        raise CorecastError(
            f"{path}, line {reader.line_num}: {error}. Correct or remove that line."
        ) from None
    return rows


def find_header(
    text: str, fields: Mapping[str, Field], required: str
) -> tuple[str, int, dict[str, int]] | None:
    """The separator, the header's row and each field's place, by the reading that finds most fields."""
    names = {_plain(alias): name for name, field in fields.items() for alias in (name, *field.aliases)}
    opening = "\n".join(line[:10_000] for line in text[:1_000_000].splitlines()[:TITLE_LINES])
    readings = [
        (
            separator,
            row,
            {names[key]: n for n, cell in reversed(list(enumerate(cells))) if (key := _plain(cell)) in names},
        )
        for separator in SEPARATORS
        for row, cells in enumerate(
            csv.reader(io.StringIO(opening[:100_000]), delimiter=separator, skipinitialspace=True)
        )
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


def day(cell: str) -> date:
    """Any spelling that can be read in just one way."""
    from dateutil.parser import parse

    year_first = re.match(r"\d{4}", cell)
    try:
        readings = {
            parse(cell, dayfirst=first and not year_first, default=default) for first, default in _DATE_TRIALS
        }
    except (ValueError, OverflowError):
        raise ValueError("is not a date") from None
    if len(readings) > 1:
        raise ValueError("can be more than one date; write it as YYYY-MM-DD")
    return readings.pop().date()


def _parse(
    cells: list[str], fields: Mapping[str, Field], positions: Mapping[str, int], required: str
) -> dict[str, Any]:
    row: dict[str, Any] = dict.fromkeys(fields)
    for name, position in positions.items():
        cell = cells[position].strip() if position < len(cells) else ""
        # NA and NAN are real tickers, so text is blank only when it is empty.
        if cell and (fields[name].parse is str or cell.lower() not in BLANK):
            try:
                row[name] = fields[name].parse(cell)
            except ValueError as error:
                raise ValueError(f"the {name} {cell[:40]!r} {error}") from None
    if row[required] is None:
        raise ValueError(f"the {required} is empty")
    return row


def _plain(heading: str) -> str:
    return re.sub(r"[\W_]", "", heading).lower()
