"""A simulated company's 10-Ks and 10-Qs, as tagged facts."""

from collections.abc import Iterator
from datetime import date
from itertools import pairwise
from typing import NamedTuple

from corecast.demo.market import DAY, SimulatedCompany, Year, month_end

REVENUE_TAG_CHANGE = date(2018, 12, 31)


class SimulatedFact(NamedTuple):
    label: str
    tag: str
    start: date | None
    end: date
    value: float
    unit: str = "USD"


class SimulatedReport(NamedTuple):
    accession: str
    form: str
    filed: date
    year: Year
    period: str  # FY, Q1, Q2 or Q3
    now: list[SimulatedFact]
    comparatives: list[SimulatedFact]  # the same lines for a year earlier, in this year's shares


def reports(company: SimulatedCompany) -> Iterator[SimulatedReport]:
    """Each year's three 10-Qs and its 10-K, in order."""
    for before, year in pairwise(company.years):
        revenue = (
            "SalesRevenueNet"
            if year.end < REVENUE_TAG_CHANGE
            else "RevenueFromContractWithCustomerExcludingAssessedTax"
        )
        for quarter in (1, 2, 3, 4):
            if quarter < 4:
                now, earlier = (
                    _interim(year, quarter, revenue, 1),
                    _interim(before, quarter, revenue, year.split),
                )
                form, period, filed = "10-Q", f"Q{quarter}", now[0].end + 35 * DAY
            else:
                now, earlier = _annual(year, revenue, 1), _annual(before, revenue, year.split)
                form, period, filed = "10-K", "FY", year.filed
            shown = [pair for pair in zip(now, earlier, strict=True) if pair[0].value or pair[1].value]
            accession = f"{company.cik:010d}-{filed:%y}-{filed:%m%d}{quarter:02d}"
            yield SimulatedReport(accession, form, filed, year, period, *map(list, zip(*shown, strict=True)))


def _interim(year: Year, quarters: int, revenue_tag: str, split: int) -> list[SimulatedFact]:
    period = year.start, month_end(year.start.year, year.start.month + 3 * quarters - 1)
    income = round(sum(year.profit_by_quarter[:quarters]) * (1 - year.tax_rate), -3)
    return [
        SimulatedFact("Revenue", revenue_tag, *period, sum(year.revenue_by_quarter[:quarters])),
        *_bottom_lines(period, income, year.shares * split),
    ]


def _annual(year: Year, revenue_tag: str, split: int) -> list[SimulatedFact]:
    period, instant, shares = (year.start, year.end), (None, year.end), year.shares * split
    return [
        SimulatedFact("Revenue", revenue_tag, *period, year.revenue),
        SimulatedFact(
            "Cost of revenue", "CostOfRevenue", *period, year.revenue - sum(year.profit_by_quarter)
        ),
        SimulatedFact("Restructuring", "RestructuringCharges", *period, year.restructuring),
        SimulatedFact("Goodwill impairment", "GoodwillImpairmentLoss", *period, year.goodwill_impairment),
        SimulatedFact("Gain on sale of a business", "GainLossOnSaleOfBusiness", *period, year.gain_on_sale),
        SimulatedFact("Operating income", "OperatingIncomeLoss", *period, year.pretax_income),
        SimulatedFact("Income taxes", "IncomeTaxExpenseBenefit", *period, year.tax),
        *_bottom_lines(period, year.net_income, shares),
        SimulatedFact("Inventory", "InventoryNet", *instant, year.inventory),
        SimulatedFact("Total assets", "Assets", *instant, year.assets),
        SimulatedFact("Total liabilities", "Liabilities", *instant, year.assets - year.equity),
        SimulatedFact("Shareholders' equity", "StockholdersEquity", *instant, year.equity),
    ]


def _bottom_lines(period: tuple[date, date], income: float, shares: int) -> list[SimulatedFact]:
    eps = round(income / shares, 2)
    return [
        SimulatedFact("Net income", "NetIncomeLoss", *period, income),
        SimulatedFact("Diluted earnings per share", "EarningsPerShareDiluted", *period, eps, "USD/shares"),
        SimulatedFact(
            "Diluted shares", "WeightedAverageNumberOfDilutedSharesOutstanding", *period, shares, "shares"
        ),
    ]
