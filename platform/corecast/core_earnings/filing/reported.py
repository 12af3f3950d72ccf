"""A report's own figures, read from the face of its statements where XBRL does not give them."""

import itertools
import re
from collections.abc import Iterable

from corecast.core_earnings.filing.statements import NET_INCOME, Document, document_of
from corecast.core_earnings.findings import Reported
from corecast.core_earnings.printed.grids import Row
from corecast.core_earnings.printed.sums import find_sums
from corecast.filings.reader import Filing

PER_SHARE = re.compile(r"per[- ](?:[\w.]+ ){0,5}(?:share|unit)|\beps\b")
PRETAX = re.compile(r"(?:income|earnings|loss|profit)\b.*\bbefore\b.*\btax|pre-?tax (?:income|earnings|loss)")
_TAX = re.compile(r"\btax(?:es|ation)?\b")
_REVENUE = re.compile(
    r"(?:total |net |operating )*(?:revenues?|sales)(?:,? net| to customers"
    r"| and (?:other )?(?:operating )?(?:revenues?|income))?"
)
_NOT_THE_COMPANYS = re.compile(
    r"(?:to|of) (?:the )?(?:redeemable )?(?:non-? ?controlling|minority|participating|preferred)"
    r"|continu|before|comprehensive|pro forma|adjusted"
)
_TO_COMMON = re.compile(r"(?:applicable|available|allocated) (?:to|for)|common")
_SHARES = re.compile(r"shares|units|weighted|denominator")
EPS_TOLERANCE = 0.25  # between income over shares and EPS, which preferred dividends loosen


def complete_reported(filing: Filing, reported: Reported) -> Reported:
    """`reported`, with what it lacks read from the statements. A figure that is not found stays None."""
    return reported if None not in reported else from_face(document_of(filing), reported)


def from_face(document: Document, reported: Reported) -> Reported:
    """`complete_reported`, for a document that is already cut up."""
    if None not in reported or not (grid := document.income):
        return reported
    bottom = bottom_line(grid.rows)
    above = [row for row in grid.rows if bottom and row.index_ <= bottom.index_]
    pretax = _pretax(above)
    revenues = [row.number for row in above if _REVENUE.fullmatch(row.words.partition(" (")[0])]
    revenue = max(revenues) * grid.scale if revenues else None
    net_income = signed(bottom) * grid.scale if bottom else None
    eps = _eps(grid.rows, net_income)
    tax = _tax(pretax, above) if pretax else None
    sizes = [abs(each) for each in (_assets(document), revenue, net_income) if each]
    face = Reported(
        net_income=net_income,
        eps_diluted=eps,
        diluted_shares=_shares(document, net_income, eps),
        size=max(sizes, default=None),
        revenue=revenue,
        pretax_income=signed(pretax) * grid.scale if pretax else None,
        income_tax=None if tax is None else tax * grid.scale,
    )
    return Reported(*(read if given is None else given for given, read in zip(reported, face, strict=True)))


def bottom_line(rows: list[Row]) -> Row | None:
    """The row of the company's own net income, before preferred dividends where both are printed."""
    found: list[Row] = []
    for row in rows:
        if _is_per_share(row) or "comprehensive" in row.words:
            if found:
                break
        elif NET_INCOME.match(row.words) and row.number and not _NOT_THE_COMPANYS.search(row.words):
            found.append(row)
    if len(found) < 2:
        return found[0] if found else None
    for before, row in itertools.pairwise(found):
        between = " ".join(each.words for each in rows if before.index_ < each.index_ < row.index_)
        if re.search("controlling|minority", between):
            return row
    return next((row for row in reversed(found) if not _TO_COMMON.search(row.words)), found[0])


def signed(row: Row) -> float:
    """A result's number. A row that names only a loss may print it without brackets."""
    is_loss = "loss" in row.words and not re.search("income(?! tax)|earnings|profit", row.words)
    return -abs(row.number) if is_loss else row.number


def _pretax(rows: list[Row]) -> Row | None:
    """The row of income before tax: by its label, or else the total that stands above the tax."""
    if named := [row for row in rows if PRETAX.search(row.words)]:
        return named[-1]
    totals = {each.total for each in find_sums(rows)}
    pairs = itertools.pairwise(rows)
    return next((row for row, below in pairs if row in totals and "income tax" in below.words), None)


def _is_per_share(row: Row) -> bool:
    return row.cell.step <= 0.01


def _eps(rows: list[Row], net_income: float | None) -> float | None:
    """Diluted EPS of the whole company, or the only EPS that the statement prints."""
    found = [
        row
        for row in rows
        if _is_per_share(row)
        and not re.search("dividend|distribution|pro forma", f"{row.heading} {row.words}")
        if not re.search("discontinued|cumulative|extraord", row.words) or "before" in row.words
    ]
    if not found or not net_income:
        return None

    def rank(row: Row) -> tuple[int, ...]:
        words = row.words if re.search("basic|dilut", row.words) else f"{row.heading} {row.words}"
        is_whole = not re.search("continuing|before", f"{row.heading} {row.words}")
        order = (
            -row.index_ if "class" in words else row.index_
        )  # The listed class comes first, and diluted last.
        return "dilut" in words or "basic" not in words, is_whole, order

    eps = max(found, key=rank).number
    return -abs(eps) if net_income < 0 else eps


def _shares(document: Document, net_income: float | None, eps: float | None) -> float | None:
    """The diluted share count, from the statement or a note, in the unit that makes it agree with EPS."""
    if not net_income or not eps or net_income * eps < 0 or not document.income:
        return None
    implied, slack = net_income / eps, EPS_TOLERANCE + 0.01 / abs(eps)
    later = (grid for grid in document.grids if grid.body.start > document.income.body.start)
    for grid in (document.income, *(grid for grid in later if "dilut" in grid.text)):
        counts = [
            ("dilut" in row.words, row.index_, row.number * scale)
            for row in grid.rows
            if _SHARES.search(f"{row.heading} {row.words}") and not NET_INCOME.match(row.words)
            for scale in (1, 1e3, 1e6)
            if 1 / (1 + slack) < row.number * scale / implied < 1 + slack
        ]
        if counts:
            return round(max(counts)[2])
    return None


def _tax(pretax: Row, rows: Iterable[Row]) -> float | None:
    """The tax expense, whose sign is the one that leads from pre-tax income towards the next result."""
    below = [row for row in rows if row.index_ > pretax.index_]
    taxes = [
        row for row in below if _TAX.search(row.words) and not re.search("net of|after|before", row.words)
    ]
    if not taxes:
        return None
    tax = next((row for row in taxes if row.words.startswith("total")), taxes[0])
    results = [signed(row) for row in below if row.index_ > tax.index_]
    return min(
        (tax.number, -tax.number),
        key=lambda each: min((abs(signed(pretax) - each - r) for r in results), default=0),
    )


def _assets(document: Document) -> float | None:
    """Total assets, from the table nearest to the income statement that has them."""
    start = document.income.body.start if document.income else 0
    for grid in sorted(document.grids, key=lambda grid: abs(grid.body.start - start))[:8]:
        for index in grid.body:
            if found := re.match(r"total assets[^|]*[| $]+([\d,.]*\d)", document.lines[index], re.I):
                return float(found[1].replace(",", "")) * grid.scale
    return None
