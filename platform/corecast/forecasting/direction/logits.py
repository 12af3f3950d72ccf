"""The benchmark logits, and the baselines that each know one thing."""

from collections.abc import Callable

import numpy as np
import polars as pl

from corecast.forecasting.inputs.columns import feature_names, matrix
from corecast.forecasting.training import Learned, last_years
from corecast.learning.learners import Logit, Transform, logit, ranker, winsoriser
from corecast.learning.storage import storable

Z_AT_10_PERCENT = 1.645
YEARS = 3  # the benchmarks train on this many


@storable
class _Chance:
    kept: list[int]
    prepare: Transform
    logit: Logit

    def __call__(self, rows: pl.DataFrame) -> dict[str, pl.Series | pl.Expr]:
        return {"probability": pl.Series(self.logit(self.prepare(matrix(rows)[:, self.kept])))}


@storable
class _Share:
    share: float

    def __call__(self, rows: pl.DataFrame) -> dict[str, pl.Series | pl.Expr]:
        return {"probability": pl.lit(self.share)}


def _fit_logit(past: pl.DataFrame, preparer: Callable[[np.ndarray], Transform], kept: list[int]) -> Learned:
    """Fit a logit on the `kept` features. A feature's importance is its squared z."""
    inputs, names = matrix(past)[:, kept], feature_names(past)
    prepare = preparer(inputs)
    fit = logit(prepare(inputs), past["outcome"].to_numpy())
    return Learned(
        _Chance(kept, prepare, fit), {names[n]: z**2 for n, z in zip(kept, fit.z.tolist(), strict=True)}
    )


def base_rate(past: pl.DataFrame) -> Learned:
    """Give every company the past share of rises."""
    return Learned(_Share(past.select(pl.mean("outcome")).item()))


def best_feature(past: pl.DataFrame) -> Learned:
    """A logit on the rank of the one feature that went most with the outcome."""
    inputs, outcomes = matrix(past), past["outcome"].to_numpy()
    return _fit_logit(
        past, ranker, [int(np.abs((outcomes - outcomes.mean()) @ ranker(inputs)(inputs)).argmax())]
    )


def dupont(past: pl.DataFrame) -> Learned:
    """A logit on the winsorised DuPont ratios."""
    past = last_years(past, YEARS)
    return _fit_logit(past, winsoriser, list(range(len(feature_names(past)))))


def ou_penman(past: pl.DataFrame) -> Learned:
    """Ou and Penman's stepwise logit.

    Keep the ratios that matter alone, then together, then drop the weakest until all matter.
    """
    past = last_years(past, YEARS)
    inputs, outcomes = winsoriser(matrix(past))(matrix(past)), past["outcome"].to_numpy()

    def strength(kept: list[int]) -> np.ndarray:
        return np.abs(logit(inputs[:, kept], outcomes).z)

    kept = [
        n for n in np.flatnonzero(inputs.std(axis=0) > 1e-9).tolist() if strength([n])[0] > Z_AT_10_PERCENT
    ]
    kept = [n for n, z in zip(kept, strength(kept), strict=True) if z > Z_AT_10_PERCENT]
    while kept and (z := strength(kept)).min() <= Z_AT_10_PERCENT:
        del kept[int(z.argmin())]
    return _fit_logit(past, winsoriser, kept)
