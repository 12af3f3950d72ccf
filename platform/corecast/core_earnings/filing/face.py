"""Candidates from the face of the income statement and of the statement of cash flows."""

import re
from collections.abc import Iterator
from itertools import takewhile

from corecast.core_earnings.categories import CATEGORIES
from corecast.core_earnings.filing.below_tax import below_tax
from corecast.core_earnings.filing.candidates import Candidate, Source, from_row
from corecast.core_earnings.filing.kinds import COSTS, kinds_of
from corecast.core_earnings.filing.reported import PRETAX, bottom_line
from corecast.core_earnings.filing.statements import Document
from corecast.core_earnings.filing.wording import RECURS, RUNNING, STEMS, direction, is_two_way
from corecast.core_earnings.printed.grids import Row
from corecast.core_earnings.printed.sums import Sum, find_sums

_RESULT = re.compile(
    r"\bbefore\b|from (?:continuing )?operations|^(?:total )?operating \(?(?:income|loss|profit|earn)|^net "
)
_WORKING_CAPITAL = re.compile(
    r"(?:changes?|increase|decrease)\W.*(?:assets|liabilities|working capital)|changes? in:?$"
)
_BALANCE = re.compile(r"liabilit|reserve|accrual|payable|obligation|recoverable")
_GAIN = re.compile(r"^(?!.*loss).*\bgain\b")
_EVENT = re.compile(
    r"(?:gain|loss)(?:e?s)?\)? on\b|\bcharges?$|\bwrite-?(?:off|down)|fair value|carrying value|lower of cost"
    r"|settlement|forgive|reversal|insurance proceeds|\bgrants?\b|government.*(?:incentive|assistance|subsid)"
    r"|relief|paycheck protection|penalt|special assessment|loss contingenc|inducement|(?:termination"
    r"|withdrawal|transition|relocation|investigation|restatement|review|contest|offering|ipo|listing"
    r"|combination|refinancing) (?:costs?|expenses?)|storm|\bfire\b|theft|fraud"
)
_VAGUE = re.compile(
    r"^(?:total|other|net other)|derivative|\bfinanc|service|deferred|non-?cash charges|(?<!accrued )interest"
    r"|\btax|lifo"
)
# A label that opens so is of income, even if it goes on to name cash or a balance.
_OF_INCOME = re.compile(r"\W*(?:net |non-?cash )?\W*(?:gain|loss|forgiveness)")
# What a label mentions in passing does not make its row an item, nor a running cost.
_ASIDE = re.compile(r"\(excluding.*|\W+(?:including|includes|inclusive of|net of) (?!.*discontinued).*")
_NO_CHARGE = re.compile(r"\btax|net of (?:cash|payments)|increase|decrease")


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


def _label_sign(row: Row, kind: str) -> int:
    """The sign that a row's label alone gives its number, or 0 if it gives none."""
    if is_two_way(row.words):
        return direction(row.words)
    way = direction(row.words) or CATEGORIES[kind].sign or int(kind in COSTS)
    # A label that names only a charge, or only a gain, is that however its number is printed.
    return way if row.number > 0 else -way


def row_kinds(row: Row, recurs: re.Pattern[str] = RECURS) -> tuple[str, ...]:
    """The kinds of item that a row of amounts holds, if any."""
    words = _ASIDE.sub("", row.words)
    is_amount = row.number and not row.cell.is_percent and re.search(STEMS, row.words)
    return kinds_of(words) if is_amount and not recurs.search(words) else ()


def _kinds_on_face(row: Row, recurs: re.Pattern[str] = RUNNING) -> tuple[str, ...]:
    """On a statement, any gain is an item too, and so is an event of which earlier periods have little."""
    if kinds := row_kinds(row, recurs):
        return kinds
    words = _ASIDE.sub("", row.words)
    is_event = row.number and (_GAIN.search(words) or (_EVENT.search(words) and not row.recurs))
    return ("other",) if is_event and not (recurs.search(words) or _VAGUE.search(words)) else ()


def income_statement(document: Document) -> Iterator[Candidate]:
    """The rows above net income that are items."""
    if not (grid := document.income) or not (bottom := bottom_line(grid.rows)):
        return
    rows = [row for row in grid.rows if row.index_ <= bottom.index_]
    sums = list(find_sums(rows))
    signs = printed_signs(sums)
    last = max((row.index_ for row in rows if PRETAX.search(row.words)), default=bottom.index_)
    items = [
        row for row in rows if row.index_ < last and _kinds_on_face(row) and "discontinued" not in row.heading
    ]
    for row in outermost(items, sums):
        kinds = _kinds_on_face(row)
        if sign := signs.get(row.index_) or _label_sign(row, kinds[0]):
            yield from_row(Source.FACE, grid, row, sign, kinds)
    yield from below_tax(grid, rows, sums, signs)


def outermost(rows: list[Row], sums: list[Sum]) -> list[Row]:
    """The rows, less those that are parts of another of them."""
    lines = {row.index_ for row in rows}
    parts = {row.index_ for each in sums if each.total.index_ in lines for row in each.parts}
    return [row for row in rows if row.index_ not in parts]


def non_cash_rows(rows: list[Row]) -> Iterator[Row]:
    """The operating rows of the cash flows that come before the changes in working capital."""
    return takewhile(lambda row: "reconcile" in row.heading or not _WORKING_CAPITAL.search(row.heading), rows)


def cash_flows(document: Document) -> Iterator[Candidate]:
    """The non-cash items that lead from net income to cash, which are printed as they are added back."""
    if not document.cash_flows:
        return
    grid, rows = document.cash_flows
    for row in non_cash_rows(rows):
        kinds = _kinds_on_face(row, RUNNING if _OF_INCOME.match(row.words) else RECURS)
        if not kinds or _NO_CHARGE.search(row.words):
            continue
        found = from_row(Source.CASH_FLOWS, grid, row, 1, kinds)
        is_valued = re.search(r"fair value|gain|loss|remeasure|revalu|forgive", row.words)
        # A negative cost here is a payment, and a change in a balance is no charge.
        if is_valued or not (_BALANCE.search(row.words) or (found.amount < 0 and found.kinds[0] in COSTS)):
            yield found
