"""The classifier behind `corecast_text`. Its settings were chosen on fiscal 2014 and earlier."""

from collections.abc import Callable
from typing import TYPE_CHECKING

import numpy as np
import polars as pl

from corecast.forecasting.inputs.columns import feature_names, matrix
from corecast.forecasting.training import Learned
from corecast.learning.learners import Chain, Logit, kernel_ridge, logit, ranker, trees
from corecast.learning.storage import storable

if TYPE_CHECKING:
    from lightgbm import Booster

TREES = {
    "num_iterations": 250,
    "num_leaves": 24,
    "min_data_in_leaf": 15,
    "bagging_fraction": 0.7,
    "bagging_freq": 1,
    "lambda_l2": 10,
    "max_bin": 31,
    "objective": "l2",
    "learning_rate": 0.025,
    "feature_fraction": 0.3,
    "extra_trees": True,
}
DRIVERS = 4
HELD_OUT_ROWS = 12_000  # the latest so many are plenty to calibrate on


@storable
class Score:
    """The mean of boosted trees and a kernel regression."""

    forest: "Booster"
    smooth: Chain

    def predict(self, rows: pl.DataFrame) -> np.ndarray:
        return np.asarray((self.forest.predict(matrix(rows)) + self.smooth(matrix(rows))) / 2)


@storable
class Chance:
    score: Score
    calibrate: Logit

    def __call__(self, rows: pl.DataFrame) -> dict[str, pl.Series | pl.Expr]:
        chances = self.calibrate(self.score.predict(rows)[:, None])
        return {"probability": pl.Series(chances), "drivers": _drivers(self.score.forest, rows)}


def direction(past: pl.DataFrame) -> Learned:
    """Fit the chance of a rise, and calibrate it on companies held out."""

    def fit(rows: pl.DataFrame) -> Score:
        inputs, outcomes = matrix(rows), rows["outcome"].to_numpy()
        (forest,), ranks = trees(inputs, outcomes, **TREES), ranker(inputs)
        return Score(forest, Chain([ranks, kernel_ridge(ranks(inputs), outcomes)]))

    score, recent = fit(past), past.tail(HELD_OUT_ROWS)
    calibrate = logit(_held_out(recent, fit)[:, None], recent["outcome"].to_numpy())
    return Learned(Chance(score, calibrate), _importance(score.forest, past))


def _held_out(past: pl.DataFrame, fit: Callable[[pl.DataFrame], Score]) -> np.ndarray:
    """Each row's prediction by a fit to the other half of the companies."""
    odd = past["cik"].rank("dense") % 2 == 1
    predictions = np.empty(past.height)
    for half in (odd, ~odd):
        predictions[half.to_numpy()] = fit(past.filter(~half)).predict(past.filter(half))
    return predictions


def _drivers(forest: "Booster", rows: pl.DataFrame) -> pl.Series:
    """The features that move each row's trees the most, by SHAP value, such as `+accruals, -tax_rate`."""
    names, contributions = (
        feature_names(rows),
        np.asarray(forest.predict(matrix(rows), pred_contrib=True))[:, :-1],
    )
    strongest = np.argsort(-np.abs(contributions), axis=1, kind="stable")[:, :DRIVERS]
    return pl.Series(
        ", ".join(f"{'+' if contribution[n] > 0 else '-'}{names[n]}" for n in top if contribution[n])
        for contribution, top in zip(contributions, strongest, strict=True)
    )


def _importance(forest: "Booster", past: pl.DataFrame) -> dict[str, float]:
    return dict(zip(feature_names(past), forest.feature_importance("gain").tolist(), strict=True))
