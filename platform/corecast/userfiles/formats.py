"""From a CSV, Excel or Parquet file to its header and cells."""

import csv
import io
import logging
import warnings
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
from itertools import islice
from pathlib import Path

import polars as pl

from corecast.base.errors import CorecastError
from corecast.userfiles.header import Fields, Row, best_header, refuse_data_above
from corecast.userfiles.sheet import SURPLUS, Sheet, places
from corecast.userfiles.workbook import read_tabs

MAX_MB = 2000
MAX_WORKBOOK_MB = 50
SEPARATORS = ",;\t|"
TITLE_LINES = 50
PARQUET, EXCEL = (".parquet", ".pq"), (".xlsx", ".xlsm")
UNSUPPORTED = (".xls", ".xlsb", ".ods", ".numbers", ".dta", ".sas7bdat", ".zip", ".gz", ".pdf")

log = logging.getLogger("corecast")


def read_text(path: Path) -> str:
    """A text file's contents, in whichever common encoding it was saved."""
    from bs4.dammit import UnicodeDammit  # slow to import, and many commands read no file

    return UnicodeDammit(_bytes(path, MAX_MB), user_encodings=["utf-8", "windows-1252"]).unicode_markup or ""


def read_table(path: Path, fields: Fields, required: str) -> pl.DataFrame:
    """The rows below the header that names `required`, with whichever fields the file has."""
    return open_sheet(path, fields, required).parse(fields, required)


def open_sheet(path: Path, fields: Fields, required: str) -> Sheet:
    """Like `find_sheet`, but a file with no `required` column is refused."""
    if (sheet := find_sheet(path, fields, required)) is None:
        raise CorecastError(f"{path} has no column named {required}. Add it, or correct the header.")
    return sheet


def find_sheet(path: Path, fields: Fields, *keys: str) -> Sheet | None:
    """The table whose header names one of the `keys`, and the most fields."""
    if (suffix := path.suffix.lower()) in UNSUPPORTED:
        raise CorecastError(f"{path} is a {suffix} file. Unpack it, or save it as CSV, .xlsx or Parquet.")
    if suffix in PARQUET:
        try:
            sheet = sheet_of(pl.read_parquet(path, glob=False), fields, path)
        except (OSError, pl.exceptions.PolarsError) as error:
            raise CorecastError(f"Cannot read {path} as Parquet: {error}. Check the file.") from None
        return sheet if sheet.positions.keys() & keys else None
    return (_workbook if suffix in EXCEL else _text)(path, fields, keys)


def sheet_of(table: pl.DataFrame, fields: Fields, path: Path) -> Sheet:
    """A frame as a sheet. `path` only names it in messages."""
    cells = table.rename({name: str(place) for place, name in enumerate(table.columns)})
    return _with_header(path, [table.columns], fields, cells.with_row_index("line", 1))


def _bytes(path: Path, limit: int) -> bytes:
    try:
        if path.stat().st_size > limit * 10**6:
            raise CorecastError(f"{path} is over the limit of {limit:,} MB. Split it, or save it as Parquet.")
        return path.read_bytes()
    except OSError as error:
        raise CorecastError(f"Cannot read {path}: {str(error.strerror).lower()}. Check the path.") from None


def _text(path: Path, fields: Fields, keys: Row) -> Sheet | None:
    text = read_text(path)
    start = "".join(islice(io.StringIO(text[:100_000], newline=None), TITLE_LINES))
    split = partial(csv.reader, skipinitialspace=True)
    readings = (
        (*best_header(split(io.StringIO(start), delimiter=each), fields, keys), each) for each in SEPARATORS
    )
    found, top, separator = max(readings, key=lambda it: (it[0], it[0] and len(it[1][-1])))  # then the widest
    if not found:
        return None
    refuse_data_above(path, top, fields, keys)
    body = text.encode()
    del text
    if _is_regular(body, separator):
        names = [*map(str, range(len(top[-1]))), SURPLUS]
        cells = pl.read_csv(
            body,
            has_header=False,
            separator=separator,
            schema=dict.fromkeys(names, pl.String),
            truncate_ragged_lines=True,
            missing_columns="insert",
            extra_columns="ignore",
        ).with_row_index("line", 1)
    else:
        cells = _frame(_records(path, body.decode(), separator), len(top[-1]))
    sheet = _with_header(path, top, fields, _data_rows(cells.slice(len(top)), top[-1]))
    return replace(sheet, mark="." if separator == "," or (separator == "|" and b"," not in body) else None)


def _is_regular(body: bytes, separator: str) -> bool:
    """Whether each line is a row whose quotes enclose whole cells. Polars reads those, many times faster."""
    if b'"' not in body and b"\r" not in body:
        return True
    cell = rf'("([^"\r]|"")*"|[^"\r{separator}]*)'
    return pl.read_lines(body)["line"].str.contains(f"^{cell}([{separator}]{cell})*$").all()


def _records(path: Path, text: str, separator: str) -> Iterator[tuple[int, Row]]:
    lines = io.StringIO(text, newline="").readlines()
    reader, start = csv.reader(lines, delimiter=separator, skipinitialspace=True), 0
    try:
        for row in reader:
            if reader.line_num > start + 1:  # a stray quote would swallow the rows below
                next(csv.reader(lines[start : reader.line_num], reader.dialect, strict=True))
            yield start + 1, row
            start = reader.line_num
    except csv.Error:
        raise CorecastError(f"{path}, line {start + 1}: a quote is not closed. Close or remove it.") from None


def _workbook(path: Path, fields: Fields, keys: Row) -> Sheet | None:
    body = _bytes(path, MAX_WORKBOOK_MB)
    try:
        with warnings.catch_warnings(action="ignore"):  # about styles
            tabs = read_tabs(body)
            readings = {tab: best_header(islice(tabs[tab](), TITLE_LINES), fields, keys) for tab in tabs}
            tab, (found, top) = max(readings.items(), key=lambda reading: reading[1][0])
            top = [[*row, *[""] * (max(map(len, top)) - len(row))] for row in top]
            cells = _frame(enumerate(tabs[tab](), 1), len(top[-1])).drop(SURPLUS) if found else None
    except Exception as error:  # openpyxl has no error of its own for a damaged file
        raise CorecastError(f"Cannot read {path} as a workbook: {error}. Save it again, or as CSV.") from None
    if cells is None:
        return None
    if len(alike := [repr(each) for each in tabs if readings[each][0] == found]) > 1:
        raise CorecastError(f"{path} has such a table in {' and '.join(alike[:2])}. Give each its own file.")
    for other in (each for each in tabs if 1 < readings[each][0] < found):
        log.warning("%s: only the sheet %r is read, and not the table in %r.", path, tab, other)
    refuse_data_above(path, top, fields, keys)
    return _with_header(path, top, fields, _data_rows(cells.slice(len(top)), top[-1]))


def _frame(records: Iterator[tuple[int, Row]], width: int) -> pl.DataFrame:
    schema = {"line": pl.UInt32} | dict.fromkeys([*map(str, range(width)), SURPLUS], pl.String)
    rows = ((line, *row[:width], *[""] * (width - len(row)), "".join(row[width:])) for line, row in records)
    batches = iter(lambda: list(islice(rows, 100_000)), [])
    return pl.concat(pl.DataFrame(batch, schema, orient="row") for batch in batches)


def _data_rows(cells: pl.DataFrame, header: Row) -> pl.DataFrame:
    """The rows that hold data: no empty ones, comments, Markdown fences or repeats of the header."""
    first, row = pl.col("0").fill_null(""), pl.concat_str(pl.exclude("line"), ignore_nulls=True)
    is_comment = first.str.contains(r"^(#(\s|$)|```)")
    doubtful = cells.filter(first.str.contains(r"^(\s*$|[#`])") | (first == header[0]))
    idle = doubtful.filter(is_comment | ~row.str.contains(r"[^\s\x1a]") | (row == "".join(header)))["line"]
    return cells.filter(~pl.col("line").is_in(idle.implode())) if len(idle) else cells


def _with_header(path: Path, top: Sequence[Row], fields: Fields, cells: pl.DataFrame) -> Sheet:
    header = ["".join(c if c.isprintable() else " " for c in heading).strip() for heading in top[-1]]
    return Sheet(path, cells, header, places(header, fields), top[:-1])
