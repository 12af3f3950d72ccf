"""Candidates from the face of the income statement and of the statement of cash flows."""

import re
from collections.abc import Iterator

from corecast.core_earnings.categories import CATEGORIES
from corecast.core_earnings.filing.candidates import Candidate, Source, from_row
from corecast.core_earnings.filing.kinds import RECURS, direction, is_two_way, kinds_of
from corecast.core_earnings.filing.reported import PRETAX, bottom_line
from corecast.core_earnings.filing.statements import Document
from corecast.core_earnings.printed.grids import Grid, Row
from corecast.core_earnings.printed.sums import Sum, find_sums

_RESULT = re.compile(
    r"\bbefore\b|from (?:continuing )?operations|^(?:total )?operating \(?(?:income|loss|profit|earn)|^net "
)
_WORKING_CAPITAL = re.compile(
    r"(?:changes?|increase|decrease)\W.*(?:assets|liabilities|working capital)|changes? in:?$"
)
_BALANCE = re.compile(r"liabilit|reserve|accrual|payable|obligation")
_EXTRAORDINARY = re.compile(r"cumulative effect|extraordinary|change in accounting|accounting change")
_COSTS = {"restructuring", "acquisition_costs", "litigation", "reorganization", "other"}


def printed_signs(sums: list[Sum]) -> dict[int, int]:
    """By line: 1 where a table's sums show that a positive number is a charge, and -1 where it is a gain."""
    signs: dict[int, int] = {}
    for parts, total, is_deducted in reversed(sums):
        is_result = _RESULT.search(total.words)
        is_bare_loss = (
            is_result and direction(total.words) > 0 and total.number > 0 and not is_two_way(total.words)
        )
        own = signs.get(total.index_) or (-1 if is_result and not is_bare_loss else direction(total.words))
        if own:
            signs |= {row.index_: -own if is_deducted else own for row in parts}
    return signs


def label_sign(row: Row) -> int:
    """The sign that a row's label alone gives its number, or 0 if it gives none."""
    if is_two_way(row.words):
        return direction(row.words)
    kind = kinds_of(row.words)[0]
    way = direction(row.words) or CATEGORIES[kind].sign or int(kind in _COSTS)
    return way if row.number > 0 else -way


def is_item(row: Row) -> bool:
    return bool(
        row.number and not row.cell.is_percent and kinds_of(row.words) and not RECURS.search(row.words)
    )


def income_statement(document: Document) -> Iterator[Candidate]:
    """The rows above net income that name an item, and those below tax that are no part of
    continuing operations.
    """
    if not (grid := document.income) or not (bottom := bottom_line(grid.rows)):
        return
    rows = [row for row in grid.rows if row.index_ <= bottom.index_]
    sums = list(find_sums(rows))
    signs = printed_signs(sums)
    last = max((row.index_ for row in rows if PRETAX.search(row.words)), default=bottom.index_)
    gains = [row for row in rows if row.index_ < last and _is_other_gain(row)]
    yield from (
        from_row(Source.FACE, grid, row, signs.get(row.index_) or (-1 if row.number > 0 else 1), ("other",))
        for row in gains
    )
    items = [row for row in rows if row.index_ < last and is_item(row) and "discontinued" not in row.heading]
    for row in outermost(items, sums):
        if sign := signs.get(row.index_) or label_sign(row):
            yield from_row(Source.FACE, grid, row, sign)
    yield from _below_tax(grid, rows, sums)


def _is_other_gain(row: Row) -> bool:
    """Whether a row is a gain of no known kind. Losses are not taken so, as many are a trade's
    running costs.
    """
    is_gain = re.search(r"\bgain\b", row.words) and not re.search("loss|other|total|derivative", row.words)
    return bool(is_gain and row.number and not kinds_of(row.words) and not RECURS.search(row.words))


def outermost(rows: list[Row], sums: list[Sum]) -> list[Row]:
    """The rows, less those that are parts of another of them."""
    lines = {row.index_ for row in rows}
    parts = {row.index_ for each in sums if each.total.index_ in lines for row in each.parts}
    return [row for row in rows if row.index_ not in parts]


def _below_tax(grid: Grid, rows: list[Row], sums: list[Sum]) -> Iterator[Candidate]:
    """Discontinued operations and accounting changes, each after tax."""
    named = [row for row in rows if row.number and "continuing" not in row.words]
    stopped = [
        row
        for row in named
        if "discontinued" in row.words and not re.search("controlling|minority", row.words)
    ]
    stopped = [
        row for row in stopped if not re.search("before discontinued|before.* and discontinued", row.words)
    ]
    stopped = stopped or [row for row in named[:-1] if row.heading.startswith("discontinued")][-1:]
    net = [row for row in stopped if re.search(r"net of|after|^net |^total", row.words)]
    stopped = net or stopped[-1:]
    if len(stopped) > 1 and abs(sum(row.number for row in stopped[:-1]) - stopped[-1].number) <= 1:
        stopped = stopped[-1:]
    changes = [row for row in named if _EXTRAORDINARY.search(row.words) and "before" not in row.words]
    signs = printed_signs(sums)
    for kind, found in (("discontinued_operations", stopped), ("accounting_change", changes)):
        for row in found:
            is_loss = direction(row.words.partition("net of")[0]) > 0 and not is_two_way(
                row.words.partition("net of")[0]
            )
            sign = signs.get(row.index_) or (1 if is_loss and row.number > 0 else -1)
            yield from_row(Source.FACE, grid, row, sign, (kind,))._replace(may_hold=())


def cash_flows(document: Document) -> Iterator[Candidate]:
    """The non-cash items that lead from net income to cash, which are printed as they are added back."""
    if not document.cash_flows:
        return
    grid, rows = document.cash_flows
    for row in rows:
        if _WORKING_CAPITAL.search(row.heading) and "reconcile" not in row.heading:
            return
        if not is_item(row) or re.search(r"\btax|net of (?:cash|payments)|increase|decrease", row.words):
            continue
        found = from_row(Source.CASH_FLOWS, grid, row, 1)
        is_valued = re.search(r"fair value|gain|loss|remeasure|revalu", row.words)
        # A negative cost here is a payment, and a change in a balance is no charge.
        if is_valued or not (_BALANCE.search(row.words) or (found.amount < 0 and found.kinds[0] in _COSTS)):
            yield found
