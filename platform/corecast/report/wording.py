"""How figures and periods are written. A figure that is null reads as unknown, never as zero."""

from collections.abc import Callable, Iterable
from datetime import date, timedelta
from typing import Any

Row = dict[str, Any]
Spell = Callable[[float | None], str]
UNKNOWN, DASH = "unknown", "–"
REPORT = "report.html"  # in the home
MONTHS = ("Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sep", "Oct", "Nov", "Dec")


def cell(value: Any, spec: str) -> str:
    """A value for a table, in which null is a dash."""
    return DASH if value is None else format(value, spec)


def millions(dollars: float | None, sign: str = "") -> str:
    """Dollars in millions, with more decimals for smaller amounts."""
    if not dollars:
        return cell(dollars, "z.0f")
    decimals = 0 if abs(dollars) >= 1e8 else 1 if abs(dollars) >= 1e6 else 3
    return format(dollars / 1e6, f"{sign},.{decimals}f")


def in_millions(amounts: Iterable[float | None], sign: str = "") -> Spell:
    """Writes dollars in millions, with the decimals that suit a table of these amounts."""
    sizes = sorted(abs(each) for each in amounts if each) or [0]
    usual = sizes[len(sizes) // 2]
    spec = f"{sign}z,.{0 if usual >= 1e8 else 1 if usual >= 1e6 else 3}f"
    return lambda dollars: DASH if dollars is None else format(dollars / 1e6, spec)


def money(dollars: float | None) -> str:
    if dollars is None:
        return UNKNOWN
    size = abs(dollars)
    billions = f"{size / 1e9:,.{1 if size >= 1e10 else 2}f}bn"
    return f"{'-' * (dollars < 0)}${billions if size >= 1e9 else f'{millions(size)}m'}"


def per_share(dollars: float | None) -> str:
    return UNKNOWN if dollars is None else f"{'-' * (round(dollars, 2) < 0)}${abs(dollars):,.2f}"


def cents(dollars: float | None) -> str:
    return cell(dollars, "z,.2f")


def between(row: Row, spell: Spell) -> str:
    """A forecast's 80% range."""
    return DASH if row["lo80"] is None else f"{spell(row['lo80'])} to {spell(row['hi80'])}"


def chance(share: float | None) -> str:
    """No forecast is certain."""
    return DASH if share is None else ">99%" if share > 0.99 else "<1%" if share < 0.01 else f"{share:.0%}"


def verdict(outcome: Row) -> str:
    """Where an outcome fell, against its 80% range."""
    actual, low, high = outcome["actual"], outcome["lo80"], outcome["hi80"]
    return DASH if low is None else "below" if actual < low else "above" if actual > high else "inside"


def day(when: date) -> str:
    return f"{when.day} {MONTHS[when.month - 1]} {when.year}"


def month(end: date) -> str:
    """The month of a period's end. A month's first week counts as the month before."""
    end -= timedelta(days=7)
    return f"{MONTHS[end.month - 1]} {end.year}"


def label(period: Row) -> str:
    """The company's own name for a period, such as FY2026 or Q1 FY2027."""
    year = f"FY{period['own_year']}"
    return year if period["span"] == "year" else f"Q{period['fiscal_quarter']} {year}"


def form(report: Row) -> str:
    return "10-K" if report["fiscal_quarter"] == 4 else "10-Q"


def key(period: Row) -> str:
    """What stands for a period's report in a link: corecast's fiscal year, and a 10-Q's quarter."""
    quarter = period["fiscal_quarter"]
    return f"{period['fiscal_year']}" + f"Q{quarter}" * (quarter != 4)


def sentence(words: str) -> str:
    return f"{words[:1].upper()}{words[1:].rstrip('.')}."
