"""Simulated analysts, who each see next year's EPS, and next year's share price, through noise."""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np
import polars as pl

from corecast.demo.market import DAY, SimulatedCompany
from corecast.demo.prices import price_files

ANALYSTS = 5
NOISE = 0.04  # of sales
EARLY = 2  # of them also speak before the 10-K, and set price targets
OPTIMISM, FORESIGHT, TARGET_NOISE = 0.1, 0.2, 0.1  # of a target's return


def forecasts_csv(market: Sequence[SimulatedCompany]) -> bytes:
    return pl.concat([_eps(market), _targets(market)], how="diagonal").write_csv(float_precision=2).encode()


def _eps(market: Sequence[SimulatedCompany]) -> pl.DataFrame:
    rows = []
    for company in market:
        random = np.random.default_rng([1, company.cik])
        for year, following in pairwise(company.years[1:]):
            shared = random.normal()
            for number in range(ANALYSTS + EARLY):
                income = following.core_earnings + NOISE * year.revenue * (shared + random.normal()) / 2
                day = year.end + DAY * int(random.integers(95, 118) if number < ANALYSTS else 20)
                rows.append(
                    (company.ticker, _name(number % ANALYSTS), day, following.end, income / year.shares)
                )
    return pl.DataFrame(rows, ["ticker", "analyst", "date", "period_end", "eps"], orient="row")


def _targets(market: Sequence[SimulatedCompany]) -> pl.DataFrame:
    """Price targets, set each January from the last close."""
    close, random = pl.col("Close"), np.random.default_rng(2)
    months = pl.read_csv(price_files(market)["prices"], try_parse_dates=True)
    years = months.with_columns(move=(close.shift(-13).over("Ticker") / close).log().fill_null(0)).filter(
        pl.col("Date").dt.month() == 12
    )
    return pl.concat(
        years.select(
            ticker="Ticker",
            analyst=pl.lit(_name(number)),
            date=pl.col("Date") + 5 * DAY,
            price=close,
            price_target=close
            * (FORESIGHT * pl.col("move") + random.normal(OPTIMISM, TARGET_NOISE, years.height)).exp(),
        )
        for number in range(EARLY)
    )


def _name(number: int) -> str:
    return f"simulated {number + 1}"
