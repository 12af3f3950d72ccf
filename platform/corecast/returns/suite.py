"""Fit the models to one task, and choose the `corecast` ensemble of them on its validation period."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np
import polars as pl

from corecast.learning.newey_west import intercept
from corecast.returns import linear
from corecast.returns.task import Task, TunedModel

CONSTANT, ENSEMBLE = "constant", "corecast"


def fit(name: str, task: Task) -> TunedModel:
    """Fit the named model. LightGBM and JAX are slow to import, so each waits until a model needs it."""
    if name.startswith("nn"):
        from corecast.returns.networks import network

        return network(int(name[2:]), task)
    if name in ("random_forest", "boosting"):
        from corecast.returns import trees

        return getattr(trees, name)(task)
    return getattr(linear, name)(task)


@dataclass(frozen=True, eq=False)
class Suite:
    """The fitted models, and their ensemble.

    `corecast` is the constant, plus a weighted sum of how far each model puts a stock from its peers.

    So it takes no view on the market's own return, which a few years of history cannot teach.
    """

    fits: dict[str, TunedModel]
    weights: np.ndarray
    constant: float

    @property
    def names(self) -> list[str]:
        return [*self.fits, CONSTANT, ENSEMBLE]

    def predict(self, x: np.ndarray, outsiders: Iterable[np.ndarray] = ()) -> np.ndarray:
        """The forecasts: a column for each of `names`, and a row for each peer and then each outsider.

        `x` holds one month's panel stocks, the peers. `outsiders` are outside the panel.
        """
        own = np.vstack([_forecasts(self.fits, rows) for rows in (x, *(row[None] for row in outsiders))])
        blend = self.constant + ((own - own[: len(x)].mean(axis=0)) * self.weights).sum(axis=1)
        return np.column_stack([own, np.full(len(own), self.constant), blend])

    def label(self, keys: pl.DataFrame, values: np.ndarray, name: str) -> pl.DataFrame:
        """Long rows from an array with a row for each key and a column for each model."""
        wide = keys.hstack(pl.DataFrame(values, self.names, orient="row"))
        return wide.unpivot(index=keys.columns, variable_name="model", value_name=name)


def fit_suite(
    task: Task, models: Sequence[str], months: np.ndarray, constant: float, horizon: int = 1
) -> Suite:
    """Fit the models and weight their ensemble.

    `months` labels the validation rows, which are in time order.
    """
    fits = {name: fit(name, task) for name in models}
    columns = np.column_stack([_forecasts(fits, task.valid.x), task.valid.y])
    sections = np.split(columns, np.unique(months, return_index=True)[1][1:])
    moments = np.array([np.cov(section.T, ddof=0) for section in sections])
    return Suite(fits, stack(moments, horizon), constant)


def stack(moments: np.ndarray, horizon: int) -> np.ndarray:
    """Weights from each month's covariances of the forecasts and, last, the outcome.

    A model counts by the square of the error that it removes, which is steadier than least squares on so few
    months. The weights add up to one if the blend's covariance with returns has a t of 3, and to none at 1.
    """
    mean = moments.mean(axis=0)
    gains = (2 * mean[-1, :-1] - mean.diagonal()[:-1]).clip(0) ** 2
    weights = gains / (gains.sum() or 1)
    t = intercept(moments[:, -1, :-1] @ weights, overlap=horizon - 1).t or 0
    return weights * np.clip((t - 1) / 2, 0, 1)


def _forecasts(fits: dict[str, TunedModel], x: np.ndarray) -> np.ndarray:
    return np.column_stack([each.predict(x) for each in fits.values()]).astype(float)
