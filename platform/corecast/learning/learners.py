"""The statistical tools that the models are built from. Each repeats to the last bit on one thread."""

from collections.abc import Callable
from typing import TYPE_CHECKING, Any

import numpy as np

from corecast.learning.storage import storable

if TYPE_CHECKING:
    from lightgbm import Booster

Transform = Callable[[np.ndarray], np.ndarray]

DIGITS = 8  # A matrix product's last bits depend on how many rows it has, so predictions are rounded.
MARKS = 200
REPEATABLE = {"num_threads": 1, "deterministic": True, "seed": 0, "verbosity": -1}  # for LightGBM


def trees(inputs: Any, *outcomes: np.ndarray, **settings: Any) -> "list[Booster]":
    """Boosted trees for each outcome. The inputs are binned once."""
    import lightgbm  # slow to import, and only workers need it

    binned, settings = lightgbm.Dataset(inputs), REPEATABLE | {"force_row_wise": True} | settings
    return [lightgbm.train(settings, binned.set_label(each)) for each in outcomes]


@storable
class Chain:
    """Transforms, one after another."""

    steps: list[Transform]

    def __call__(self, rows: np.ndarray) -> np.ndarray:
        for step in self.steps:
            rows = step(rows)
        return rows


@storable
class Ranks:
    """Maps each column to its rank among its marks, from -1 to 1. Unknown is 0."""

    marks: np.ndarray  # a row for each column, in order and then NaN

    def __call__(self, rows: np.ndarray) -> np.ndarray:
        result = np.zeros(rows.shape)
        for n, (marks, values) in enumerate(zip(self.marks, rows.T, strict=True)):
            if count := len(known := marks[~np.isnan(marks)]):
                below = known.searchsorted(values)  # the slow step, so ties are looked up
                ties = (known.searchsorted(known, "right") - np.arange(count)).take(below, mode="clip")
                result[:, n] = (2 * below + ties * (known.take(below, mode="clip") == values)) / count - 1
        result[np.isnan(rows)] = 0
        return result


def ranker(inputs: np.ndarray) -> Ranks:
    """Ranks among these rows, or among `MARKS` to twice as many of them, evenly spread."""
    marks = np.full((inputs.shape[1], 2 * MARKS), np.nan, np.result_type(inputs, np.float32))
    for row, column in zip(marks, inputs.T, strict=True):
        ordered = np.sort(column[~np.isnan(column)])
        chosen = ordered[:: max(1, len(ordered) // MARKS)]
        row[: len(chosen)] = chosen
    return Ranks(marks)


@storable
class Bounds:
    """Clips each column. Unknown is the middle."""

    low: np.ndarray
    middle: np.ndarray
    high: np.ndarray

    def __call__(self, rows: np.ndarray) -> np.ndarray:
        return np.clip(np.where(np.isnan(rows), self.middle, rows), self.low, self.high)


def winsoriser(inputs: np.ndarray) -> Bounds:
    """Each column's 1st and 99th percentile among these rows, and its median."""
    known = np.where(np.isnan(inputs).all(axis=0), 0, inputs.astype(float))
    return Bounds(*np.nanquantile(known, [0.01, 0.5, 0.99], axis=0).reshape(3, -1))


@storable
class Kernel:
    """Gives each row's Gaussian likeness to each centre."""

    centres: np.ndarray
    reach: float

    def __call__(self, rows: np.ndarray) -> np.ndarray:
        points = self.centres.astype(float)
        block = 2 * rows @ points.T  # in place from here on, as a copy costs more than its arithmetic
        block -= (rows**2).sum(axis=1)[:, None]
        block -= (points**2).sum(axis=1)
        block *= self.reach
        return np.exp(block, out=block)


@storable
class KernelRidge:
    kernel: Kernel
    mean: float
    weights: np.ndarray

    def __call__(self, rows: np.ndarray) -> np.ndarray:
        return np.asarray(self.mean + self.kernel(rows) @ self.weights)


def kernel_ridge(inputs: np.ndarray, outcomes: np.ndarray, landmarks: int = 1000) -> KernelRidge:
    """Gaussian-kernel ridge regression. A fixed number of landmarks keeps its cost linear in the rows."""
    places = np.linspace(0, len(inputs) - 1, min(landmarks, len(inputs))).astype(int)
    centres, mean = inputs[places].astype(np.float32), outcomes.mean()
    kernel = Kernel(centres, 0.4 / (inputs.var(axis=0).sum() or 1))
    gram, moments = 2 * kernel(centres.astype(float)) + 1e-6 * np.eye(len(centres)), np.zeros(len(centres))
    for start in range(0, len(inputs), 5000):
        block = kernel(inputs[start : start + 5000])
        gram += block.T @ block
        moments += block.T @ (outcomes[start : start + 5000] - mean)
    return KernelRidge(kernel, mean, np.linalg.solve(gram, moments))


def with_constant(inputs: np.ndarray) -> np.ndarray:
    """The inputs after a first column of ones."""
    return np.column_stack([np.ones(len(inputs)), inputs])


@storable
class Line:
    scale: np.ndarray
    slopes: np.ndarray  # the constant first

    def __call__(self, rows: np.ndarray) -> np.ndarray:
        return np.asarray((with_constant(rows / self.scale) * self.slopes).sum(axis=1))


def least_squares(inputs: np.ndarray, outcomes: np.ndarray) -> Line:
    """Fit OLS with an intercept."""
    scale = inputs.std(axis=0) + (inputs.std(axis=0) == 0)
    return Line(scale, np.linalg.lstsq(with_constant(inputs / scale), outcomes)[0])


@storable
class Logit:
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
