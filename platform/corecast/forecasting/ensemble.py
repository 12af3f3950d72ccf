"""The `corecast` models. Their settings were chosen on fiscal 2014 and earlier."""

from collections.abc import Callable
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
import polars as pl

from corecast.forecasting.inputs.columns import FEATURE, columns, feature_names, matrix, swing
from corecast.forecasting.targets import QUANTILES
from corecast.forecasting.training import Learned, training_rows
from corecast.learning.learners import DIGITS, Chain, Logit, kernel_ridge, least_squares, logit, ranker, trees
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
}
DIRECTION_TREES = TREES | {
    "objective": "l2",
    "learning_rate": 0.025,
    "feature_fraction": 0.3,
    "extra_trees": True,
}
LEVEL_TREES = TREES | {"objective": "l1", "learning_rate": 0.05, "feature_fraction": 0.4}
RISKS = columns(
    ["swing_to_assets", "operating_volatility", "net_income_in_swings", "log_assets", "goodwill_to_assets"]
)
DRIVERS = 4
HELD_OUT_ROWS = 12_000  # the latest so many are plenty to calibrate on
TAIL = 4  # the kernel regression sees changes beyond a quarter of a swing on a log scale


class Blend(NamedTuple):
    """A fitted ensemble, with the boosted trees that explain it."""

    predict: Callable[[pl.DataFrame], np.ndarray]
    forest: "Booster"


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
        (forest,), ranks = trees(inputs, outcomes, **DIRECTION_TREES), ranker(inputs)
        return Score(forest, Chain([ranks, kernel_ridge(ranks(inputs), outcomes)]))

    score, recent = fit(past), past.tail(HELD_OUT_ROWS)
    calibrate = logit(_held_out(recent, fit)[:, None], recent["outcome"].to_numpy())
    return Learned(Chance(score, calibrate), _importance(score.forest, past))


def level(past: pl.DataFrame) -> Learned:
    """Fit next year's net income, through its change over `swing`.

    That is the mean of trees for its median, and of trees and a kernel regression for the move from core
    earnings. Quantiles come from the errors on companies held out.
    """
    past = training_rows(past, (pl.col("next_net_income") - pl.col("net_income")) / swing)

    def core_gap(rows: pl.DataFrame) -> np.ndarray:
        return rows[FEATURE + "core_gap_in_swings"].fill_null(0).cast(pl.Float64).to_numpy()

    def fit(rows: pl.DataFrame) -> Blend:
        outcomes = rows["outcome"].to_numpy()
        move = outcomes - core_gap(rows)
        forest, from_core = trees(matrix(rows), outcomes, move, **LEVEL_TREES)
        smooth = _kernel_regression(rows, np.arcsinh(TAIL * move))

        def predict(new: pl.DataFrame) -> np.ndarray:
            moves = from_core.predict(matrix(new)) + np.sinh(smooth(new)) / TAIL
            return np.asarray((forest.predict(matrix(new)) + 2 * core_gap(new) + moves) / 3)

        return Blend(predict, forest)

    predict, forest = fit(past)
    recent = past.tail(HELD_OUT_ROWS)
    errors = recent["outcome"].to_numpy() - _held_out(recent, fit)
    ranks = ranker(matrix(recent.select(RISKS)))
    log_spread = least_squares(ranks(matrix(recent.select(RISKS))), np.log(np.abs(errors) + 0.05))

    def spread(rows: pl.DataFrame) -> np.ndarray:
        return np.asarray(np.exp(log_spread(ranks(matrix(rows.select(RISKS))))))

    misses = {"forecast": 0} | {
        name: np.quantile(errors / spread(recent), q) for name, q in QUANTILES.items()
    }

    def forecast(rows: pl.DataFrame) -> dict[str, pl.Series | pl.Expr]:
        middle, width = predict(rows), spread(rows)
        changes = {name: pl.Series((middle + miss * width).round(DIGITS)) for name, miss in misses.items()}
        levels = {name: pl.col("net_income") + swing * change for name, change in changes.items()}
        return {**levels, "drivers": _drivers(forest, rows)}

    return Learned(forecast, _importance(forest, past))


def _kernel_regression(rows: pl.DataFrame, outcomes: np.ndarray) -> Callable[[pl.DataFrame], np.ndarray]:
    """Fit a kernel ridge regression on the features' ranks."""
    ranks = ranker(inputs := matrix(rows))
    predict = kernel_ridge(ranks(inputs), outcomes)
    return lambda new: predict(ranks(matrix(new)))


def _held_out(past: pl.DataFrame, fit: Callable[[pl.DataFrame], Blend | Score]) -> np.ndarray:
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
