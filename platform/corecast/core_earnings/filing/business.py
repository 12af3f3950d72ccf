"""What is the company's own business, and so stays in its core earnings."""

import re

from corecast.core_earnings.filing.statements import Document

_INVESTING = ("investment_gains", "investment_impairment", "derivatives")
# What the income statement of each trade shows, and the kinds of gain and loss that are its daily work.
_TRADES = {
    "a bank": (
        r"net interest (?:income|revenue)|non-?interest (?:income|expense)",
        (*_INVESTING, "asset_sale"),
    ),
    "a fund manager": (
        r"performance (?:allocations|fees|income)|carried interest|consolidated (?:funds|investment)"
        r"|total investment income",
        _INVESTING,
    ),
    "an insurer": (
        r"premiums? earned|earned premiums|^(?:net |insurance )?premiums|policyholder",
        ("derivatives", "casualty"),
    ),
    "a utility": (
        r"purchased (?:power|gas)|^(?:regulated |gas )?(?:electric|utility)\b|cost of (?:natural )?gas",
        ("derivatives", "casualty", "investment_gains", "tax_law"),
    ),
}


def own_business(document: Document) -> dict[str, str]:
    """Why each kind of item is no item for this company."""
    face = document.income.text if document.income else ""
    return {
        kind: f"it is part of the business of {trade}"
        for trade, (pattern, kinds) in _TRADES.items()
        if re.search(pattern, face, re.M)
        for kind in kinds
    }
