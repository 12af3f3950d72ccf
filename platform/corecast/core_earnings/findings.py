"""What a method finds in one document, before the limits, tax and the sums.

Every figure is of the report's own period: a 10-K's year, or a 10-Q's quarter.
"""

from dataclasses import dataclass, field
from typing import NamedTuple

IMPLAUSIBLE = 5  # times the larger of assets, revenue and the size of net income


class Reported(NamedTuple):
    """The filing's own figures in dollars: from XBRL, or else from its statements."""

    net_income: float | None = None
    eps_diluted: float | None = None
    diluted_shares: float | None = None
    size: float | None = None  # the larger of assets, revenue and the size of net income
    revenue: float | None = None
    pretax_income: float | None = None
    income_tax: float | None = None

    def is_implausible(self, amount: float) -> bool:
        """Whether an amount is too large for this company, which suggests a wrong unit."""
        return bool(self.size and abs(amount) > IMPLAUSIBLE * self.size)


class Adjustment(NamedTuple):
    """An accepted non-recurring item."""

    category: str
    description: str
    amount: float  # dollars; positive is added back
    evidence: str
    stated_tax: float | None = None
    untaxed: str | None = None  # why it bears no tax, beyond what its category says
    basis: str = "disclosed"  # or "inferred" if the filing prints no such amount, or "user"
    running_cost: float = 0  # the part of the amount that is booked every year, and so stays in

    @property
    def one_off(self) -> float:
        """The part that comes out of earnings, before tax."""
        return self.amount - self.running_cost


class Rejection(NamedTuple):
    """An item that a method considered and refused."""

    category: str
    description: str
    printed: str
    evidence: str
    reason: str
    amount: float | None = None  # in dollars, where the printed amount could be read
    basis: str = "disclosed"


class CompanyAdjusted(NamedTuple):
    """The company's own adjusted earnings, and the running costs that it adds back, as it prints them."""

    earnings: float | None
    eps: float | None
    amortization: float | None
    stock_pay: float | None
    evidence: str


@dataclass
class Findings:
    reported: Reported
    adjustments: list[Adjustment] = field(default_factory=list)
    rejections: list[Rejection] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)  # for `problems`
    adjusted: CompanyAdjusted | None = None

    def reject(self, item: Adjustment, reason: str, basis: str | None = None) -> None:
        """Move an item to the rejections."""
        self.adjustments.remove(item)
        about = item.category, item.description, money(item.amount), item.evidence
        self.rejections.append(Rejection(*about, reason, item.amount, basis or item.basis))


def common_part(*amounts: float) -> float:
    """The amount nearest zero if all have one sign, and otherwise zero."""
    return max(min(amounts), 0) + min(max(amounts), 0)


def money(dollars: float) -> str:
    """An amount in words, such as `-$1,250 million` or `$48,000`."""
    size, sign = abs(dollars), "-" * (dollars < 0)
    return f"{sign}${size:,.0f}" if size < 1e6 else f"{sign}${size / 1e6:,.1f} million".replace(".0 ", " ")
