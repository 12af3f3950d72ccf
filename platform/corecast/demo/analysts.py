"""Simulated analysts, who each see next year's EPS through noise."""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from corecast.demo.market import DAY, Company

ANALYSTS = 5
NOISE = 0.04  # of sales


def forecasts_csv(market: Sequence[Company]) -> bytes:
    lines = ["ticker,analyst,date,period_end,eps"]
    for company in market:
        random = np.random.default_rng([1, company.cik])
        for year, following in pairwise(company.years[1:]):
            shared = random.normal()
            for analyst in range(1, ANALYSTS + 1):
                income = following.core_earnings + NOISE * year.revenue * (shared + random.normal()) / 2
                day = year.end + DAY * int(random.integers(95, 118))
                lines.append(
                    f"{company.ticker},simulated {analyst},{day},{following.end},{income / year.shares:.2f}"
                )
    return "\n".join(lines).encode()
