"""Candidates from the company's own tables: of its adjustments to profit, and of its other income."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from corecast.core_earnings.filing.candidates import Candidate, Source, from_row
from corecast.core_earnings.filing.face import outermost, printed_signs, row_kinds
from corecast.core_earnings.filing.kinds import COSTS, kinds_of
from corecast.core_earnings.filing.reported import PRETAX, signed
from corecast.core_earnings.filing.statements import NET_INCOME, Document
from corecast.core_earnings.filing.tax_table import tax_kind
from corecast.core_earnings.filing.wording import RECURS, STEMS, direction
from corecast.core_earnings.printed.grids import Grid, Row, cells
from corecast.core_earnings.printed.sums import Sum, find_sums

ADJUSTED = re.compile(r"adjusted|non-?gaap|\bcore\b|underlying|excluding|comparable|ongoing|before special")
_PROFIT = re.compile(r"income|earnings|profit|loss|ebit")
_OTHER_MEASURE = re.compile(
    r"cash|per |eps|margin|rate|gross|sales|revenue|\btax(?:es)? (?:expense|provision)|ffo|funds|capital|debt"
    r"|other \(?(?:income|expense)|interest income"
)
_NET = re.compile(
    r"^(?!.*(?:before|ebit|operating (?:income|profit)|pre-?tax)).*(?:net \(?(?:income|loss)|earnings)"
)
_SPECIAL = (
    r"(?:(?:special|specified|significant|unusual|notable|non-?recurring|certain|non-?core) (?:items|charges)"
    r"|items (?:affecting|impacting) comparability)"
)
_SPECIAL_TOTAL = re.compile(
    rf"total (?:pre-?tax )?{_SPECIAL}(?:,? (?:net|pre-?tax|before (?:income )?tax(?:es)?))?"
)
_SPECIAL_TITLE = re.compile(
    rf"\b(?:table|following)\b(?:(?!exclud|after.tax|per share|reconcil)[^.])* {_SPECIAL}"
)
_OPERATING = re.compile(
    r"(?:total )?operating (?:\(?(?:income|loss|profit|earnings)\)? ?)+|.*\)? from operations"
)
_OTHER_LINE = re.compile(r"other|non-?operating|sundry")
_TAX = re.compile(
    r"^(?:\w+ )?(?:income )?tax|tax(?:es)? (?:effect|impact|benefit|expense|adjust|provision|on)"
    r"|for income tax"
)
_TAX_EFFECT = re.compile(
    r"tax(?:es)? (?:effect|impact|on)|adjustments and|net of|indirect|(?:sales|payroll|property|excise) tax"
)
_MEASURES = (
    r"before (?:\w+ ){0,3}tax|pre-?tax",
    r"(?<!non-)(?<!non)operating (?:income|profit|earnings)",
    r"net (?:income|earnings)",
)
_RUNNING = re.compile(
    r"^(?:total|other|all other|plus|add|less|net|adjust|sub-?total)\b|^$|interest|\btax|controlling|minority"
    r"|pension|compensation|income|expenses?\b.*net|lease|\brent|lifo|corporate|revenue|retire|equity|ebit"
    r"|segment|opening|preferred|purchase accounting"
)


class Reconciliation(NamedTuple):
    """The steps from a profit on the face to the company's adjusted one. A charge is a positive step."""

    grid: Grid
    start: Row
    steps: list[Row]
    end: Row
    measure: str  # the name of the adjusted profit, in lower case

    @property
    def is_net_income(self) -> bool:
        return bool(_NET.search(self.measure))


def reconciliations(document: Document) -> Iterator[Reconciliation]:
    """Each table whose rows add up from a profit of the whole company to an adjusted one."""
    for grid in document.grids_with(ADJUSTED.pattern):
        for heading, rows in _columns(grid):
            sums = list(find_sums(rows))
            for each in sums:
                name = f"{each.total.words} {heading}"
                if each.is_deducted or not (ADJUSTED.search(name) and _PROFIT.search(name)):
                    continue
                start, *steps = _leaves(each, sums)
                on_face = [row for row in _on_face(document, grid, start) if _PROFIT.search(row.words)]
                if on_face and not _OTHER_MEASURE.search(name):
                    yield Reconciliation(grid, start, steps, each.total, name)


def _columns(grid: Grid) -> Iterator[tuple[str, list[Row]]]:
    """The period's column, or in a table of one period with a column a measure, each measure of profit."""
    headings = next((cells(line) for line in reversed(grid.title.split("\n")) if line.count("|") > 2), [])
    places = [
        at
        for pattern in _MEASURES
        for at, heading in enumerate(headings)
        if at and re.search(pattern, heading) and not re.search("per |%|percent|margin", heading)
    ]
    if not places:
        yield "", [row for row in grid.rows if not row.cell.is_percent]
    elif grid.is_of_one_year():
        yield from ((headings[at], grid.column(at, [], [])) for at in places if grid.is_own(at))


def _leaves(total: Sum, sums: list[Sum]) -> list[Row]:
    """A total's parts, with each subtotal that names no item replaced by its own parts."""
    inner = {each.total: each for each in sums if not each.is_deducted and not row_kinds(each.total)}
    return [leaf for row in total.parts for leaf in (_leaves(inner[row], sums) if row in inner else [row])]


def _on_face(document: Document, grid: Grid, row: Row) -> list[Row]:
    """The rows of the income statement that have this row's amount."""
    if not (face := document.income) or abs(row.number) < 10 * row.cell.step:
        return []
    size, slack = abs(row.number) * grid.scale, row.cell.step * grid.scale
    return [each for each in face.rows if abs(abs(each.number) * face.scale - size) <= slack]


def adjustments(found: list[Reconciliation]) -> Iterator[Candidate]:
    """The steps that are items. Here even a row of no known kind is one, unless it is a running cost."""
    seen = set()
    for each in found:
        is_after_tax = each.is_net_income and not any(_TAX.search(row.words) for row in each.steps)
        for row in each.steps:
            if row.index_ not in seen and (kinds := _kinds_of_step(row, each.grid, "ebitda" in each.measure)):
                seen.add(row.index_)
                is_net = is_after_tax or bool(re.search("net of tax|after.tax", row.words))
                candidate = from_row(Source.OWN_TABLE, each.grid, row, 1, kinds)
                yield candidate._replace(listed_in=each.start.index_, is_after_tax=is_net)


def _kinds_of_step(row: Row, grid: Grid, is_ebitda: bool = False) -> tuple[str, ...]:
    if not row.number or RECURS.search(row.words) or _hides_amortization(row, grid):
        return ()
    kinds = kinds_of(row.words)
    if re.search(r"\btax", row.words) and not _TAX_EFFECT.search(row.words) and kinds in ((), ("other",)):
        kind = tax_kind(row.words) or (re.search("certain tax|tax matters", row.words) and "unusual_tax")
        return (kind,) if kind else ()
    if kinds or _TAX.search(row.words):
        return () if _TAX.search(row.words) else kinds
    # The way to EBITDA leaves out running costs of many names.
    if _RUNNING.search(row.words) or (is_ebitda and (row.recurs or not direction(row.words))):
        return ()
    is_program = re.search(r"programs?\b|\bplan\b|productivity|transformation|optimization", row.words)
    return ("restructuring",) if is_program else ("other",)


def _hides_amortization(row: Row, grid: Grid) -> bool:
    """Whether a yearly cost of acquisitions is mostly amortisation, as its table has no row for that."""
    is_broad = (
        re.match(r"acquisition[- ]related|purchase accounting", row.words) and "integration" not in row.words
    )
    return bool(is_broad and row.recurs and "amortiz" not in grid.text)


def breakdowns(document: Document) -> Iterator[Candidate]:
    """The items of each table that adds up to a profit, to other income or to special items."""
    if not (face := document.income):
        return
    signs = printed_signs(document.sums(face))
    for grid in document.grids_with(STEMS):
        # The rows of a tax reconciliation are the tax on the items that they name.
        if grid is face or "statutory" in grid.text or not any(map(row_kinds, grid.rows)):
            continue
        sums = document.sums(grid)
        found: dict[Row, tuple[int, tuple[str, ...]]] = {}  # each item's sign and kinds
        for each in sums:
            leaves = _leaves(each, sums)
            if _is_of_special_items(grid, each):
                costs = sum(
                    row.number for row in leaves if set(row_kinds(row)) & {*COSTS, "asset_impairment"}
                )
                steps = [(row, _kinds_of_step(row, grid)) for row in leaves if costs]
                found |= {row: (1 if costs > 0 else -1, kinds) for row, kinds in steps if kinds}
            elif sign := _sign_by_face(_on_face(document, grid, each.total), signs, each):
                items = [row for row in leaves if row_kinds(row) and not _hides_amortization(row, grid)]
                # A table that climbs from net income to a higher profit adds its charges.
                sign *= -1 if NET_INCOME.match(leaves[0].words) and _on_face(document, grid, leaves[0]) else 1
                found |= {row: (sign, row_kinds(row)) for row in outermost(items, sums)}
        yield from (from_row(Source.OWN_TABLE, grid, row, *found[row]) for row in found)


def _is_of_special_items(grid: Grid, total: Sum) -> bool:
    """Whether a sum is of special items, by its label, or by the sentence that introduces its table."""
    is_whole = total.total == grid.rows[-1] and total.total.words in ("total", "")
    is_named = _SPECIAL_TOTAL.fullmatch(total.total.words) or (is_whole and _SPECIAL_TITLE.search(grid.title))
    return bool(is_named) and not total.is_deducted


def _sign_by_face(lines: list[Row], signs: dict[int, int], total: Sum) -> int:
    """How a sum prints a charge, if its total is one of these lines of other income or of profit. Else 0."""
    for line in lines:
        if PRETAX.search(line.words) or _OPERATING.fullmatch(line.words):
            way = -1 if line.number == signed(line) else 1
        elif _OTHER_LINE.search(line.words) and not row_kinds(line):
            way = signs.get(line.index_) or direction(line.words)
        else:
            continue
        return way * (1 if line.number * total.total.number > 0 else -1) * (-1 if total.is_deducted else 1)
    return 0
