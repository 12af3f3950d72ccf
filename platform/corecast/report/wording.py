"""How figures are written. A figure that is null reads as unknown, never as zero."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

Row = dict[str, Any]
UNKNOWN = "unknown"
REPORT = "report.html"  # in the home


class TextTable(NamedTuple):
    """A table of words. Its first column names the row."""

    title: str
    headers: Sequence[str]
    rows: Sequence[Sequence[str]]

    def beside(self, header: str, cells: Mapping[str, str]) -> "TextTable":
        """The table with one more column, whose `cells` are keyed by the rows' names."""
        rows = [(*row, cells.get(row[0], "")) for row in self.rows]
        return TextTable(self.title, [*self.headers, header], rows)


def figure(value: Any, spec: str, unknown: str = UNKNOWN) -> str:
    """A value in this format, or `unknown` if it is null."""
    return unknown if value is None else format(value, spec)


def cell(value: Any, spec: str) -> str:
    """A value for a table, in which null is a dash."""
    return figure(value, spec, "-")


def millions(dollars: float | None, sign: str = "") -> str:
    """Dollars in millions, with more decimals for smaller amounts."""
    if not dollars:
        return figure(dollars, "z.0f")
    decimals = 0 if abs(dollars) >= 1e8 else 1 if abs(dollars) >= 1e6 else 3
    return format(dollars / 1e6, f"{sign},.{decimals}f")


def money(dollars: float | None) -> str:
    return UNKNOWN if dollars is None else f"{'-' * (dollars < 0)}${millions(abs(dollars))}m"


def per_share(dollars: float | None) -> str:
    return UNKNOWN if dollars is None else f"{'-' * (dollars < 0)}${abs(dollars):,.2f}"


def year_ending(year: Row) -> str:
    return f"year ending {year['target_period_end']:%b %Y}"
