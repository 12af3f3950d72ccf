"""Chen, Cho, Dou and Lev (2022): a random forest and stochastic boosting on every common XBRL tag."""

from collections.abc import Callable, Sequence
from itertools import product
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
import polars as pl

from corecast.forecasting.training import Learned, last_years, training_rows
from corecast.learning.auc import auc
from corecast.learning.learners import DIGITS, trees

if TYPE_CHECKING:
    from scipy.sparse import csr_matrix

QUICK_ROWS = 10_000
TREE_COUNTS = range(500, 2001, 100)

Staged = Callable[["csr_matrix", Sequence[int]], list[np.ndarray]]  # probabilities after so many trees


class Learner(NamedTuple):
    """A kind of tree ensemble, with the settings and numbers of trees to tune over."""

    fit: Callable[..., tuple[Staged, np.ndarray]]  # also gives each column's importance
    grid: list[dict[str, Any]]
    tree_counts: Sequence[int]


def _forest(
    inputs: "csr_matrix", outcomes: np.ndarray, count: int, **settings: Any
) -> tuple[Staged, np.ndarray]:
    from sklearn.ensemble import RandomForestClassifier  # slow to import, and only workers need it

    forest = RandomForestClassifier(count, max_samples=0.5, random_state=0, **settings).fit(
        inputs.tocsc(), outcomes
    )

    def staged(rows: "csr_matrix", counts: Sequence[int]) -> list[np.ndarray]:
        choices = np.array([tree.predict(rows, check_input=False) for tree in forest], int)
        votes = forest.classes_[choices].cumsum(axis=0)
        return [votes[n - 1] / n for n in counts]

    return staged, forest.feature_importances_


def _boosting(
    inputs: "csr_matrix", outcomes: np.ndarray, count: int, **settings: Any
) -> tuple[Staged, np.ndarray]:
    fixed = {
        "objective": "binary",
        "min_data_in_leaf": 10,
        "bagging_fraction": 0.5,
        "bagging_freq": 1,
        "max_bin": 15,
    }
    (booster,) = trees(inputs, outcomes, num_iterations=count, **fixed, **settings)

    def staged(rows: "csr_matrix", counts: Sequence[int]) -> list[np.ndarray]:
        return [np.asarray(booster.predict(rows, num_iteration=n)) for n in counts]

    return staged, booster.feature_importance("gain")


def _grid(**choices: Sequence[Any]) -> list[dict[str, Any]]:
    return [dict(zip(choices, values, strict=True)) for values in product(*choices.values())]


LEARNERS = {
    "full": {
        "random_forest": Learner(
            _forest, _grid(max_features=range(110, 121), min_samples_leaf=range(1, 5)), TREE_COUNTS
        ),
        "boosting": Learner(
            _boosting, _grid(max_depth=range(1, 5), learning_rate=(0.005, 0.01, 0.05)), TREE_COUNTS
        ),
    },
    "quick": {
        "random_forest": Learner(_forest, _grid(max_features=["sqrt"], min_samples_leaf=[4]), [100]),
        "boosting": Learner(_boosting, _grid(max_depth=[2], learning_rate=[0.05]), [200]),
    },
}


def classify(learner: Learner, rolling: bool, past: pl.DataFrame) -> Learned:
    """Fit a learner on the raw tags, tuned on the latest year.

    The rolling protocol trains on the two years before that and does not refit.
    """
    window = last_years(past, 3) if rolling else past
    tuning = last_years(window, 1)
    earlier = window.filter(pl.col("fiscal_year") < pl.col("fiscal_year").max())
    settings, count = learner.grid[0], learner.tree_counts[0]
    if len(learner.grid) * len(learner.tree_counts) > 1:
        settings, count = _tune(learner, training_rows(earlier, pl.col("outcome")), tuning)
    training = training_rows(earlier, pl.col("outcome")) if rolling else past
    tags = _common_tags(training)
    staged, importance = learner.fit(
        _matrix(training, tags), training["outcome"].to_numpy(), count, **settings
    )
    return Learned(
        lambda rows: {"probability": pl.Series(staged(_matrix(rows, tags), [count])[0].round(DIGITS))},
        dict(zip(map(str, tags), importance.tolist(), strict=True)),
    )


def _tune(learner: Learner, training: pl.DataFrame, tuning: pl.DataFrame) -> tuple[dict[str, Any], int]:
    tags, counts = _common_tags(training), learner.tree_counts
    inputs, queries, ups = _matrix(training, tags), _matrix(tuning, tags), tuning["outcome"].to_numpy()
    trials = []
    for settings in learner.grid:
        staged, _ = learner.fit(inputs, training["outcome"].to_numpy(), max(counts), **settings)
        trials += [
            (auc(chances, ups)[0], settings, n)
            for n, chances in zip(counts, staged(queries, counts), strict=True)
        ]
    return max(trials, key=lambda trial: trial[0])[1:]


def _common_tags(training: pl.DataFrame) -> np.ndarray:
    """The tags used at least once in each of the last five training years.

    The paper asks for every year of its six. Over a longer span that would leave out all that new accounting
    standards have brought.
    """
    used = (
        last_years(training, 5).group_by("fiscal_year").agg(pl.col("tag_ids").explode().drop_nulls().unique())
    )
    counts = used["tag_ids"].explode().value_counts()
    return counts.filter(pl.col("count") == used.height)["tag_ids"].sort().to_numpy()


def _matrix(rows: pl.DataFrame, tags: np.ndarray) -> "csr_matrix":
    """The rows' values of these tags, as a sparse matrix. A missing tag is 0, as in the paper."""
    from scipy.sparse import csr_matrix

    cells = rows.select("tag_ids", "tag_values").with_row_index().explode("tag_ids", "tag_values")
    cells = cells.join(pl.DataFrame({"tag_ids": tags}).with_row_index("column"), on="tag_ids")
    where = tuple(cells[name].cast(pl.Int32).to_numpy() for name in ("index", "column"))
    return csr_matrix((cells["tag_values"].to_numpy(), where), shape=(rows.height, len(tags)))
