"""What is the company's own business, and so stays in its core earnings."""

import re
from typing import NamedTuple

from corecast.core_earnings.filing.statements import Document


class Trade(NamedTuple):
    name: str
    rows: str  # a pattern for the rows of the statements by which it is known
    kinds: tuple[str, ...]  # of gain and loss that are its daily work
    is_on_face: bool = True  # whether the rows are in the income statement, or else in a statement near it


_INVESTING = ("investment_gains", "investment_impairment", "derivatives")
_TRADES = (
    Trade("a bank", r"non-?interest (?:income|expense)|principal transactions", _INVESTING),
    Trade(
        "a fund manager",
        r"performance (?:allocations|fees|income)|carried interest|consolidated (?:\w+ )?(?:funds|investment)"
        r"|^total investment income",
        _INVESTING,
    ),
    Trade(
        "an insurer",
        r"premiums? earned|earned premiums|^(?:net |insurance )?premiums|policyholder|market risk benefits",
        ("derivatives", "casualty"),
    ),
    # Its regulator passes these on to its customers.
    Trade(
        "a utility",
        r"^regulatory (?:assets|liabilities)",
        ("derivatives", "casualty", "investment_gains"),
        False,
    ),
)
NEIGHBOURS = 4  # tables on each side of the income statement, among which is the balance sheet


def own_business(document: Document) -> dict[str, str]:
    """The kinds of item that are this company's business, each with the reason."""
    if not (income := document.income):
        return {}
    at = document.grids.index(income)
    nearby = document.grids[max(at - NEIGHBOURS, 0) : at + NEIGHBOURS + 1]
    others = "\n".join(grid.text for grid in nearby)
    return {
        kind: f"it is part of the business of {trade.name}"
        for trade in reversed(_TRADES)
        if re.search(trade.rows, income.text if trade.is_on_face else others, re.M)
        for kind in trade.kinds
    }
