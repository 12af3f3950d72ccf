"""Chen, Cho, Dou and Lev (2022): a random forest and stochastic boosting on every common XBRL tag."""

from collections.abc import Callable, Sequence
from itertools import product
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
import polars as pl

from corecast.forecasting.direction.tree_ensembles import Staged, boosting, forest
from corecast.forecasting.training import Learned, last_years, training_rows
from corecast.learning.auc import auc
from corecast.learning.learners import DIGITS
from corecast.learning.storage import storable

if TYPE_CHECKING:
    from scipy.sparse import csr_matrix

QUICK_ROWS = 10_000
TREE_COUNTS = range(500, 2001, 100)


class Learner(NamedTuple):
    """A kind of tree ensemble, with the settings and numbers of trees to tune over."""

    fit: Callable[..., tuple[Staged, np.ndarray]]  # also gives each column's importance
    grid: list[dict[str, Any]]
    tree_counts: Sequence[int]


@storable
class _Chance:
    staged: Staged
    tags: np.ndarray
    trees: int

    def __call__(self, rows: pl.DataFrame) -> dict[str, pl.Series | pl.Expr]:
        return {
            "probability": pl.Series(self.staged(_matrix(rows, self.tags), [self.trees])[0].round(DIGITS))
        }


def _grid(**choices: Sequence[Any]) -> list[dict[str, Any]]:
    return [dict(zip(choices, values, strict=True)) for values in product(*choices.values())]


LEARNERS = {
    "full": {
        "random_forest": Learner(
            forest, _grid(max_features=range(110, 121), min_samples_leaf=range(1, 5)), TREE_COUNTS
        ),
        "boosting": Learner(
            boosting, _grid(max_depth=range(1, 5), learning_rate=(0.005, 0.01, 0.05)), TREE_COUNTS
        ),
    },
    "quick": {
        "random_forest": Learner(forest, _grid(max_features=["sqrt"], min_samples_leaf=[4]), [100]),
        "boosting": Learner(boosting, _grid(max_depth=[2], learning_rate=[0.05]), [200]),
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
    return Learned(_Chance(staged, tags, count), dict(zip(map(str, tags), importance.tolist(), strict=True)))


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
