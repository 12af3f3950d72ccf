"""Amounts as people print them: `$(1,730)`, `-4.2 billion`, `$12M`."""

import re
from collections.abc import Iterator
from decimal import Decimal
from typing import NamedTuple

SCALES = {"thousand": 1e3, "million": 1e6, "billion": 1e9, "trillion": 1e12}
_SHORT = {"k": 1e3, "m": 1e6, "mm": 1e6, "mn": 1e6, "b": 1e9, "bn": 1e9}
_CURRENCIES = ("€", "£", "¥", "€ ", "£ ", "¥ ")
NUMBER = r"(?:\d{1,3}(?:,\d{3})+(?!\d)|\d+)(?:\.\d+)?|\.\d+"
_FIGURE = re.compile(
    rf"(?=[\d$(+.U−–-])(?<![\w.])(?<!\d,)(?P<before>(?:(?:US)?\$ ?|\(|\+ ?|(?<![\w)])[-−–](?=[$\d.]))*)"
    rf"(?P<digits>{NUMBER})(?P<close> ?\))?(?:[ -]?(?P<scale>{'|'.join([*SCALES, *_SHORT])})s?\b)?"
    r"(?P<after> ?\))?(?P<other> ?%| percent| basis points| cents| (?:per|a) (?:\w+ ){0,2}share| shares\b)?",
    re.I,
)


class Figure(NamedTuple):
    """A number as it is printed, with the signs and unit around it."""

    start: int  # of the digits, in the text
    digits: str
    scale: float | None  # of the word that follows
    is_negative: bool
    has_dollar_sign: bool
    is_money: bool  # as far as it shows: in dollars, and no percentage, count of shares or amount per share

    @property
    def number(self) -> Decimal:
        return Decimal(self.digits.replace(",", ""))

    @property
    def precision(self) -> int:
        return precision(self.digits)

    @property
    def is_year(self) -> bool:
        return not (self.has_dollar_sign or self.scale) and bool(re.fullmatch(r"(19|2[01])\d\d", self.digits))

    def times(self, scale: float) -> float:
        """The size, through decimals, so that 8.2 million is exact."""
        return float(self.number * Decimal(scale))


def precision(digits: str) -> int:
    """How many digits a number has, without the zeros at either end."""
    return len(digits.replace(",", "").replace(".", "").strip("0"))


def figures(text: str) -> Iterator[Figure]:
    for found in _FIGURE.finditer(text):
        before, word = found["before"], (found["scale"] or "").lower()
        in_brackets = "(" in before and bool(found["close"] or found["after"])
        yield Figure(
            found.start("digits"),
            found["digits"],
            (SCALES | _SHORT).get(word),
            is_negative=in_brackets or bool(set(before) & set("-−–")),
            has_dollar_sign="$" in before,
            is_money=not found["other"] and not text.endswith(_CURRENCIES, 0, found.start()),
        )
