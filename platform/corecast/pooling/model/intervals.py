"""The quantiles that stand for a predictive distribution, and their scores."""

from statistics import NormalDist

import numpy as np
import polars as pl

from corecast.learning.quantiles import QUANTILE_LEVELS

SHOWN = ("lo80", "hi80", "lo95", "hi95")
STEPS = 200

outcome, scale = pl.col("outcome"), pl.col("scale")


def with_crps(rows: pl.DataFrame) -> pl.DataFrame:
    """Add `crps`, the continuous ranked probability score: twice the mean pinball loss.

    Between the stored quantiles the distribution is taken to be normal.
    """
    levels = (np.arange(STEPS) + 0.5) / STEPS
    wanted, stored = (
        [NormalDist().inv_cdf(level) for level in each] for each in (levels, QUANTILE_LEVELS.values())
    )
    misses = rows.select((outcome - pl.col(name)).alias(name) for name in QUANTILE_LEVELS).to_numpy()
    total = np.zeros(rows.height)
    for level, place in zip(levels, np.interp(wanted, stored, range(len(QUANTILE_LEVELS))), strict=True):
        below = min(int(place), len(QUANTILE_LEVELS) - 2)
        miss = misses[:, below] + (place - below) * (misses[:, below + 1] - misses[:, below])
        total += miss * (level - (miss < 0))
    return rows.with_columns(crps=pl.Series(2 * total / STEPS, nan_to_null=True))


def scores(cap: float | None = None) -> dict[str, pl.Expr]:
    """Mean CRPS, and the intervals' coverage and width, of rows with `crps` and in units of their `scale`.

    No row's CRPS counts for more than the cap.
    """
    found = {"crps": (pl.col("crps") / scale).clip(upper_bound=cap).mean()}
    for level in (80, 95):
        low, high = pl.col(f"lo{level}"), pl.col(f"hi{level}")
        found[f"coverage{level}"] = outcome.is_between(low, high).mean()
        found[f"width{level}"] = ((high - low) / scale).median()
    return found
