"""Fit the models to one task, and choose the `corecast` ensemble of them on its validation period."""

from collections.abc import Iterable, Sequence

import numpy as np
import polars as pl

from corecast.learning.newey_west import intercept
from corecast.learning.storage import storable
from corecast.returns import linear
from corecast.returns.task import Sample, Task, TunedModel

CONSTANT, ENSEMBLE = "constant", "corecast"
# Of the ranks' slope on the blend. The returns' own is so noisy that it can have the wrong sign for years.
LEAST_SLOPE = 0.25


def fit(name: str, task: Task) -> TunedModel:
    """Fit the named model. LightGBM and JAX are slow to import, so each waits until a model needs it."""
    if name.startswith("nn"):
        from corecast.returns.networks import network

        return network(int(name[2:]), task)
    if name in ("random_forest", "boosting", "rank_boosting"):
        from corecast.returns import trees

        return getattr(trees, name)(task)
    return getattr(linear, name)(task)


@storable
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


def fit_suite(task: Task, models: Sequence[str], constant: float, horizon: int = 1) -> Suite:
    """Fit the models and weight their ensemble."""
    fits = {name: fit(name, task) for name in models}
    return Suite(fits, stack(_forecasts(fits, task.valid.x), task.valid, horizon), constant)


def stack(forecasts: np.ndarray, valid: Sample, horizon: int) -> np.ndarray:
    """A weight for each column of validation forecasts.

    Ranks choose the blend, as a few huge gains would choose any blend by least squares. A model counts by
    the fourth power of its monthly correlations' mean over their spread. Returns then set the blend's scale.
    """
    columns = np.column_stack([forecasts, valid.y, valid.ranks()])
    moments = np.array([np.cov(section.T, ddof=0) for section in valid.by_month(columns)])
    among, with_returns, with_ranks = (
        moments[:, :-2, :-2].mean(axis=0),
        moments[:, -2, :-2],
        moments[:, -1, :-2],
    )
    spreads = np.where(among.diagonal() > 1e-16, among.diagonal(), np.inf) ** 0.5
    sizes = moments.diagonal(axis1=1, axis2=2).clip(1e-16) ** 0.5
    correlations = with_ranks / sizes[:, :-2] / sizes[:, -1:]
    merits = correlations.mean(axis=0).clip(0) / correlations.std(axis=0).clip(1e-3)
    if not (weights := merits**4 / spreads).any():
        return weights

    def trusted(covariances: np.ndarray) -> float:
        """Their mean, in full if its t is 3, and none of it at 1."""
        t = intercept(covariances, overlap=horizon - 1).t or 0
        return float(covariances.mean() * np.clip((t - 1) / 2, 0, 1))

    covariance = max(trusted(with_returns @ weights), LEAST_SLOPE * trusted(with_ranks @ weights))
    return weights * covariance / (weights @ among @ weights)


def _forecasts(fits: dict[str, TunedModel], x: np.ndarray) -> np.ndarray:
    return np.column_stack([each.predict(x) for each in fits.values()]).astype(float)
