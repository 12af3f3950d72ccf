"""Invent companies and their accounts, with two things planted for the pipeline to find.

- One-off items: restructuring, goodwill impairments and gains on selling a business. Core earnings are known.
- A signal: when inventory outgrows sales, next year's margin falls.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from datetime import date, timedelta

import numpy as np

from corecast.base.simulated import SIMULATED_CIKS
from corecast.base.tax_rates import NEW_RATE, OLD_RATE, RATE_CUT

SIGNAL = 0.02  # the margin lost to one standard deviation of excess inventory
INDUSTRIES = {
    3559: "Machinery",
    2834: "Pharma",
    5331: "Stores",
    7372: "Software",
    2080: "Beverages",
    4213: "Freight",
}
DAY = timedelta(days=1)


@dataclass(frozen=True)
class Year:
    """One fiscal year's accounts in dollars, before any later split."""

    start: date
    end: date
    filed: date
    revenue_by_quarter: tuple[int, ...]
    profit_by_quarter: tuple[int, ...]  # before tax and one-off items, which all fall in the fourth
    restructuring: int
    goodwill_impairment: int  # not deductible
    gain_on_sale: int
    inventory: int
    assets: int
    equity: int
    shares: int
    split: int  # new shares for each of the year before

    @property
    def tax_rate(self) -> float:
        old = np.clip((RATE_CUT - self.start).days / ((self.end - self.start).days + 1), 0, 1)
        return float(old * OLD_RATE + (1 - old) * NEW_RATE)

    @property
    def revenue(self) -> int:
        return sum(self.revenue_by_quarter)

    @property
    def pretax_income(self) -> int:
        return sum(self.profit_by_quarter) - self.restructuring - self.goodwill_impairment + self.gain_on_sale

    @property
    def tax(self) -> int:
        return int(round(self.tax_rate * (self.pretax_income + self.goodwill_impairment), -3))

    @property
    def net_income(self) -> int:
        return self.pretax_income - self.tax

    @property
    def core_earnings(self) -> float:
        return sum(self.profit_by_quarter) * (1 - self.tax_rate)


@dataclass(frozen=True)
class SimulatedCompany:
    cik: int
    ticker: str
    name: str
    sic: int
    years: list[Year]  # the first is only the comparative of the second


def simulate(
    companies: int = 240, first_year: int = 2012, last_year: int = 2024, seed: int = 0
) -> list[SimulatedCompany]:
    """Invent a market of companies.

    The same arguments give the same market. Some companies list late and some die early.
    """
    market = []
    for number in range(1, companies + 1):
        random = np.random.default_rng([seed, number])
        sic = list(INDUSTRIES)[number % len(INDUSTRIES)]
        listed = first_year + 3 * (number % 11 == 0)
        gone = last_year - 2 * (number % 13 == 0)
        month = (12, 12, 6, 12, 9, 12, 1)[number % 7]
        years = list(_years(random, range(listed - 1, gone + 1), month))
        market.append(
            SimulatedCompany(
                SIMULATED_CIKS[number], f"SIM{number}", f"Simulated {INDUSTRIES[sic]} {number}", sic, years
            )
        )
    return market


def with_new_items(company: SimulatedCompany) -> SimulatedCompany:
    """The company with a charge and a gain in its last year, so that its newest bridge has steps to show."""
    *earlier, last = company.years
    charge, gain = (int(round(share * last.revenue, -5)) for share in (0.03, 0.01))
    return replace(company, years=[*earlier, replace(last, restructuring=charge, gain_on_sale=gain)])


def month_end(year: int, month: int) -> date:
    """A month's last day. Months past 12 run on into later years."""
    return date(year + month // 12, month % 12 + 1, 1) - DAY


def _years(random: np.random.Generator, fiscal_years: range, month: int) -> Iterator[Year]:
    def thousands(dollars: float) -> int:
        return int(round(dollars, -3))

    revenue = np.exp(random.normal(21, 1))
    usual_margin, turnover, equity_share = (
        random.normal(0.11, 0.04),
        random.uniform(0.6, 1.2),
        random.uniform(0.3, 0.6),
    )
    shares, margin, excess_inventory = revenue / random.uniform(20, 60), usual_margin, 0.0
    stock_ratio = 0.15
    for fiscal_year in fiscal_years:
        calendar_year = fiscal_year + (month < 6)
        revenue *= np.exp(random.normal(0.04, 0.07))
        margin += 0.2 * (usual_margin - margin) - SIGNAL * excess_inventory + random.normal(0, 0.015)
        excess_inventory = random.normal()
        stock_ratio = max(0.02, stock_ratio + 0.01 * excess_inventory)
        split = 2 if random.random() < 0.03 else 1
        shares *= split * random.uniform(0.98, 1.01)
        restructuring, impairment, gain = (
            thousands(revenue * size * random.lognormal(0, 0.5)) * (random.random() < chance)
            for chance, size in ((0.2, 0.03), (0.08, 0.08), (0.08, 0.05))
        )
        sales = revenue * random.dirichlet([800] * 4)
        end = month_end(calendar_year, month)
        yield Year(
            start=month_end(calendar_year - 1, month) + DAY,
            end=end,
            filed=end + DAY * int(random.integers(40, 75)),
            revenue_by_quarter=tuple(map(thousands, sales)),
            profit_by_quarter=tuple(map(thousands, sales * (margin + random.normal(0, 0.005, 4)))),
            restructuring=restructuring,
            goodwill_impairment=impairment,
            gain_on_sale=gain,
            inventory=thousands(revenue * stock_ratio),
            assets=thousands(revenue / turnover),
            equity=thousands(revenue / turnover * equity_share),
            shares=thousands(shares),
            split=split,
        )
