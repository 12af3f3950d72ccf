"""A random forest and stochastic boosting on a sparse matrix. Each also gives its columns' importance."""

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from corecast.learning.learners import trees
from corecast.learning.storage import storable

if TYPE_CHECKING:
    from lightgbm import Booster
    from scipy.sparse import csr_matrix

Staged = Callable[["csr_matrix", Sequence[int]], list[np.ndarray]]  # probabilities after so many trees

BLOCK = 250  # rows that are made dense at a time
BOOSTING = {
    "objective": "binary",
    "min_data_in_leaf": 10,
    "bagging_fraction": 0.5,
    "bagging_freq": 1,
    "max_bin": 15,
    "enable_bundle": False,  # few tags exclude each other, so the search for them only takes time
}


@storable
class Forest:
    """The nodes of scikit-learn's trees, one tree after another. It can save its own only as a pickle."""

    roots: np.ndarray
    children: np.ndarray  # a node's left and right, counted from its root; -1 for a leaf
    columns: np.ndarray
    thresholds: np.ndarray
    votes: np.ndarray

    def __call__(self, rows: "csr_matrix", counts: Sequence[int]) -> list[np.ndarray]:
        blocks = (rows[start : start + BLOCK].toarray() for start in range(0, rows.shape[0], BLOCK))
        votes = np.hstack([self._votes(block) for block in blocks])
        return [votes[:n].mean(axis=0) for n in counts]

    def _votes(self, rows: np.ndarray) -> np.ndarray:
        at = np.repeat(self.roots[:, None], len(rows), axis=1)  # a node for each tree and row
        tree, row = np.nonzero(self.children[at, 0] >= 0)
        while len(row):
            node = at[tree, row]
            is_right = self.thresholds[node] < rows[row, self.columns[node]]
            at[tree, row] = node = self.roots[tree] + self.children[node, is_right.astype(int)]
            goes_on = self.children[node, 0] >= 0
            tree, row = tree[goes_on], row[goes_on]
        return np.asarray(self.votes[at])


@storable
class Boosted:
    booster: "Booster"

    def __call__(self, rows: "csr_matrix", counts: Sequence[int]) -> list[np.ndarray]:
        return [np.asarray(self.booster.predict(rows, num_iteration=n)) for n in counts]


def forest(inputs: "csr_matrix", ups: np.ndarray, count: int, **settings: Any) -> tuple[Staged, np.ndarray]:
    """Breiman's forest. On zeros and ones, squared error chooses the splits that Gini does, and sooner."""
    from sklearn.ensemble import RandomForestRegressor  # slow to import, and only workers need it

    fit = RandomForestRegressor(count, max_samples=0.5, random_state=0, **settings).fit(inputs.tocsc(), ups)
    grown = [each.tree_ for each in fit]
    left, right, columns, thresholds, shares = (
        np.concatenate([getattr(tree, name) for tree in grown])
        for name in ("children_left", "children_right", "feature", "threshold", "value")
    )
    roots = np.cumsum([0, *(tree.node_count for tree in grown[:-1])])
    votes = (shares.ravel() > 0.5).astype(float)
    return Forest(roots, np.column_stack([left, right]), columns, thresholds, votes), fit.feature_importances_


def boosting(inputs: "csr_matrix", ups: np.ndarray, count: int, **settings: Any) -> tuple[Staged, np.ndarray]:
    (booster,) = trees(inputs, ups, num_iterations=count, **BOOSTING, **settings)
    return Boosted(booster), booster.feature_importance("gain")
