"""The statistical tools that the models are built from. Each repeats to the last bit on one thread."""

from collections.abc import Callable
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

if TYPE_CHECKING:
    from lightgbm import Booster

Transform = Callable[[np.ndarray], np.ndarray]

DIGITS = 8  # A matrix product's last bits depend on how many rows it has, so predictions are rounded.
REPEATABLE = {"num_threads": 1, "deterministic": True, "seed": 0, "verbosity": -1}  # for LightGBM


def trees(inputs: Any, *outcomes: np.ndarray, **settings: Any) -> "list[Booster]":
    """Boosted trees for each outcome. The inputs are binned once."""
    import lightgbm  # slow to import, and only workers need it

    binned, settings = lightgbm.Dataset(inputs), REPEATABLE | {"force_row_wise": True} | settings
    return [lightgbm.train(settings, binned.set_label(each)) for each in outcomes]


def ranker(inputs: np.ndarray) -> Transform:
    """Maps each column to its rank among these rows, from -1 to 1. Unknown is 0."""
    ordered = [np.sort(column[~np.isnan(column)]) for column in inputs.T]
    marks = [column[:: max(1, len(column) // 200)] for column in ordered]

    def ranks(rows: np.ndarray) -> np.ndarray:
        result = np.zeros(rows.shape)
        for n, (known, values) in enumerate(zip(marks, rows.T, strict=True)):
            if len(known):
                below = known.searchsorted(values)  # the slow step, so ties are looked up
                ties = (known.searchsorted(known, "right") - np.arange(len(known))).take(below, mode="clip")
                result[:, n] = (2 * below + ties * (known.take(below, mode="clip") == values)) / len(
                    known
                ) - 1
        result[np.isnan(rows)] = 0
        return result

    return ranks


def winsoriser(inputs: np.ndarray) -> Transform:
    """Clips each column to its 1st and 99th percentile among these rows. Unknown is the median."""
    known = np.where(np.isnan(inputs).all(axis=0), 0, inputs.astype(float))
    low, middle, high = np.nanquantile(known, [0.01, 0.5, 0.99], axis=0).reshape(3, -1)
    return lambda rows: np.clip(np.where(np.isnan(rows), middle, rows), low, high)


def kernel_ridge(inputs: np.ndarray, outcomes: np.ndarray, landmarks: int = 1000) -> Transform:
    """Gaussian-kernel ridge regression. A fixed number of landmarks keeps its cost linear in the rows."""
    centres = inputs[np.linspace(0, len(inputs) - 1, min(landmarks, len(inputs))).astype(int)].astype(
        np.float32
    )
    reach, mean = 0.4 / (inputs.var(axis=0).sum() or 1), outcomes.mean()

    def kernel(rows: np.ndarray) -> np.ndarray:
        points = centres.astype(float)
        block = 2 * rows @ points.T  # in place from here on, as a copy costs more than its arithmetic
        block -= (rows**2).sum(axis=1)[:, None]
        block -= (points**2).sum(axis=1)
        block *= reach
        return np.exp(block, out=block)

    gram, moments = 2 * kernel(centres.astype(float)) + 1e-6 * np.eye(len(centres)), np.zeros(len(centres))
    for start in range(0, len(inputs), 5000):
        block = kernel(inputs[start : start + 5000])
        gram += block.T @ block
        moments += block.T @ (outcomes[start : start + 5000] - mean)
    weights = np.linalg.solve(gram, moments)
    return lambda rows: mean + kernel(rows) @ weights


def with_constant(inputs: np.ndarray) -> np.ndarray:
    """The inputs after a first column of ones."""
    return np.column_stack([np.ones(len(inputs)), inputs])


def least_squares(inputs: np.ndarray, outcomes: np.ndarray) -> Transform:
    """Fit OLS with an intercept, and give the function that predicts."""
    scale = inputs.std(axis=0) + (inputs.std(axis=0) == 0)
    slopes = np.linalg.lstsq(with_constant(inputs / scale), outcomes)[0]
    return lambda rows: (with_constant(rows / scale) * slopes).sum(axis=1)


class Logit(NamedTuple):
    """A fitted logistic regression. Calling it gives probabilities."""

    slopes: np.ndarray  # the constant first
    z: np.ndarray  # each slope over its standard error, without the constant

    def __call__(self, inputs: np.ndarray) -> np.ndarray:
        return _logistic((with_constant(inputs) * self.slopes).sum(axis=1)).round(DIGITS)


def logit(inputs: np.ndarray, outcomes: np.ndarray) -> Logit:
    """Fit a logistic regression by Newton's method.

    Its ridge is too slight to matter unless columns repeat or separate the outcomes.
    statsmodels' Logit fails on those, and scikit-learn's gives no standard errors.
    """
    design = with_constant(inputs)
    ridge = 1e-4 * ((design**2).mean(axis=0) + ~design.any(axis=0))
    slopes = np.zeros(design.shape[1])
    for _ in range(25):
        chance = _logistic(design @ slopes)
        information = (design.T * (chance * (1 - chance))) @ design + np.diag(ridge)
        step = np.linalg.solve(information, design.T @ (outcomes - chance) - ridge * slopes)
        move = np.abs(design @ step).max()
        slopes += step * min(1, 5 / (move or 1))  # a full step can overshoot
        if move < 1e-6:
            break
    return Logit(slopes, (slopes / np.sqrt(np.diag(np.linalg.inv(information))))[1:])


def _logistic(score: np.ndarray) -> np.ndarray:
    return 0.5 + 0.5 * np.tanh(score / 2)
