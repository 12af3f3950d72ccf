"""The area under the ROC curve, for many resamples at once.

A call of scikit-learn's `roc_auc_score` for each of 500 takes over 100 times as long.
"""

import numpy as np


def auc(scores: np.ndarray, ups: np.ndarray, weights: np.ndarray | None = None) -> np.ndarray:
    """The chance that a rise scores above a fall, ties counting half; NaN without both.

    `weights` has a row for each score and a column for each resample. There is a result for each column.
    """
    order = np.argsort(scores)
    weights = np.ones((len(scores), 1)) if weights is None else weights[order]
    ties = np.flatnonzero(np.diff(scores[order], prepend=-np.inf))
    rises = np.add.reduceat(weights * ups[order, None].astype(weights.dtype), ties)
    falls = np.add.reduceat(weights, ties) - rises
    beaten = np.cumsum(falls, axis=0) - falls / 2
    with np.errstate(invalid="ignore"):
        return np.asarray(
            (rises * beaten).sum(axis=0, dtype=float) / rises.sum(axis=0, dtype=float) / falls.sum(axis=0)
        )
