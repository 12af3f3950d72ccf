"""The company's own adjusted earnings and EPS, where one of its tables gives them."""

import re
from collections.abc import Iterator

from corecast.core_earnings.filing.own_tables import ADJUSTED, Reconciliation
from corecast.core_earnings.filing.reported import PER_SHARE
from corecast.core_earnings.filing.statements import Document
from corecast.core_earnings.findings import CompanyAdjusted, Reported
from corecast.core_earnings.printed.grids import Grid, Row, cells
from corecast.core_earnings.printed.sums import find_sums

_AMORTIZATION = re.compile(
    r"^(?!.*(?:debt|discount|step|depreciation|stock|share-based|tax effect)).*amorti[sz]"
)
_STOCK_PAY = re.compile(
    r"^(?!.*(?:\btax|amorti)).*(?:(?:stock|share|equity)[- ]based|(?:stock|equity) compensation)"
)
_OTHER_BASIS = re.compile(
    r"constant|currency|basic|cash|ffo|growth|book|before|pre-?tax|ebit|tangible|\bfor\b|average"
)
# The standards once required tables of income as if other rules had applied, which use the same words.
_AS_IF = re.compile(
    r"pro forma|sfas|fair.value.(?:based )?method|goodwill amortization|amortization of goodwill"
)
_PLAINLY_EPS = re.compile(
    r"(?:adjusted|core|non-gaap) (?:diluted )?(?:eps|(?:net )?(?:earnings|income) per (?:common "
    r"|diluted )?share)"
)
AGREES = 0.1  # How far adjusted EPS may be from adjusted earnings over the diluted shares.


def company_adjusted(
    document: Document, found: list[Reconciliation], reported: Reported
) -> CompanyAdjusted | None:
    """The adjusted net income, the adjusted EPS or both. None if the document gives neither."""
    found = [each for each in found if not _AS_IF.search(each.grid.title + each.grid.text)]
    income = next(
        (each for each in found if each.is_net_income and not _OTHER_BASIS.search(each.measure)), None
    )
    if not income:
        stated = {row.number: row for row in _stated_eps(document) if _PLAINLY_EPS.fullmatch(row.words)}
        eps = next(_reconciled_eps(document), stated.popitem()[1] if len(stated) == 1 else None)
        return eps and CompanyAdjusted(None, eps.number, None, None, document.lines[eps.index_])
    earnings = round(income.end.number * income.grid.scale, 2)
    rows = (*_beside(income), *_reconciled_eps(document), *_stated_eps(document))
    implied = earnings / reported.diluted_shares if reported.diluted_shares else None
    eps = next(
        (row for row in rows if implied and abs(row.number - implied) <= AGREES * abs(implied) + 0.01), None
    )
    # A table with a column a measure gives each step before tax too, and the first column found is that.
    gross = next(
        each for each in found if each.grid is income.grid and each.start.index_ == income.start.index_
    )
    lines = dict.fromkeys(row.index_ for row in (income.end, eps) if row)
    return CompanyAdjusted(
        earnings,
        eps.number if eps else None,
        _added_back(gross, _AMORTIZATION),
        _added_back(gross, _STOCK_PAY),
        "\n".join(document.lines[index] for index in lines),
    )


def _added_back(within: Reconciliation, cost: re.Pattern[str]) -> float | None:
    steps = [row.number for row in within.steps if cost.search(row.words)]
    return round(sum(steps) * within.grid.scale, 2) if steps else None


def _is_eps(words: str) -> bool:
    return bool(ADJUSTED.search(words) and PER_SHARE.search(words) and not _OTHER_BASIS.search(words))


def _beside(income: Reconciliation) -> Iterator[Row]:
    """The cells of the adjusted row that stand under a heading of EPS."""
    for line in income.grid.title.split("\n"):
        for at, heading in enumerate(cells(line)):
            if at and PER_SHARE.search(heading):
                yield from (row for row in income.grid.column(at, [], []) if row.index_ == income.end.index_)


def _per_share_grids(document: Document) -> Iterator[Grid]:
    for grid in document.grids_with(ADJUSTED.pattern):
        if PER_SHARE.search(grid.text) and not _AS_IF.search(grid.title + grid.text):
            yield grid


def _stated_eps(document: Document) -> Iterator[Row]:
    for grid in _per_share_grids(document):
        yield from (row for row in grid.rows if _is_eps(row.words) and row.cell.step == 0.01)


def _reconciled_eps(document: Document) -> Iterator[Row]:
    """Each adjusted EPS to which a table adds up from an EPS on the face."""
    on_face = (
        {row.number for row in document.income.rows if row.cell.step == 0.01} if document.income else set()
    )
    for grid in _per_share_grids(document):
        for parts, total, is_deducted in find_sums([row for row in grid.rows if not row.cell.is_percent]):
            if _is_eps(total.words) and parts[0].number in on_face and not is_deducted:
                yield total
