"""The lines of a filing's tables: their cells, and the unit and years that a heading declares."""

import re
from collections.abc import Iterator
from functools import lru_cache

from corecast.core_earnings.printed.amounts import SCALES
from corecast.filings.lines import is_prose

YEAR = r"(?:19|2[01])\d\d"
MONTH = r"(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\.?"
DATE = rf"(?:{MONTH} (?:\d\d?,? )?|\d\d?/\d\d?/)?({YEAR})"
_SPANS = r"three|six|nine|twelve|13|26|39|5[23]|first|second|third|quarters?|q[1-3]|ytd"
_PERIOD = rf"(?:(?:for|the|fiscal|fy|years?|{_SPANS}|weeks|months|ended|ending|as|of|at) ?)*"
_HEADING_YEAR = re.compile(rf"{_PERIOD}{DATE}(?: ?\(\w\)|\*|:)?", re.I)
ANY_YEAR = re.compile(YEAR)
_UNIT = re.compile(
    r"(?<!shares )(?:\bin |\(|\$ ?|^)(thousand|million|billion)s\b|(?:[$(]|\bin )['’]?000['’]?s?\b", re.I
)
_COLUMN_GAP = re.compile(r"(?: ?\.){3,} *| {2,}|(?<=[\d)]) (?=[$(]+\d)")
_CELL = r"(?:\$ ?)?\(?\$?(?:[\d,]*\.?\d+|-{1,2}|—)\)?"
_SQUEEZED_ROW = re.compile(rf"([A-Za-z].{{2,120}}?)(?<!(?i:note))((?: {_CELL}){{2,}})")
_SQUEEZED_HEADING = re.compile(rf"{YEAR}(?: {DATE})+", re.I)
AMOUNT_CELL = re.compile(r"\| [$(]*[\d—][\d,.)%]*(?: \||$)")


def is_row(line: str) -> bool:
    return "| " in line


@lru_cache(maxsize=1024)
def is_heading(line: str) -> bool:
    """Whether a table's line is a heading: any but a row of amounts, unless that opens with the unit."""
    opens_with_unit = line.startswith("(") and declared_scale(line.partition(")")[0])
    return bool(not AMOUNT_CELL.search(line) or column_years(line) or opens_with_unit)


def ends_table(line: str) -> bool:
    """Whether a line is prose, which ends a table.

    One label of the cash flow statement is as long, and does not.
    """
    return is_prose(line) and not line.lower().startswith("adjustments to reconcile")


def with_columns(lines: list[str]) -> Iterator[str]:
    """The lines, with `|` between the cells of plain-text rows.

    A plain-text row may leave a column blank, which only its place under the years' heading shows.
    """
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
    """Put `|` between the cells of a row that has just one space between its columns."""
    if len(line) >= 200 or line[-1:] not in "0123456789)-—":
        return line
    if _SQUEEZED_HEADING.fullmatch(line):
        return "| " + " | ".join(found[0] for found in re.finditer(DATE, line, re.I))
    row = _SQUEEZED_ROW.fullmatch(line)
    if row and re.search(r"[$(]|[,.]\d", row[2]):
        return " | ".join([row[1], *(cell.replace(" ", "") for cell in re.findall(_CELL, row[2]))])
    return line


def _with_bars(line: str) -> str:
    """Put `|` between the cells of a plain-text row, which lines its columns up with spaces and dots."""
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


def declared_scale(line: str) -> float | None:
    """The unit that a line declares, such as 1e6 for `(in millions)`."""
    lower = line.lower()
    found = _UNIT.search(line) if "illions" in lower or "thousands" in lower or "000" in line else None
    return found and SCALES[(found[1] or "thousand").lower()]


@lru_cache(maxsize=1024)
def column_years(line: str) -> list[int | None]:
    """A heading's year for each column, or nothing if the line is no such heading. A blank continues one."""
    years: list[int | None] = []
    if not ANY_YEAR.search(line):
        return years
    for position, cell in enumerate(cell.strip() for cell in line.split("|")):
        found = _HEADING_YEAR.fullmatch(cell)
        if position and not found and re.fullmatch(r"[$(\d,.)%]*\d[\d,.)%]*", cell):
            return []
        years.append(int(found[1]) if found else years[-1] if years and not cell else None)
    return years if any(years) else []
