"""The quantiles that stand for a predictive distribution."""

from statistics import NormalDist

import numpy as np

LEVELS = (50, 80, 95, 99)
QUANTILE_LEVELS = (
    {f"lo{level}": (100 - level) / 200 for level in reversed(LEVELS)}
    | {"estimate": 0.5}
    | {f"hi{level}": (100 + level) / 200 for level in LEVELS}
)
NORMAL_SCORES = np.array([NormalDist().inv_cdf(level) for level in QUANTILE_LEVELS.values()])


def normal_score(quantiles: np.ndarray, values: np.ndarray) -> np.ndarray:
    """Where each value lies in its row's distribution, in standard deviations of a normal one.

    Between the quantiles the distribution is normal. Beyond them its tails fall as a power.
    """
    below = (quantiles < values[:, None]).sum(axis=1).clip(1, len(NORMAL_SCORES) - 1) - 1
    low, high = (quantiles[np.arange(len(values)), below + step] for step in (0, 1))
    with np.errstate(divide="ignore", invalid="ignore"):
        share = np.where(values == low, 0, (values - low) / (high - low))
    beyond = np.where(share < 0, share, (share - 1).clip(0)).clip(-100, 100)
    score = NORMAL_SCORES[below] + share.clip(0, 1) * np.diff(NORMAL_SCORES)[below]
    return np.asarray(score + np.sign(beyond) * np.log1p(np.abs(beyond)) / 4)


def chance_above(quantiles: np.ndarray, values: np.ndarray) -> np.ndarray:
    """The chance that each row's outcome exceeds its value."""
    from scipy.special import ndtr  # slow to import

    return np.asarray(ndtr(-normal_score(quantiles, values)))
