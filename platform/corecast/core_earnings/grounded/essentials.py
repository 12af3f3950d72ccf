"""The passages that every request holds: the statements, the tax reconciliation and the share count."""

import re
from collections.abc import Iterator
from itertools import islice, takewhile

from corecast.core_earnings.filing.statements import NET_INCOME, Document
from corecast.core_earnings.grounded.passages import Piece
from corecast.core_earnings.printed.layout import Layout, sentences
from corecast.core_earnings.printed.rows import ends_table, is_row

LONGEST_STATEMENT, LONGEST_RECONCILIATION = 60, 30  # lines
_STATUTORY = re.compile(
    r"(?:statutory|(?:expected|computed)[^|]*tax|federal (?:income )?tax rate)[^|]*\| \W*\d"
)
_TAX_TOTAL = re.compile(r"effective|total (?:income tax|provision|tax)|(?:provision for|income) tax[^|,]*\|")
_SHARE_COUNT = re.compile(
    r"(?![^|]*(?:anti-?dil|effect of|option|unvested|purchase))(?:[^|]*(?:average|used in)[^|]*|[^|]*diluted)"
    r"[^|]*\|[| ]*\d[\d,]*(?:\.\d)?(?: |$)"
)
_TAX_STATUS = {
    "as a re": re.compile(r"(?:taxed|qualify|qualified) as a (?:reit|real estate investment trust)"),
    "valuation allowance": re.compile(
        r"full valuation allowance|valuation allowance (?:\w+ ){0,3}(?:all|full|entire)\b"
        "|fully offset by a val"
    ),
}


def essentials(document: Document) -> Iterator[Piece]:
    """The pieces to send first, the most needed first."""
    layout = document.layout
    lower = [line.lower() for line in layout.lines]
    rows = [
        *(document.income.body if document.income else _near_net_income(layout, lower)),
        *_diluted_shares(lower),
    ]
    if document.cash_flows:
        grid, operating = document.cash_flows
        rows += range(grid.body.start, operating[-1].index_ + 1)
    rows += _reconciliations(layout, lower)
    yield from (Piece(index, 0, layout.lines[index]) for index in rows)
    for words, cue in _TAX_STATUS.items():
        found = [
            Piece(index, *each)
            for index, line in enumerate(lower)
            if words in line and cue.search(line)
            for each in sentences(layout.lines[index])
            if cue.search(each[1].lower())
        ]
        yield from found[-2:]


def _near_net_income(layout: Layout, lower: list[str]) -> Iterator[int]:
    """The first tables with a row for net income, for a report whose income statement was not found."""
    rows = (index for index, line in enumerate(lower) if is_row(line) and NET_INCOME.match(line))
    return (index for row in islice(rows, 3) for index in layout.table(row)[:LONGEST_STATEMENT])


def _diluted_shares(lower: list[str]) -> Iterator[int]:
    """The first rows that count average or diluted shares. A company with classes has several."""
    rows = (index for index, line in enumerate(lower) if "dilut" in line or "shares" in line)
    return islice((index for index in rows if is_row(lower[index]) and _SHARE_COUNT.match(lower[index])), 8)


def _reconciliations(layout: Layout, lower: list[str]) -> Iterator[int]:
    """The rows from the statutory tax to the actual, in the last two tables that have them."""
    statutory = [
        index
        for index, line in enumerate(lower)
        if is_row(line)
        and _STATUTORY.search(
            f"{lower[index - 1][-80:]} {line}" if layout.lines[index][0].islower() else line
        )
    ]
    starts = [index for index in statutory if not set(range(index - 12, index)) & set(statutory)]
    for start in starts[-2:]:
        rows = range(start, min(start + LONGEST_RECONCILIATION, len(lower)))
        end = next((index for index in rows[2:] if _TAX_TOTAL.match(lower[index])), rows[-1])
        yield from takewhile(lambda index: not ends_table(layout.lines[index]), range(start, end + 1))
