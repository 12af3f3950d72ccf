"""The rows of an income statement that are after tax: discontinued operations and accounting changes."""

import re
from collections.abc import Iterator

from corecast.core_earnings.filing.candidates import Candidate, Source, from_row
from corecast.core_earnings.filing.wording import direction, is_two_way
from corecast.core_earnings.printed.grids import Grid, Row
from corecast.core_earnings.printed.sums import Sum

_NOT_THEIR_RESULT = re.compile(r"\bcontinuing|before.*discontinued|controlling|minority")
_LATER = re.compile(r"before|extraordinary|cumulative|net (?:income|loss)")
_NET = re.compile(r"net of|after|^net |^total")
_CHANGE = re.compile(
    r"^(?!.*before).*(?:cumulative effect|extraordinary|change in accounting|accounting change)"
)


def below_tax(grid: Grid, rows: list[Row], sums: list[Sum], signs: dict[int, int]) -> Iterator[Candidate]:
    """The candidates among a statement's rows, of which the last is net income."""
    totals = {each.total for each in sums}
    changes = [row for row in rows if row.number and _CHANGE.match(row.words) and row not in totals]
    found = {"discontinued_operations": _discontinued(rows, sums), "accounting_change": changes}
    for kind, each in found.items():
        for row in each:
            name = row.words.partition("net of")[0]
            is_bare_loss = direction(name) > 0 and not is_two_way(name) and row.number > 0
            sign = signs.get(row.index_) or (1 if is_bare_loss else -1)
            candidate = from_row(Source.FACE, grid, row, sign, (kind,))
            yield candidate._replace(may_hold=(), description=row.label or "Discontinued operations")


def _discontinued(rows: list[Row], sums: list[Sum]) -> list[Row]:
    """The total of discontinued operations, or where none is printed, their parts after tax."""
    named = [
        row
        for row in rows[:-1]
        if ("discontinued" in row.words or row.heading.startswith("discontinued"))
        and not _NOT_THEIR_RESULT.search(row.words)
    ]
    totals = [
        each.total
        for each in sums
        if each.parts[0] in named and each.total != rows[-1] and not each.is_deducted
    ]
    named = [row for row in named if row.number]
    own = [row for row in named if "discontinued" in row.words]
    net = [row for row in own if _NET.search(row.words) or not any("tax" in each.words for each in own)]
    return totals[:1] or net or own[-1:] or [row for row in named if not _LATER.search(row.words)]
