"""An Excel workbook: the rows, and a sheet that describes the columns."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from datetime import date, datetime
from math import isfinite
from pathlib import Path
from typing import Any

from xlsxwriter import Workbook
from xlsxwriter.exceptions import FileCreateError
from xlsxwriter.worksheet import Worksheet

from corecast.export.extract import Extract, refuse_long_text
from corecast.export.recognising import EXPORTED

SHEET = {"rows": 2**20 - 1, "columns": 2**14}
OPTIONS = {"constant_memory": True, "default_date_format": "yyyy-mm-dd", "use_zip64": True}
FIRST_DAY = date(1900, 3, 1)  # Excel's calendar is wrong or absent before it


class Exact(float):
    """A float that prints in full. XlsxWriter prints 16 digits, and a double can need 17."""

    def __format__(self, _: str) -> str:
        return repr(self)


def write(extract: Extract, path: Path) -> None:
    extract.refuse_over("Excel", **SHEET)
    with new_workbook(path, extract.title, EXPORTED, **OPTIONS) as book:
        _write_rows(_sheet(book, extract.name[:31], list(extract.columns)), extract)
        described = [(name, extract.columns[name].sql_type, label) for name, label in extract.labels.items()]
        about = [[note] for note in (extract.title, *extract.notes)]
        _append(_sheet(book, "dictionary", ["column", "type", "description"]), 1, [*described, (), *about])


@contextmanager
def new_workbook(path: Path, title: str, made: datetime, **options: Any) -> Iterator[Workbook]:
    """A workbook with a fixed date, so that the same contents give the same file."""
    try:
        with Workbook(path, options | {"tmpdir": path.parent}) as book:
            book.set_properties({"title": title[:255], "created": made})
            yield book
    except FileCreateError as error:
        raise error.args[0] from None


def _sheet(book: Workbook, name: str, headings: list[str]) -> Worksheet:
    sheet = book.add_worksheet(name)
    for position, heading in enumerate(headings):
        sheet.set_column(
            position, position, 32 if heading in ("name", "column") else max(14, len(heading) + 4)
        )
    sheet.freeze_panes(1, 0)
    sheet.set_row(0, None, book.add_format({"bold": True}))
    _append(sheet, 0, [headings])
    return sheet


def _write_rows(sheet: Worksheet, extract: Extract) -> None:
    line = 1
    for rows in extract.batches():
        extract.refuse_over("Excel", **SHEET)
        refuse_long_text(rows, "Excel", 2**15 - 1)
        line = _append(sheet, line, rows.iter_rows())
    sheet.autofilter(0, 0, line - 1, len(extract.columns) - 1)


def _append(sheet: Worksheet, line: int, rows: Iterable[Sequence[Any]]) -> int:
    """Write rows from a line on, and give the next free line.

    Text is never taken for a formula, a link or a number.
    """
    for row in rows:
        for position, value in enumerate(row):
            if isinstance(value, float) and isfinite(value):
                sheet.write_number(line, position, Exact(value))
            elif isinstance(value, int) or (isinstance(value, date) and value >= FIRST_DAY):
                sheet.write(line, position, value)
            elif value is not None:
                sheet.write_string(line, position, str(value))
        line += 1
    return line
