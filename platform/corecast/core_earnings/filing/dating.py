"""Whether the words around an amount in a sentence place it in the report's period."""

import re

from corecast.core_earnings.filing.statements import Document
from corecast.core_earnings.printed.amounts import Figure
from corecast.core_earnings.printed.grids import QUARTER
from corecast.core_earnings.printed.layout import sentence_at
from corecast.core_earnings.printed.rows import YEAR

_MONTHS = ("Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sep", "Oct", "Nov", "Dec")
_ORDINALS = ("first", "second", "third", "fourth")
_WHEN = re.compile(r"\b(?:in|during|for) (?:the |fiscal |years? |\w+ quarter of |ended |\w+ \d\d?, )*$")
_LIST = re.compile(rf"{YEAR},? (?:and )?(?:fiscal |\w+ \d\d?, )?{YEAR}")
CLAUSE = 110  # characters
# A year, unless it is part of a name, such as `the 2019 restructuring plan`.
_YEARS = re.compile(
    rf"(?=[12])(?:(?:(?<=\bin )|(?<=during )){YEAR}\b|(?<![\d$,.])(?<!due ){YEAR}\b"
    r"(?! (?:(?!we |the )[\w-]+ ){0,2}(?:plan|program|act|notes|restructuring|term)\b))",
    re.I,
)


def is_dated_now(document: Document, index: int, figure: Figure) -> bool | None:
    """Whether the period nearest to an amount is the report's, or None if its paragraph names none.

    That is one that follows it at once, or else the last before it in its sentence, the first after it, or
    the paragraph's last. After a list of years, the first amount is of the first year.
    """
    start, sentence = sentence_at(document.lines[index], figure.start)
    so_far, periods = document.lines[index][: start + len(sentence)], document.periods
    clause = re.split(r"[$;]|compared", so_far[figure.start :][:CLAUSE])[0]
    if periods.is_quarter:
        named = re.search(rf"({'|'.join(_ORDINALS)}) (?:fiscal )?quarter", clause)
        if named and named[1] != _ORDINALS[periods.quarter - 1]:
            return False
        return True if QUARTER.search(so_far.lower()) else None  # The layout rules out other years and spans.
    years = [(found.start(), int(found[0])) for found in _YEARS.finditer(so_far)]
    before = [(at, year) for at, year in years if start <= at < figure.start]
    after = [(at, year) for at, year in years if at > figure.start]
    at_once = [
        (at, year)
        for at, year in after[:1]
        if _WHEN.search(clause[: at - figure.start]) and at < figure.start + len(clause)
    ]
    if (
        len(before) > 1
        and _LIST.match(so_far, before[0][0])
        and "$" not in so_far[before[0][0] : figure.start - 1]
    ):
        before = before[:1]
    if not (nearest := at_once or before[-1:] or after[:1] or years[-1:]):
        return None
    at, year = nearest[0]
    return year == periods.year or _is_early_month(document, so_far[max(at - 20, 0) : at], year)


def _is_early_month(document: Document, words: str, year: int) -> bool:
    """Whether a month of the calendar year before is in a fiscal year that ends before that month."""
    month, end = (
        re.search(rf"\b({'|'.join(_MONTHS)})[a-z]* (?:\d\d?, )?$", words),
        document.filing.identity.period_end,
    )
    return bool(month and end and year == end.year - 1 and _MONTHS.index(month[1]) + 1 > end.month + 1)
