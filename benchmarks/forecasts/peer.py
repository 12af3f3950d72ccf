"""Forecast net income with statsforecast's models, on a sample of the panel's reports, beside corecast.

    uv run --with statsforecast python benchmarks/forecasts/peer.py HOME [REPORTS]

Each model gets the company's last 28 quarters, or as many as are known in a row, and at least 13.
"""

import sys
import time
import warnings

import duckdb
import numpy as np
from statsforecast import models

PEERS = {
    "AutoARIMA": lambda: models.AutoARIMA(season_length=4),
    "AutoETS": lambda: models.AutoETS(season_length=4),
    "AutoCES": lambda: models.AutoCES(season_length=4),
    "AutoTheta": lambda: models.AutoTheta(season_length=4),
    "SimpleExponentialSmoothingOptimized": models.SimpleExponentialSmoothingOptimized,
}
SQL = """
WITH asked AS (
    SELECT cik, accession, period_end, forecast_known_at, any_value(scale) AS scale,
        list(actual ORDER BY horizon DESC) AS actual, list(estimate ORDER BY horizon DESC) AS estimate,
        list(year_before ORDER BY horizon DESC) AS year_before
    FROM forecast_outcomes JOIN companies USING (cik)
    WHERE target = 'net_income' AND horizon <> 'this_year' AND fiscal_year >= panel_from
        AND forecast_known_at BETWEEN '2015-07-01' AND '2025-06-30'
    GROUP BY ALL HAVING count(year_before) = 2
)
SELECT scale, actual, estimate, year_before,
    list(round((a.period_end - s.period_end) / 91.3)::INT), list(net_income)
FROM asked a JOIN statements s USING (cik)
WHERE span = 'quarter' AND known_at <= forecast_known_at
    AND s.period_end <= a.period_end AND net_income NOTNULL
GROUP BY a.accession, cik, scale, actual, estimate, year_before ORDER BY md5(a.accession), cik
"""


def series(backs: list[int], incomes: list[float]) -> np.ndarray:
    known = dict(zip(backs, incomes, strict=True))
    length = next((back for back in range(28) if back not in known), 28)
    return np.array([known[back] for back in reversed(range(length))])


rows = duckdb.connect(f"{sys.argv[1]}/corecast.duckdb", read_only=True).sql(SQL).fetchall()
rows = [(*row[:4], past) for row in rows if len(past := series(*row[4:])) >= 13]
*columns, pasts = zip(*rows[: int(sys.argv[2]) if sys.argv[2:] else 1000], strict=True)
scale, actual, estimate, year_before = map(np.array, columns)

made, seconds = {}, {}
warnings.simplefilter("ignore")
for name, peer in PEERS.items():
    start = time.process_time()
    paths = np.array(
        [peer().forecast(past / size, 4)["mean"] * size for past, size in zip(pasts, scale, strict=True)]
    )
    made[name], seconds[name] = np.column_stack([paths[:, 0], paths.sum(axis=1)]), time.process_time() - start
made |= {"their median": np.median(list(made.values()), axis=0), "corecast": estimate}


def error(forecasts: np.ndarray) -> np.ndarray:
    return (abs(forecasts - actual) / scale[:, None]).clip(max=1).mean(axis=0)


print(
    f"{len(scale)} reports. Error below a year before's, for the next quarter and 12 months; CPU ms a report"
)
for name, forecasts in made.items():
    quarter, year = 1 - error(forecasts) / error(year_before)
    print(f"{name:36} {quarter:7.1%} {year:7.1%} {1000 * seconds.get(name, np.nan) / len(scale):7.1f}")
