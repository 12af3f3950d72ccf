"""Candidates from the reconciliation of the statutory tax to the company's own."""

import re
from collections.abc import Iterator

from corecast.core_earnings.filing.candidates import Candidate, Refusal, Source, from_row
from corecast.core_earnings.filing.statements import Document
from corecast.core_earnings.findings import Reported
from corecast.core_earnings.printed.grids import Grid, Row

_STATUTORY = re.compile(
    r"statutory|(?:expected|computed|federal).*(?:tax|rate|provision)|tax.* at .*(?:rate|%)"
)
_TOTAL = re.compile(
    r"total|effective|(?:provision|benefit) (?:for|from) income|income tax (?:expense|provision)$"
)
_KINDS = {
    "tax_law": r"tax (?:cuts|act|reform|law|legislation)|tcja|cares act|enact|(?:rate|law) changes?"
    r"|changes? in (?:\w+ ){0,2}(?:rates?|laws?)\b|transition tax|deemed repatriation|\b2017 act"
    r"|re-?measurement of deferred",
    "valuation_allowance": r"valuation (?:allowance|reserve)",
    "unusual_tax": r"settle|audit|examination|resolution|statutes? (?:of limitation|expir|lapse)|one-time"
    r"|discrete|non-?recurring|intra-entity|(?:intellectual property|\bip\b).*transfer|worthless|ruling|court"
    r"|transfer.*(?:intellectual|intangible)|(?:internal|entity) (?:restruct|reorg)|repatriation",
}
# The tax on a pre-tax item goes with that item, and the tax on stock pay recurs.
_OF_ANOTHER_ITEM = re.compile(
    r"goodwill|impair|non-?deductible|litigation|legal settle|compensation|stock|share-based|divest|pension"
)
_ROUTINE = re.compile(
    r"\bstate (?:and|income|tax)|foreign|credit|^other|rate|permanent|exempt|interest|controlling|minority"
    r"|equity"
    r"|gilti|fdii|dividend|loss|gain|sale|dispos|acqui|research|warrant|fair value|contingent|debt|loan"
    r"|forgiv"
    r"|taxable|deduct|^$"
)
_ALLOWANCE = ("valuation_allowance",)
LARGE = 0.25  # of the statutory tax. So large a row that no earlier period has is an item, by any name.
USUAL_RATES = (0, 0.42)  # of tax on a profit
RATES = (0.12, 0.47)  # that a statutory row may have


def tax_kind(words: str) -> str | None:
    """The kind of tax item that a lower-case label or phrase names."""
    if _OF_ANOTHER_ITEM.search(words):
        return None
    return next((kind for kind, pattern in _KINDS.items() if re.search(pattern, words)), None)


def tax_reconciliation(document: Document, reported: Reported) -> list[Candidate]:
    """The rows that name an event and do not recur. A table in dollars is preferred to one in percentages."""
    if not (pretax := reported.pretax_income) or reported.income_tax is None:
        return []
    shares = None
    for grid in document.grids:
        if len(grid.body) < 3 or "tax" not in grid.title + grid.text or not _STATUTORY.search(grid.text):
            continue
        # The reconciliation opens its table, or else follows the parts of the tax expense in one.
        heads = [row for row in grid.rows[:4] if _STATUTORY.search(row.words)]
        heads += [row for row in grid.rows[4:] if "statutory" in row.words][: not heads]
        for row in heads:
            rate = row.number * grid.scale / pretax
            is_dollars = row is heads[0] or "$" in grid.evidence(row)
            if is_dollars and not row.cell.is_percent and RATES[0] < abs(rate) < RATES[1]:
                return list(_events(grid, row, grid.scale * (1 if rate > 0 else -1)))
        if shares is None and heads and RATES[0] < abs(heads[0].number) / 100 < RATES[1]:
            found = _events(grid, heads[0], pretax / 100 * (1 if heads[0].number > 0 else -1))
            shares = [each._replace(is_inferred=True) for each in found]
    return shares or []


def _events(grid: Grid, statutory: Row, worth: float) -> Iterator[Candidate]:
    """The items below the statutory row, where each printed unit is `worth` this many dollars of tax."""
    for row in grid.rows[grid.rows.index(statutory) + 1 :]:
        if _TOTAL.match(row.words):
            return
        # Years of adding to an allowance do not make its release a habit.
        is_turn = row.number * worth < 0 and all(each * worth >= 0 for each in row.earlier[:1])
        if not row.number or (row.recurs and not (is_turn and "valuation" in row.words)):
            continue
        if _OF_ANOTHER_ITEM.search(row.words):
            continue
        is_alone = row.earlier and not any(row.earlier) and abs(row.number) >= LARGE * abs(statutory.number)
        if kind := tax_kind(row.words) or (is_alone and not _ROUTINE.search(row.words) and "unusual_tax"):
            found = from_row(Source.TAX_TABLE, grid, row, 1, (kind,))
            yield found._replace(
                amount=round(row.number * worth), step=row.cell.step * abs(worth), may_hold=()
            )


def unexplained(items: list[Candidate], candidates: list[Candidate], reported: Reported) -> Iterator[Refusal]:
    """The tax items that the tax expense does not show: without each, it would be less usual than it is.

    So a loss-maker's allowance, which only cancels the benefit of its loss, is no item. As an allowance
    moves every year, its row also needs an unusual expense, or a sentence that tells of it.
    """
    profit, tax = max(reported.pretax_income or 0, 0), reported.income_tax or 0

    def oddity(expense: float) -> float:
        return max(USUAL_RATES[0] * profit - expense, expense - USUAL_RATES[1] * profit, 0)

    taxes = sorted((each for each in items if each.is_tax), key=lambda each: -each.size)
    is_told = any(each.kinds == _ALLOWANCE and each.source == Source.SENTENCE for each in candidates)
    if untold := [each for each in taxes if each.kinds == _ALLOWANCE and not (is_told or oddity(tax))]:
        yield from ((each, "the tax expense is usual, and no sentence tells of it") for each in untold)
        return
    if oddity(tax - sum(each.amount for each in taxes)) <= oddity(tax):
        return
    for each in taxes:
        if oddity(tax - each.amount) > oddity(tax):
            yield each, "other parts of the tax offset it, so the tax expense does not show it"
        else:
            tax -= each.amount
