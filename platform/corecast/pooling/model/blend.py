"""Start from a leading forecaster's distribution, and move towards the others as far as the record shows.

A distribution is a row of the quantiles in `QUANTILE_LEVELS`.
"""

from collections.abc import Iterable

import numpy as np

from corecast.learning.quantiles import QUANTILE_LEVELS
from corecast.learning.regression import clustered_mean
from corecast.learning.storage import storable

MIDDLE = list(QUANTILE_LEVELS).index("estimate")
LEVELS = np.array(list(QUANTILE_LEVELS.values()))
SPANS = np.diff([0, *(LEVELS[1:] + LEVELS[:-1]) / 2, 1])  # the probability that each quantile stands for
SHARES = np.linspace(0.05, 1, 20)
WIDENINGS = np.geomspace(0.1, 2, 30) - 1
DOUBT = 2  # the standard errors that are taken off a gain
LEAST_OUTCOMES = 30


@storable
class Blend:
    """By default it is the leader's distribution, to the last digit."""

    share: float = 0.0  # of the way to the others
    widening: float = 0.0  # of the ranges, as a share; it is negative where they narrow

    def __call__(self, leader: np.ndarray, others: np.ndarray) -> np.ndarray:
        """The others count as no further off than the leader's widest range."""
        middle = leader[:, [MIDDLE]]
        gap = others.clip(leader[:, 0], leader[:, -1])[:, None] - middle
        return np.asarray(leader + self.share * gap + self.widening * (leader - middle))


def learn(
    leader: np.ndarray, others: np.ndarray, outcomes: np.ndarray, scales: np.ndarray, years: np.ndarray
) -> Blend:
    """The share, and then the width, whose past gain in CRPS is surest. A CRPS is over its scale, up to 1.

    Whole years go wrong together, so a gain must hold across years as well as across questions.
    """
    if len(outcomes) < LEAST_OUTCOMES:
        return Blend()

    def crps(blend: Blend) -> np.ndarray:
        misses = outcomes[:, None] - blend(leader, others)
        return np.asarray((2 * (misses * (LEVELS - (misses < 0))) @ SPANS / scales).clip(max=1))

    def surest(start: Blend, rivals: Iterable[Blend]) -> Blend:
        before = crps(start)

        def sure_gain(blend: Blend) -> float:
            gains = before - crps(blend)
            errors = [clustered_mean(gains, clusters)[1] for clusters in (np.arange(len(gains)), years)]
            return float(gains.mean() - DOUBT * np.nanmax(errors))

        return max([start, *rivals], key=sure_gain)

    moved = surest(Blend(), (Blend(float(share)) for share in SHARES))
    return surest(moved, (Blend(moved.share, float(widening)) for widening in WIDENINGS))
