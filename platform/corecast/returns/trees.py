"""The tree models, in LightGBM. The paper's two share one binning of the inputs."""

from itertools import product
from typing import Any

import lightgbm
import numpy as np

from corecast.learning.learners import REPEATABLE
from corecast.learning.storage import storable
from corecast.returns.task import Task, TunedModel, best

FIXED = REPEATABLE | {"force_col_wise": True}
BINS = {"max_bin": 31, "bin_construct_sample_cnt": 5000, "feature_pre_filter": False}
LEAF = 50  # the fewest rows
PATIENCE = 2  # boosting stops after this many trees without a gain, over the learning rate


@storable
class _Trees:
    booster: lightgbm.Booster  # of the first inputs, as many as it was given
    level: float

    def __call__(self, x: np.ndarray) -> np.ndarray:
        inputs = x[:, : self.booster.num_feature()]
        return self.level + np.asarray(self.booster.predict(inputs, num_threads=1))


def random_forest(task: Task) -> TunedModel:
    grid = task.grid
    return best(
        [
            _grow(
                task,
                f"depth {depth}, {share:.0%} of inputs a split",
                depth,
                boosting="rf",
                objective="l2",
                num_iterations=grid.forest_trees,
                feature_fraction_bynode=share,
            )
            for depth, share in product(grid.forest_depths, grid.split_shares)
        ]
    )


def boosting(task: Task) -> TunedModel:
    return best(
        [
            _grow(
                task,
                f"depth {depth}, rate {rate}, Huber threshold {threshold:.3g}",
                depth,
                objective="huber",
                alpha=threshold,
                learning_rate=rate,
                num_iterations=task.grid.boosting_trees,
                early_stopping_round=round(PATIENCE / rate),
            )
            for depth, rate, threshold in product((1, 2), task.grid.boosting_rates, task.thresholds)
        ]
    )


def rank_boosting(task: Task) -> TunedModel:
    """Deeper boosted trees that learn each month's order of returns, from the characteristics alone.

    Ranks keep a few thousand-percent gains from setting the fit. So it forecasts the typical stock's
    return, and overrates the stocks that avoid both tails. It is not tuned: one market regime in the
    validation period would stop it after a few trees.
    """
    train = lightgbm.Dataset(task.train.x[:, : len(task.names)], task.train.ranks(), params=FIXED | BINS)
    shape = {
        "max_depth": 6,
        "num_leaves": 64,
        "min_data_in_leaf": int(np.clip(len(task.train.y) / 100, LEAF, 4 * LEAF)),
        "bagging_freq": 1,
        "bagging_fraction": min(0.632, 2 * task.grid.tree_rows / len(task.train.y)),
        "feature_fraction": 0.5,
        "learning_rate": 0.06,
    }
    model = lightgbm.train(FIXED | BINS | shape, train, task.grid.rank_trees)
    predict = _Trees(model, task.train.y.mean())
    return TunedModel(predict, float(task.valid.loss(predict(task.valid.x))), f"trees {model.num_trees()}")


def _binned(task: Task) -> tuple[lightgbm.Dataset, lightgbm.Dataset]:
    """The training and validation sets for LightGBM.

    Returns are centred, as a forest's tree that finds no split forecasts zero.
    """
    level = task.train.y.mean()
    train = lightgbm.Dataset(task.train.x, task.train.y - level, params=FIXED | BINS)
    return train, train.create_valid(task.valid.x, task.valid.y - level, params=FIXED | BINS)


def _grow(task: Task, label: str, depth: int, **settings: Any) -> TunedModel:
    (train, valid), (rows, inputs) = task.shared(_binned), task.train.x.shape
    shape = {
        "max_depth": depth,
        "num_leaves": 2**depth,
        "min_data_in_leaf": LEAF,
        "bagging_freq": 1,
        "bagging_fraction": min(0.632, task.grid.tree_rows / rows),  # what a bootstrap draw would hold
        "feature_fraction": min(1, task.grid.tree_inputs / inputs),
        "metric": "l2",
    }
    model = lightgbm.train(FIXED | BINS | shape | settings, train, valid_sets=[valid])
    return TunedModel(
        _Trees(model, task.train.y.mean()),
        float(model.best_score["valid_0"]["l2"]),
        f"trees {model.num_trees()}, {label}",
    )
