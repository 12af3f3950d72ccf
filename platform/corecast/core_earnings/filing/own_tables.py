"""Candidates from the company's own tables: its adjustments to a GAAP measure, and its other income
and expense.
"""

import re
from collections.abc import Iterator
from typing import NamedTuple

from corecast.core_earnings.filing.candidates import Candidate, Source, from_row
from corecast.core_earnings.filing.face import is_item, outermost, printed_signs
from corecast.core_earnings.filing.kinds import RECURS, direction, kinds_of
from corecast.core_earnings.filing.statements import Document
from corecast.core_earnings.printed.grids import Grid, Row, cells
from corecast.core_earnings.printed.sums import Sum, find_sums

ADJUSTED = re.compile(r"adjusted|non-?gaap|\bcore\b|underlying|excluding|comparable|ongoing|before special")
_PROFIT = re.compile(r"income|earnings|profit|loss|ebit")
_OTHER_MEASURE = re.compile(
    r"cash|per |eps|margin|rate|gross|sales|revenue|\btax(?:es)? (?:expense|provision)|ffo|funds|capital|debt"
)
_OTHER_TOTAL = re.compile(
    r"(?:total )?(?:net )?(?:(?:interest|investment) (?:income )?and )?(?:other|sundry|non-?operating"
    r"|special)"
    r"(?:\W+(?:non-?operating|operating|income|expenses?|gains?|loss(?:es)?|charges|items|deductions|net"
    r"|and))+\W*"
)
_TAX_EFFECT = re.compile(r"\btax")
_COLUMNS = (
    r"before (?:\w+ ){0,3}tax|pre-?tax",
    r"operating (?:income|profit|earnings)",
    r"net (?:income|earnings)",
)
_NOT_SPECIAL = re.compile(
    r"^(?:total|other|all other|plus|add|less|net|adjust|sub-?total)\b|^$|interest|\btax|controlling"
    r"|minority|pension"
    r"|compensation|income|expenses?\b.*net|lease|\brent|lifo|corporate|revenue|retire|equity|ebit|segment"
    r"|opening"
)


class Reconciliation(NamedTuple):
    """The steps from a GAAP measure of profit to the company's adjusted one."""

    grid: Grid
    start: Row
    steps: list[Row]
    end: Row
    sign: int  # 1 if a charge is printed as a positive number
    is_net_income: bool


def reconciliations(document: Document) -> Iterator[Reconciliation]:
    """Each table whose rows add up from a reported profit to an adjusted one."""
    for grid in document.grids:
        if not ADJUSTED.search(grid.text):
            continue
        for measure, rows in _columns(grid):
            sums = list(find_sums(rows))
            for each in sums:
                name = f"{each.total.words} {measure}"
                if not ADJUSTED.search(name) or not _PROFIT.search(name) or _OTHER_MEASURE.search(name):
                    continue
                start, *steps = _leaves(each, sums)
                if (
                    each.is_deducted
                    or not _PROFIT.search(f"{start.words} {measure}")
                    or start.cell.step <= 0.01
                ):
                    continue
                is_net = bool(re.search(r"net \(?(?:income|earnings|loss)|earnings", name)) and not re.search(
                    "before|ebit|operating", name
                )
                yield Reconciliation(grid, start, steps, each.total, 1, is_net)


def _columns(grid: Grid) -> Iterator[tuple[str, list[Row]]]:
    """The period's column, or in a table of one period with a column a measure, each measure of profit."""
    headings = next((cells(line) for line in reversed(grid.title.split("\n")) if line.count("|") > 2), [])
    places = [
        at
        for pattern in _COLUMNS
        for at, heading in enumerate(headings)
        if at and re.search(pattern, heading) and not re.search("per |%|percent|margin", heading)
    ]
    if places and grid.is_of_one_year():
        yield from ((headings[at], grid.column(at, [], [])) for at in places if grid.is_own(at))
    elif not places:
        yield "", [row for row in grid.rows if not row.cell.is_percent]


def _leaves(total: Sum, sums: list[Sum]) -> list[Row]:
    """A total's parts, with each subtotal that names no item replaced by its own parts."""
    inner = {each.total.index_: each for each in sums if not each.is_deducted and not is_item(each.total)}
    return [
        leaf
        for row in total.parts
        for leaf in (_leaves(inner[row.index_], sums) if row.index_ in inner else [row])
    ]


def adjustments(found: list[Reconciliation]) -> Iterator[Candidate]:
    """The steps that are items. Here even a row of no known kind is one, unless it names something
    that recurs.
    """
    seen = set()
    for grid, start, steps, end, sign, is_net in found:
        is_after_tax = is_net and not any(
            _TAX_EFFECT.search(row.words) and not kinds_of(row.words) for row in steps
        )
        for row in steps:
            if not row.number or row.index_ in seen or RECURS.search(row.words):
                continue
            if re.search(r"^(?:\w+ )?(?:income )?tax|tax (?:effect|impact|benefit|expense)", row.words):
                continue
            if kinds := kinds_of(row.words) or _unnamed(row, "ebitda" in end.words):
                seen.add(row.index_)
                is_net_of_tax = is_after_tax or bool(re.search("net of tax|after.tax", row.words))
                each = from_row(Source.OWN_TABLE, grid, row, sign, kinds)
                yield each._replace(listed_in=start.index_, is_after_tax=is_net_of_tax)


def _unnamed(row: Row, is_ebitda: bool) -> tuple[str, ...]:
    """The kind of a step whose label names none. The way to EBITDA leaves out running costs too."""
    if _NOT_SPECIAL.search(row.words) or (is_ebitda and (row.recurs or not direction(row.words))):
        return ()
    return (
        ("restructuring",)
        if re.search(r"program|\bplan\b|initiative|productivity", row.words)
        else ("other",)
    )


def other_income(document: Document) -> Iterator[Candidate]:
    """The items among the parts of a line of other income or expense."""
    for grid in document.grids:
        if grid is document.income or not re.search("other|special|sundry|non-?operating", grid.text):
            continue
        if not any(map(is_item, grid.rows)) or "comprehensive" in grid.title:
            continue
        sums = list(find_sums(grid.rows))
        for each in sums:
            name = each.total.words if each.total.words not in ("", "total") else ""
            on_face = _face_sign(document, grid, each.total)
            if each.is_deducted or not (_OTHER_TOTAL.fullmatch(name) or on_face):
                continue
            sign = on_face or direction(name) * (1 if "(" in name or each.total.number > 0 else -1)
            for row in outermost([row for row in _leaves(each, sums) if is_item(row)], sums) if sign else []:
                yield from_row(Source.OWN_TABLE, grid, row, sign)


def _face_sign(document: Document, grid: Grid, total: Row) -> int:
    """The sign of a table's charges, where its total is a line of other income on the face. Otherwise 0."""
    if not (face := document.income) or abs(total.number) < 10 * total.cell.step:
        return 0
    for row in face.rows:
        is_same = (
            abs(abs(row.number) * face.scale - abs(total.number) * grid.scale)
            <= total.cell.step * grid.scale / 2
        )
        if is_same and re.search(r"other|non-?operating", row.words) and not is_item(row):
            sign = printed_signs(list(find_sums(face.rows))).get(row.index_) or direction(row.words)
            return sign if row.number * total.number > 0 else -sign
    return 0
