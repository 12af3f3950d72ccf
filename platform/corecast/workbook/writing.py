"""Write sheets as an .xlsx file. Text is never taken for a formula, a link or a number."""

from collections.abc import Callable, Mapping, Sequence
from datetime import date, datetime
from functools import cache
from math import ceil
from pathlib import Path
from typing import Any

from xlsxwriter.format import Format
from xlsxwriter.utility import xl_rowcol_to_cell
from xlsxwriter.worksheet import Worksheet

from corecast.export.excel import new_workbook
from corecast.workbook.sheets import TEXT, Cell, Line, Sheet

MADE = datetime(2000, 1, 2)  # marks a workbook that no spreadsheet has saved since
TOP = 2  # the rows of the title
IN_VIEW = 8  # the last periods, with which a sheet opens
LINE_HEIGHT, LONGEST_URL, LONGEST_TIP = 15, 2079, 255
INK, INPUT, GREY, BAND = "#1F3350", "#0000FF", "#666666", "#E8EDF4"
SWITCH = {"validate": "list", "source": [1, 0], "error_message": "Give 1 for on, or 0 for off."}
Styles = Callable[..., Format]


def write(sheets: Sequence[Sheet], title: str, path: Path) -> None:
    with new_workbook(path, title, MADE) as book:
        style = cache(lambda **look: book.add_format({"valign": "top"} | look))
        for sheet in sheets:
            _write_sheet(book.add_worksheet(sheet.name), sheet, title, style)


def _write_sheet(page: Worksheet, sheet: Sheet, title: str, style: Styles) -> None:
    width = max((len(line.cells) for line in (*sheet.header, *sheet.lines)), default=0)
    widths = [sheet.widths[min(n, len(sheet.widths) - 1)] for n in range(width + 1)]
    for column, size in enumerate(widths):
        page.set_column(column, column, size)
    page.write_string(0, 0, title, style(bold=True, font_size=14, font_color=INK))
    page.write_string(1, 0, sheet.about, style(font_color=GREY))

    row, placed = TOP + len(sheet.header), list[tuple[int, Line]]()
    for line in sheet.lines:
        row += not line.cells and bool(placed)  # a gap above a heading
        placed.append((row, line))
        row += 1
    rows = {line.name: at + 1 for at, line in placed if line.name}
    for at, line in enumerate(sheet.header, TOP):
        _write_line(page, at, line, rows, style, bold=at == TOP, bg_color=INK, font_color="white")
    for at, line in placed:
        if line.cells:
            _write_line(page, at, line, rows, style, **({"bold": True, "top": 1} if line.is_total else {}))
        else:
            band = line._replace(cells=[Cell()] * width)
            _write_line(page, at, band, rows, style, bold=True, bg_color=BAND, font_color=INK)
    if sheet.switches and placed:
        page.data_validation(placed[0][0], sheet.switches, row - 1, sheet.switches, dict(SWITCH))
    for at, note in enumerate(sheet.notes, row + 1):
        wrapped = style(text_wrap=True)
        if width:
            page.merge_range(at, 0, at, width, "", wrapped)
        page.write_string(at, 0, note, wrapped)
        page.set_row(at, LINE_HEIGHT * ceil(len(note) / sum(widths)))
    _arrange(page, sheet, width)


def _arrange(page: Worksheet, sheet: Sheet, width: int) -> None:
    """Keep the headings in view, on the screen and on paper."""
    page.hide_gridlines(2)
    page.set_landscape()
    is_across = not sheet.switches and width > IN_VIEW
    page.fit_to_pages(ceil(width / (2 * IN_VIEW)) if is_across else 1, 0)
    if sheet.header:
        top = TOP + len(sheet.header)
        page.freeze_panes(top, 1, top, width + 1 - IN_VIEW if is_across else 1)
        page.repeat_rows(0, top - 1)
        page.repeat_columns(0)


def _write_line(
    page: Worksheet, row: int, line: Line, rows: Mapping[str, int], style: Styles, **look: Any
) -> None:
    page.write_string(row, 0, line.label, style(**look))
    for column, cell in enumerate(line.cells, 1):
        kind, value = cell.format or line.format, cell.value
        if kind == TEXT:
            own: dict[str, Any] = {"text_wrap": True, "align": "left", "indent": 1}
        else:
            is_input = isinstance(value, float) and not cell.formula
            own = {"num_format": kind, "align": "right", "font_color": INPUT if is_input else "black"}
        format = style(**own | look)
        if (
            value is not None and cell.url and len(cell.url) < LONGEST_URL
        ):  # The figure then replaces its text.
            page.write_url(row, column, cell.url, format, "", cell.tip and cell.tip[:LONGEST_TIP])
        elif isinstance(value, str) and cell.tip:
            page.write_comment(row, column, cell.tip)
        if cell.formula:
            names = {name: xl_rowcol_to_cell(at - 1, column) for name, at in rows.items()}
            page.write_formula(
                row, column, cell.formula.format(row=row + 1, rows=rows, **names), format, value
            )
        elif isinstance(value, str):
            page.write_string(row, column, value, format)
        elif isinstance(value, date):
            page.write_datetime(row, column, value, format)
        else:
            page.write(row, column, value, format)
