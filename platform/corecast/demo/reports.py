"""A simulated company's 10-Ks and 10-Qs, as tagged facts."""

from collections.abc import Iterator
from datetime import date
from itertools import pairwise
from typing import NamedTuple

from corecast.demo.market import DAY, Company, Year, month_end

REVENUE_TAG_CHANGE = date(2018, 12, 31)


class Fact(NamedTuple):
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
    now: list[Fact]
    comparatives: list[Fact]  # the same lines for a year earlier, in this year's shares


def reports(company: Company) -> Iterator[SimulatedReport]:
    for before, year in pairwise(company.years):
        revenue = (
            "SalesRevenueNet"
            if year.end < REVENUE_TAG_CHANGE
            else "RevenueFromContractWithCustomerExcludingAssessedTax"
        )
        for quarter in (1, 2, 3, 4):
            if quarter < 4:
                now, earlier = (_interim(each, quarter, revenue) for each in (year, before))
                form, period, filed = "10-Q", f"Q{quarter}", now[0].end + 35 * DAY
            else:
                now, earlier = _annual(year, revenue, 1), _annual(before, revenue, year.split)
                form, period, filed = "10-K", "FY", year.filed
            shown = [pair for pair in zip(now, earlier, strict=True) if pair[0].value or pair[1].value]
            accession = f"{company.cik:010d}-{filed:%y}-{filed:%m%d}{quarter:02d}"
            yield SimulatedReport(accession, form, filed, year, period, *map(list, zip(*shown, strict=True)))


def _interim(year: Year, quarters: int, revenue_tag: str) -> list[Fact]:
    period = year.start, month_end(year.start.year, year.start.month + 3 * quarters - 1)
    income = round(sum(year.profit_by_quarter[:quarters]) * (1 - year.tax_rate), -3)
    return [
        Fact("Revenue", revenue_tag, *period, sum(year.revenue_by_quarter[:quarters])),
        Fact("Net income", "NetIncomeLoss", *period, income),
    ]


def _annual(year: Year, revenue_tag: str, split: int) -> list[Fact]:
    period, instant, shares = (year.start, year.end), (None, year.end), year.shares * split
    return [
        Fact("Revenue", revenue_tag, *period, year.revenue),
        Fact("Cost of revenue", "CostOfRevenue", *period, year.revenue - sum(year.profit_by_quarter)),
        Fact("Restructuring", "RestructuringCharges", *period, year.restructuring),
        Fact("Goodwill impairment", "GoodwillImpairmentLoss", *period, year.goodwill_impairment),
        Fact("Gain on sale of a business", "GainLossOnSaleOfBusiness", *period, year.gain_on_sale),
        Fact("Operating income", "OperatingIncomeLoss", *period, year.pretax_income),
        Fact("Income taxes", "IncomeTaxExpenseBenefit", *period, year.tax),
        Fact("Net income", "NetIncomeLoss", *period, year.net_income),
        Fact(
            "Diluted earnings per share",
            "EarningsPerShareDiluted",
            *period,
            round(year.net_income / shares, 2),
            "USD/shares",
        ),
        Fact("Diluted shares", "WeightedAverageNumberOfDilutedSharesOutstanding", *period, shares, "shares"),
        Fact("Inventory", "InventoryNet", *instant, year.inventory),
        Fact("Total assets", "Assets", *instant, year.assets),
        Fact("Total liabilities", "Liabilities", *instant, year.assets - year.equity),
        Fact("Shareholders' equity", "StockholdersEquity", *instant, year.equity),
    ]
