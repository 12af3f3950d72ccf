"""The linear models. They share one Gram matrix, and each solves its whole grid as one matrix of slopes.

scikit-learn's have no Huber loss under these penalties, and are slower: see benchmarks/returns.
"""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cached_property

import numpy as np

from corecast.learning.storage import storable
from corecast.returns.task import Task, TunedModel

OLS3 = ("mvel1", "bm", "mom12m")
KNOTS = np.array([-0.5, 0, 0.5], np.float32)
TOLERANCE = 1e-4  # of the slopes' effect on forecasts, as a share of the returns' standard deviation

Solver = Callable[[np.ndarray, np.ndarray], np.ndarray]  # from covariances with the inputs, and a start


@storable
class _Line:
    slopes: np.ndarray
    intercept: float

    def __call__(self, x: np.ndarray) -> np.ndarray:
        return x @ self.slopes + self.intercept


@storable
class _Columns:
    chosen: list[int]

    def __call__(self, x: np.ndarray) -> np.ndarray:
        return x[:, self.chosen]


@storable
class _Curves:
    """The inputs, with each of the first `count` replaced by its spline's terms, rotated."""

    count: int
    rotation: np.ndarray

    def __call__(self, x: np.ndarray) -> np.ndarray:
        curves = _terms(x[:, : self.count]).reshape(-1, len(self.rotation)) @ self.rotation
        return np.hstack([curves.reshape(len(x), -1), x[:, self.count :]])


@storable
class _OnInputs:
    inputs: Callable[[np.ndarray], np.ndarray]
    predict: Callable[[np.ndarray], np.ndarray]

    def __call__(self, x: np.ndarray) -> np.ndarray:
        return self.predict(self.inputs(x))


class Moments:
    """The centred training inputs, their Gram matrix, and their covariances with the outcome."""

    def __init__(self, task: Task) -> None:
        x, y, _ = task.train
        self.mean = x.mean(axis=0, dtype=float)
        self.x = x - self.mean.astype(np.float32)
        self.gram = (self.x.T @ self.x).astype(float) / len(y)
        self.cross = self.covariances((y - y.mean())[:, None])

    def covariances(self, columns: np.ndarray) -> np.ndarray:
        return (columns.T.astype(np.float32) @ self.x).T.astype(float) / len(columns)

    @cached_property
    def principal(self) -> tuple[np.ndarray, np.ndarray]:
        """Variances and directions, largest first, without those that are only rounding error."""
        variances, directions = np.linalg.eigh(self.gram)
        real = variances > 1e-6 * variances.max(initial=0)
        return variances[real][::-1], directions[:, real][:, ::-1]


def ols(task: Task) -> TunedModel:
    """Unpenalised regression on all the inputs, with Huber's loss."""
    variances, directions = task.shared(Moments).principal
    return _huber(task, lambda cross, _: directions @ (directions.T @ cross / variances[:, None]), [""])


def ols3(task: Task) -> TunedModel:
    """`ols` on size, book-to-market and momentum: those of them that there are."""
    columns = [task.names.index(name) for name in OLS3 if name in task.names]
    return _fit_on_inputs(_Columns(columns), ols, task)


def pcr(task: Task) -> TunedModel:
    """Principal components regression."""
    moments = task.shared(Moments)
    variances, directions = (part[..., : task.grid.components] for part in moments.principal)
    return _by_components(task, directions * (moments.cross.T @ directions) / variances)


def pls(task: Task) -> TunedModel:
    """Partial least squares.

    Each component is what is left of the covariances, made uncorrelated with the earlier components.
    """
    moments = task.shared(Moments)
    gram, left = moments.gram, moments.cross[:, 0]
    basis = np.empty((len(gram), 0))
    while basis.shape[1] < task.grid.components and np.linalg.norm(left) > 1e-5 * np.linalg.norm(
        moments.cross
    ):
        direction = left - basis @ (basis.T @ (gram @ left))
        direction /= np.sqrt(direction @ gram @ direction)
        left = left - gram @ direction * (direction @ left)
        basis = np.column_stack([basis, direction])
    return _by_components(task, basis * (moments.cross.T @ basis))


def elastic_net(task: Task) -> TunedModel:
    return _penalised(task, np.ones(task.train.x.shape[1], int), ridge=1)


def splines(task: Task) -> TunedModel:
    """A quadratic spline in each characteristic, kept or dropped whole. The other inputs stay linear."""
    count = len(task.names)
    # Over evenly spread ranks, the rotated terms are uncorrelated and each varies as much as a rank.
    spread = np.cov(_terms(np.linspace(-1, 1, 1001)).T)
    rotation = np.linalg.inv(np.linalg.cholesky(3 * spread)).T.astype(np.float32)
    sizes = np.array([len(rotation)] * count + [1] * (task.train.x.shape[1] - count))
    return _fit_on_inputs(_Curves(count, rotation), lambda curved: _penalised(curved, sizes, ridge=0), task)


def penalty_path(task: Task, sizes: np.ndarray) -> np.ndarray:
    """The penalties to try, downwards from the least that drops every group of inputs."""
    pulls = _norms(task.shared(Moments).cross, sizes)[:, 0] / np.sqrt(sizes)
    return pulls.max() * np.geomspace(1, task.grid.least_penalty, task.grid.penalties)


def _penalised(task: Task, sizes: np.ndarray, ridge: float) -> TunedModel:
    """Fit a group lasso with an optional ridge, along the penalty path.

    The objective is half the mean loss, plus a penalty times (each group's norm by the root of its size +
    ridge b²/2).

    It is minimised by accelerated proximal gradient, with a step for each group and adaptive restarts.
    """
    gram, path = task.shared(Moments).gram, penalty_path(task, sizes)
    penalties = np.tile(path, len(task.thresholds))
    variances = np.maximum.reduceat(gram.diagonal(), sizes.cumsum() - sizes).clip(1e-6)
    scale = variances.repeat(sizes) ** -0.5
    steps = 1 / (variances * np.linalg.eigvalsh(gram * scale * scale[:, None])[-1].clip(1))[:, None]
    cuts, step = steps * np.sqrt(sizes)[:, None] * penalties, steps.repeat(sizes, axis=0)
    enough, single = TOLERANCE / 20 * task.train.y.std(), gram.astype(np.float32)

    def solve(cross: np.ndarray, slopes: np.ndarray) -> np.ndarray:
        ahead, age = slopes, np.zeros(len(penalties))
        for _ in range(2000):
            moved = ahead - step * (single @ ahead.astype(np.float32) - cross)
            kept = (1 - cuts / _norms(moved, sizes).clip(1e-30)).clip(0)
            new = moved * kept.repeat(sizes, axis=0) / (1 + ridge * step * penalties)
            if np.abs(new - ahead).max() <= enough:
                break
            age = (age + 1) * (((ahead - new) * (new - slopes) / step).sum(axis=0) <= 0)
            ahead, slopes = new + age / (age + 3) * (new - slopes), new
        return new

    return _huber(task, solve, [f"penalty {penalty:.2g}, " for penalty in path])


def _huber(task: Task, solve: Solver, labels: Sequence[str]) -> TunedModel:
    """Fit with Huber's loss at each threshold, and keep the best on validation.

    That loss is least squares on the fit plus its clipped errors, so the Gram matrix never changes.
    """
    moments, y = task.shared(Moments), task.train.y.astype(np.float32)
    limits = task.thresholds.repeat(len(labels)).astype(np.float32)
    slopes, levels = np.zeros((len(moments.gram), len(limits))), np.full(len(limits), y.mean())
    for _ in range(30):
        errors = (y[:, None] - levels - moments.x @ slopes.astype(np.float32)).clip(-limits, limits)
        before, slopes = slopes, solve(moments.gram @ slopes + moments.covariances(errors), slopes)
        shift, change = errors.mean(axis=0, dtype=float), slopes - before
        levels += shift
        if ((change * (moments.gram @ change)).sum(axis=0) + shift**2).max() <= (
            10 * TOLERANCE * y.std()
        ) ** 2:
            break
    names = [f"{label}Huber threshold {limit:.3g}" for limit in task.thresholds for label in labels]
    return _choose(task, slopes, levels, names)


def _by_components(task: Task, parts: np.ndarray) -> TunedModel:
    """Choose the number of components on validation. `parts` holds what each component adds to the slopes."""
    slopes = parts.cumsum(axis=1) if parts.size else np.zeros((len(parts), 1))
    counts = range(1, slopes.shape[1] + 1)
    return _choose(
        task, slopes, np.full(len(counts), task.train.y.mean()), [f"components {n}" for n in counts]
    )


def _choose(task: Task, slopes: np.ndarray, levels: np.ndarray, labels: Sequence[str]) -> TunedModel:
    intercepts, single = levels - task.shared(Moments).mean @ slopes, slopes.astype(np.float32)
    losses = task.valid.loss(task.valid.x @ single + intercepts)
    chosen = int(losses.argmin())
    winner = _Line(single[:, chosen].copy(), intercepts[chosen])
    return TunedModel(winner, float(losses[chosen]), labels[chosen])


def _fit_on_inputs(
    inputs: Callable[[np.ndarray], np.ndarray], model: Callable[[Task], TunedModel], task: Task
) -> TunedModel:
    """Fit a model to other inputs, made from the task's."""
    train, valid = (each._replace(x=inputs(each.x)) for each in (task.train, task.valid))
    fit = model(replace(task, train=train, valid=valid, _shared={}))
    return replace(fit, predict=_OnInputs(inputs, fit.predict))


def _terms(z: np.ndarray) -> np.ndarray:
    return np.concatenate([z[..., None], (z[..., None] - KNOTS).clip(0) ** 2], axis=-1)


def _norms(slopes: np.ndarray, sizes: np.ndarray) -> np.ndarray:
    if len(sizes) == len(slopes):
        return np.abs(slopes)
    return np.sqrt(np.add.reduceat(slopes**2, sizes.cumsum() - sizes))
