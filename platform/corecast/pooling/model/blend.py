"""Start from a leading forecaster's distribution, and move towards the others as far as the record shows.

A distribution is a row of the quantiles in `QUANTILE_LEVELS`.
"""

import numpy as np

from corecast.learning.quantiles import QUANTILE_LEVELS
from corecast.learning.regression import clustered_mean
from corecast.learning.storage import storable

LOW, MIDDLE, HIGH = (list(QUANTILE_LEVELS).index(name) for name in ("lo80", "estimate", "hi80"))
SHARES = np.linspace(0, 1, 21)
DOUBT = 2  # the standard errors that are taken off a share's gain
LEAST_OUTCOMES = 30
LARGEST_MISS = 3  # in widths of the leader's 80% range


@storable
class Blend:
    """By default it is the leader's distribution, to the last digit."""

    share: float = 0.0  # of the way to the others
    narrowing: float = 0.0  # the share of the leader's error that this has saved

    def __call__(self, leader: np.ndarray, others: np.ndarray) -> np.ndarray:
        reach = leader - leader[:, [MIDDLE]]
        return np.asarray(leader + self.share * _gap(leader, others)[:, None] - self.narrowing * reach)


def learn(leader: np.ndarray, others: np.ndarray, outcomes: np.ndarray, years: np.ndarray) -> Blend:
    """The share whose past gain in absolute error is surest.

    Whole years go wrong together, so a gain must hold across years as well as across questions.
    """
    width = leader[:, HIGH] - leader[:, LOW]
    if (kept := width > 0).sum() < LEAST_OUTCOMES:
        return Blend()
    own, gap = (each[kept] / width[kept] for each in (leader[:, MIDDLE] - outcomes, _gap(leader, others)))

    def misses(share: float) -> np.ndarray:
        return np.asarray(np.abs(own + share * gap).clip(max=LARGEST_MISS))

    def sure_gain(share: float) -> float:
        gains = misses(0) - misses(share)
        errors = [clustered_mean(gains, clusters)[1] for clusters in (np.arange(len(gains)), years[kept])]
        return float(gains.mean() - DOUBT * np.nanmax(errors))

    if not (share := float(max(SHARES, key=sure_gain))):
        return Blend()
    return Blend(share, 1 - misses(share).mean() / misses(0).mean())


def _gap(leader: np.ndarray, others: np.ndarray) -> np.ndarray:
    """The way to the others, who count as no further than the leader's widest range."""
    return np.asarray(others.clip(leader[:, 0], leader[:, -1]) - leader[:, MIDDLE])
