"""Rubin's model, solved exactly: forecast ~ N(view, se²), view ~ N(mean, spread²).

Given the spread everything is normal, so one integral over the spread gives the whole posterior as a mixture
of normals. Arrays have a row for each group, and no group's result depends on the others.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal, NamedTuple

import numpy as np
from scipy.special import logsumexp, ndtr, ndtri

from corecast.learning.storage import storable

Pooling = Literal["none", "partial", "full"]

NODES = 64
NEGLIGIBLE = 22  # in log density: the spreads that are this much less likely than the best are left out
BLOCK = 4000  # forecasts solved together, which keeps the arrays in the processor's cache


@storable
class Priors:
    """mean ~ Normal(`mean`) and spread ~ HalfCauchy(`spread`). What is None scales to each group's data."""

    mean: tuple[float, float] | None = None
    spread: float | None = None
    relative_spread: float = 1  # the default spread, over the scatter of the forecasts

    def of(self, forecasts: np.ndarray, se: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Each group's centre and standard deviation of the mean, and scale of the spread, as columns."""
        precision = se**-2
        centre = np.average(forecasts, axis=1, weights=precision)
        scatter = np.average((forecasts - centre[:, None]) ** 2 + se**2, axis=1, weights=precision) ** 0.5
        mean, sd = self.mean or (centre, 100 * np.maximum(np.ptp(forecasts, axis=1), se.max(axis=1)))
        ones = np.ones((len(forecasts), 1))
        mean, sd, spread = (
            ones * np.reshape(part, (-1, 1))
            for part in (mean, sd, self.spread or scatter * self.relative_spread)
        )
        return mean, sd, spread


class Mixture(NamedTuple):
    """Normal distributions, mixed along the last axis."""

    weights: np.ndarray
    means: np.ndarray
    variances: np.ndarray

    @property
    def mean(self) -> np.ndarray:
        return np.asarray((self.weights * self.means).sum(axis=-1))

    @property
    def sd(self) -> np.ndarray:
        return np.sqrt((self.weights * (self.variances + (self.means - self.mean[..., None]) ** 2)).sum(-1))

    def log_density(self, values: np.ndarray) -> np.ndarray:
        logs = -((values[..., None] - self.means) ** 2 / self.variances + np.log(2 * np.pi * self.variances))
        return np.asarray(logsumexp(logs / 2, b=self.weights, axis=-1))

    def quantile(self, level: float) -> np.ndarray:
        """Each mixture's quantile, by Newton's method.

        A step that leaves the bracket falls back on bisection.
        """
        sds = np.sqrt(self.variances)
        each = self.means + ndtri(level) * sds
        low, high, guess = each.min(axis=-1), each.max(axis=-1), (self.weights * each).sum(axis=-1)
        for _ in range(100):
            z = (guess[..., None] - self.means) / sds
            excess = (self.weights * ndtr(z)).sum(axis=-1) - level
            if (found := np.abs(excess) < 1e-9).all():
                break
            density = (self.weights * np.exp(-z * z / 2) / sds).sum(axis=-1) / np.sqrt(2 * np.pi)
            low, high = np.where(excess < 0, guess, low), np.where(excess < 0, high, guess)
            step = guess - excess / np.maximum(density, 1e-300)
            guess = np.where(found, guess, np.where((low < step) & (step < high), step, (low + high) / 2))
        return np.asarray(guess)


@dataclass(frozen=True, eq=False)
class Posterior:
    """The posterior of each group's mean and spread, on a grid of spreads."""

    forecasts: np.ndarray  # groups by forecasters
    se: np.ndarray
    spreads: np.ndarray  # groups by nodes
    consensus: Mixture  # of the mean; its weights are those of the spreads

    @property
    def spread(self) -> np.ndarray:
        return np.asarray((self.consensus.weights * self.spreads).sum(axis=1))

    def spread_quantile(self, level: float) -> np.ndarray:
        weights = self.consensus.weights
        below = weights.cumsum(axis=1) - weights / 2
        return np.array([np.interp(level, *pair) for pair in zip(below, self.spreads, strict=True)])

    @property
    def shrinkage(self) -> np.ndarray:
        """How far each forecast moves to the mean, at each spread."""
        variances = self.se[..., None] ** 2
        return np.asarray(variances / (variances + self.spreads[:, None] ** 2))

    @property
    def views(self) -> Mixture:
        """The posterior of each forecaster's view: what they would say without their noise."""
        weights, means, variances = (part[:, None] for part in self.consensus)
        pull = self.shrinkage
        return Mixture(
            weights,
            pull * means + (1 - pull) * self.forecasts[..., None],
            (1 - pull) * self.se[..., None] ** 2 + pull**2 * variances,
        )

    def new_forecast(self, se: np.ndarray) -> Mixture:
        """The predictive distribution of one more forecast with this standard error."""
        return self.consensus._replace(
            variances=self.consensus.variances + self.spreads**2 + se[:, None] ** 2
        )


def solve(
    forecasts: np.ndarray, se: np.ndarray, priors: Priors, pooling: Pooling = "partial", nodes: int = NODES
) -> Posterior:
    """The posterior for groups of one size.

    A lone forecast says nothing about the spread, so it is pooled fully.
    """
    prior_mean, prior_sd, prior_spread = priors.of(forecasts, se)

    def given(spreads: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """The log posterior of these spreads, and the mean's mean and variance at each."""
        precision, values = 1 / (se[..., None] ** 2 + spreads[:, None] ** 2), forecasts[..., None]
        variance = 1 / (prior_sd**-2 + precision.sum(axis=1))
        mean = variance * (prior_mean / prior_sd**2 + (precision * values).sum(axis=1))
        fit = (np.log(precision) - precision * (values - mean[:, None]) ** 2).sum(axis=1)
        likelihood = (np.log(variance) + fit - ((mean - prior_mean) / prior_sd) ** 2) / 2
        return likelihood - np.log1p((spreads / prior_spread) ** 2), mean, variance

    if pooling == "full" or forecasts.shape[1] == 1:
        spreads = np.zeros_like(prior_mean)
        return Posterior(forecasts, se, spreads, Mixture(spreads + 1, *given(spreads)[1:]))

    # The nodes are even in asinh(spread / unit). A rough pass finds where the mass is, whatever the prior.
    unit = np.minimum(prior_spread, se.min(axis=1, keepdims=True)) / 2
    reach = prior_spread + (np.abs(forecasts - prior_mean) + se).max(axis=1, keepdims=True)
    low, high = np.zeros_like(unit), np.arcsinh(1e5 * reach / unit)
    for count in (32, nodes):
        step = (high - low) / count
        grid = low + step * (np.arange(count) + 0.5)
        spreads = unit * np.sinh(grid)
        density, mean, variance = given(spreads)
        density += np.log(np.cosh(grid))
        density -= density.max(axis=1, keepdims=True)
        likely = density > -NEGLIGIBLE
        low = np.maximum(np.where(likely, grid, np.inf).min(axis=1, keepdims=True) - step, 0)
        high = np.where(likely, grid, 0).max(axis=1, keepdims=True) + step
    weights = np.exp(density)
    return Posterior(forecasts, se, spreads, Mixture(weights / weights.sum(1, keepdims=True), mean, variance))


def blocks(sizes: np.ndarray) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """For rows in order of group: some groups of one size, and the numbers of their rows."""
    starts = sizes.cumsum() - sizes
    for size in np.unique(sizes):
        groups = np.flatnonzero(sizes == size)
        for part in np.array_split(groups, min(len(groups), 1 + len(groups) * size // BLOCK)):
            yield part, starts[part, None] + np.arange(size)


def left_out(forecasts: np.ndarray, se: np.ndarray, priors: Priors, pooling: Pooling) -> Mixture:
    """For one group: each forecast's distribution according to the others."""
    count = len(forecasts)
    others = np.nonzero(~np.eye(count, dtype=bool))[1].reshape(count, -1)
    return solve(forecasts[others], se[others], priors, pooling, 4 * NODES).new_forecast(se)


def prior_draws(forecasts: np.ndarray, se: np.ndarray, priors: Priors, draws: int, seed: int) -> np.ndarray:
    """For one group: the forecasts that the priors alone expect, as draws by forecasters."""
    random = np.random.default_rng(seed)
    mean, sd, spread = priors.of(forecasts[None], se[None])
    spreads = spread * np.abs(random.standard_cauchy((draws, 1)))
    return random.normal(random.normal(mean, sd, (draws, 1)), np.hypot(spreads, se))
