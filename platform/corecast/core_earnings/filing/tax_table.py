"""Candidates from the reconciliation of the statutory tax to the company's own."""

import re
from collections.abc import Iterator

from corecast.core_earnings.filing.candidates import Candidate, Source, from_row
from corecast.core_earnings.filing.statements import Document
from corecast.core_earnings.findings import Reported
from corecast.core_earnings.printed.grids import Row

_STATUTORY = re.compile(
    r"statutory|(?:expected|computed|federal).*(?:tax|rate|provision)|tax.* at .*(?:rate|%)"
)
_KINDS = {
    "tax_law": r"tax (?:cuts|act|reform|law|legislation)|tcja|cares act|enact|(?:rate|law) changes?"
    r"|transition tax"
    r"|changes? in (?:\w+ ){0,2}(?:rates?|laws?)\b|deemed repatriation|re-?measurement of deferred"
    r"|\b2017 act",
    "valuation_allowance": r"valuation (?:allowance|reserve)",
    "unusual_tax": r"settle|audit|examination|resolution|statutes? (?:of limitation|expir|lapse)|one-time"
    r"|discrete"
    r"|non-?recurring|intra-entity|(?:intellectual property|\bip\b).*transfer|transfer.*(?:intellectual"
    r"|intangible)"
    r"|internal (?:restruct|reorg)|entity (?:restruct|reorg)|worthless|decision|ruling|court|repatriation",
}
# The tax on a pre-tax item goes with that item.
_OF_ANOTHER_ITEM = re.compile(
    r"goodwill|impair|non-?deductible|litigation|legal settle|compensation|stock|share-based|divest|pension"
)


def tax_kind(words: str) -> str | None:
    """The kind of tax item that a lower-case label or phrase names."""
    return next((kind for kind, pattern in _KINDS.items() if re.search(pattern, words)), None)


def tax_reconciliation(document: Document, reported: Reported) -> Iterator[Candidate]:
    """The rows that name an event and do not recur. A share of pre-tax income gives an inferred amount."""
    pretax, tax = reported.pretax_income, reported.income_tax
    if not pretax or tax is None:
        return
    found = []
    for grid in document.grids:
        if not 2 < len(grid.body) < 45 or "tax" not in grid.title + grid.text:
            continue
        first = next((at for at, row in enumerate(grid.rows[:4]) if _is_statutory(row)), None)
        if first is None:
            continue
        statutory, *rows = grid.rows[first:]
        if (
            14 <= abs(statutory.number) <= 46
            and statutory.number % 0.5 == 0
            and rows
            and _rate(rows[0], grid.scale, pretax)
        ):
            statutory, *rows = rows
        if way := _rate(statutory, grid.scale, pretax):
            found.append(
                (False, [from_row(Source.TAX_TABLE, grid, row, way, (kind,)) for row, kind in _events(rows)])
            )
        elif 10 <= abs(statutory.number) <= 46:
            share = pretax / 100 * (1 if statutory.number > 0 else -1)
            shares = [
                from_row(Source.TAX_TABLE, grid, row, 1, (kind,))._replace(
                    amount=round(row.number * share), step=row.cell.step * abs(share), is_inferred=True
                )
                for row, kind in _events(rows)
            ]
            found.append((True, shares))
    if found:
        yield from (each._replace(may_hold=()) for each in min(found, key=lambda each: each[0])[1])


def _is_statutory(row: Row) -> bool:
    return bool(row.number and _STATUTORY.search(row.words))


def _rate(row: Row, scale: float, pretax: float) -> int:
    """1 if a row is a statutory rate times pre-tax income, -1 if it is so with the opposite sign,
    and else 0.
    """
    rate = row.number * scale / pretax
    return (
        0
        if row.cell.is_percent or not 0.12 < abs(rate) < 0.47 or not _is_statutory(row)
        else 1
        if rate > 0
        else -1
    )


def _events(rows: list[Row]) -> Iterator[tuple[Row, str]]:
    for row in rows:
        if re.match(
            r"total|effective|(?:provision|benefit) (?:for|from) income|income tax (?:expense|provision)$",
            row.words,
        ):
            return
        if (
            row.number
            and not row.recurs
            and not _OF_ANOTHER_ITEM.search(row.words)
            and (kind := tax_kind(row.words))
        ):
            yield row, kind
