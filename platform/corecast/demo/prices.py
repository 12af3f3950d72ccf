"""Invent share prices for a simulated market, with splits, delistings and two things planted.

- Investors overlook excess inventory: the shares drift down in the year after the 10-K that shows it.
- A month's return partly reverses in the next.
"""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np
import polars as pl

from corecast.demo.market import SimulatedCompany, month_end

DRIFT = 0.008  # the monthly return lost to one standard deviation of excess inventory
REVERSAL = 0.08
RISK_FREE = 0.001
STREAM = (0, 7)  # keeps these draws apart from those of the accounts


def price_files(market: Sequence[SimulatedCompany]) -> dict[str, bytes]:
    """`prices` as Yahoo writes them, with a close adjusted for later `splits`, and French's `factors`."""
    first = min(company.years[0].end for company in market)
    last = max(company.years[-1].filed for company in market)
    count = 12 * (last.year - first.year) + last.month - first.month + 1
    months = [month_end(first.year, first.month + n) for n in range(count)]
    excess = np.random.default_rng([*STREAM, 0]).normal(0.006, 0.04, count).round(4)
    stocks = pl.concat(_stock(company, np.array(months), excess) for company in market)
    factors = "".join(
        f"{month:%Y%m},{100 * gain:8.2f},{100 * RISK_FREE:8.2f}\n"
        for month, gain in zip(months, excess, strict=True)
    )
    splits = stocks.filter(pl.col("Ratio") != 1).select("Ticker", "Date", "Ratio")
    return {
        "prices": stocks.drop("Ratio").write_csv(float_precision=6).encode(),
        "splits": splits.write_csv().encode(),
        "factors": f"SIMULATED factors, in percent.\n\n,Mkt-RF,RF\n{factors}".encode(),
    }


def _stock(company: SimulatedCompany, months: np.ndarray, excess: np.ndarray) -> pl.DataFrame:
    random = np.random.default_rng([*STREAM, company.cik])
    beta, noise = random.uniform(0.6, 1.4), random.normal(0, 0.06, len(months) + 1)
    returns = RISK_FREE + beta * excess + noise[1:] - REVERSAL * noise[:-1]
    ratio = np.ones(len(months))
    for before, year in pairwise(company.years):
        surplus = (year.inventory / year.revenue - before.inventory / before.revenue) / 0.01
        start = (months < year.filed).sum() + 1
        returns[start : start + 12] -= DRIFT * surplus
        ratio[(months < year.end).sum() - 4] = year.split
    opening, closing = company.years[0], company.years[-1]
    alive = (months >= opening.end) & (months <= month_end(closing.end.year, closing.end.month + 12))
    total = np.cumprod(1 + returns[alive])
    # A dividend of 0.2% a month parts the close from the adjusted close.
    close = 2 * opening.equity / opening.shares * total / 1.002 ** np.arange(len(total)) / ratio.prod()
    return pl.DataFrame(
        {
            "Date": list(months[alive]),
            "Ticker": company.ticker,
            "Close": close,
            "Adj Close": total * close[-1] / total[-1],
            "Volume": (opening.shares * ratio.prod() * random.lognormal(-2, 0.4, len(total))).astype(int),
            "Ratio": ratio[alive],
        }
    )
