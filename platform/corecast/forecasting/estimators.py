"""Train a plugin's scikit-learn estimators as earnings models."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np
import polars as pl

from corecast.forecasting.inputs.columns import matrix, swing
from corecast.forecasting.training import Learned, training_rows
from corecast.learning.fits import CannotTrain
from corecast.learning.learners import DIGITS, ranker
from corecast.store.codes import Code


@dataclass(frozen=True)
class Estimator:
    """A user's estimator, which a fingerprint knows by its `version`."""

    unfitted: Any = field(repr=False)
    version: str


class EstimatorFailed(CannotTrain):
    code = Code.ESTIMATOR_FAILED


def classify(estimator: Estimator, past: pl.DataFrame) -> Learned:
    ranks, fitted = _fit(estimator, past, past["outcome"].to_numpy().astype(int))
    return Learned(
        lambda rows: {"probability": pl.Series(fitted.predict_proba(ranks(matrix(rows)))[:, 1].round(DIGITS))}
    )


def regress(estimator: Estimator, past: pl.DataFrame) -> Learned:
    past = training_rows(past, ((pl.col("next_net_income") - pl.col("net_income")) / swing).clip(-5, 5))
    ranks, fitted = _fit(estimator, past, past["outcome"].to_numpy())
    return Learned(
        lambda rows: {
            "forecast": pl.col("net_income")
            + swing * pl.Series(fitted.predict(ranks(matrix(rows))).round(DIGITS))
        }
    )


def _fit(estimator: Estimator, past: pl.DataFrame, outcomes: np.ndarray) -> tuple[Any, Any]:
    """Fit a copy to the features' ranks, which have no gaps and no outliers to trip any estimator."""
    from sklearn.base import clone  # slow to import, and only workers need it

    np.random.seed(0)  # for an estimator that was given no seed of its own
    ranks = ranker(matrix(past))
    try:
        (fitted := clone(estimator.unfitted, safe=False)).fit(ranks(matrix(past)), outcomes)
    except Exception as error:
        raise EstimatorFailed(f"the plugin's estimator failed: {type(error).__name__}: {error}") from error
    return ranks, fitted
