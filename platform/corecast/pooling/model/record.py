"""Each forecaster's bias, error and weight, from their past errors.

The weights are those that would have made the pool's own error least. So forecasters who herd share one
weight between them, and one whose errors offset the others' gains.
"""

from collections.abc import Mapping
from dataclasses import field

import numpy as np
import polars as pl

from corecast.learning.storage import storable

SHORT_RECORD = 10  # A record counts as much as everybody's average once it has this many errors.
OUTLIER = 5  # in typical errors
KIND_SD, OWN_SD = 2.0, 0.3  # the priors of the log weight of a kind of forecaster, and of one within a kind
DEFAULT_TRAITS = {"bias": 0.0, "se": 1.0, "weight": 1.0}  # of a stranger


@storable
class Record:
    """A track record: each forecaster's bias, standard error and weight."""

    forecasters: pl.DataFrame  # forecaster, kind, n and the traits, in typical errors
    diagnostics: Mapping[str, float] = field(default_factory=dict)

    @property
    def usual_se(self) -> float:
        return float(np.average(self.forecasters["se"], weights=self.forecasters["n"]))

    def traits(self, rows: pl.DataFrame) -> pl.DataFrame:
        """The bias, standard error and weight of each row's forecaster.

        A newcomer gets the medians of their kind.
        """
        kinds = self.forecasters.group_by("kind").agg(pl.col(*DEFAULT_TRAITS).median().name.suffix("_kind"))
        return (
            rows.select("forecaster", "kind")
            .join(self.forecasters.drop("kind"), on="forecaster", how="left", maintain_order="left")
            .join(kinds, on="kind", how="left", maintain_order="left")
            .select(
                pl.coalesce(name, f"{name}_kind", pl.lit(usual)) for name, usual in DEFAULT_TRAITS.items()
            )
        )


def codes(labels: pl.Series) -> np.ndarray:
    """Each label as an integer from 0, in sorted order."""
    return labels.rank("dense").cast(pl.Int64).to_numpy() - 1


def forecaster_errors(errors: pl.DataFrame) -> pl.DataFrame:
    """The forecasters in the order of their `codes`, with the standard errors that their records give."""
    who = codes(errors["forecaster"])
    squares = errors["error"].clip(-OUTLIER, OUTLIER).to_numpy() ** 2
    variances = (SHORT_RECORD * squares.mean() + np.bincount(who, squares)) / (
        SHORT_RECORD + np.bincount(who)
    )
    found = errors.group_by("forecaster").agg(pl.first("kind"), n=pl.len()).sort("forecaster")
    return found.with_columns(se=np.sqrt(variances).clip(1e-6))


def learn(errors: pl.DataFrame) -> Record:
    """Estimate the track record from rows of `question`, `forecaster`, `kind`, `error` and `trust`.

    `trust` is a weight known beforehand.
    """
    from scipy.optimize import minimize  # slow to import, and only a record needs it

    found = forecaster_errors(errors)
    question, who, kind = codes(errors["question"]), codes(errors["forecaster"]), codes(found["kind"])
    error, trust, counts = errors["error"].to_numpy(), errors["trust"].to_numpy(), found["n"].to_numpy()

    # A bias is measured against the others on the same question. The one that all share is the pool's.
    deviation = errors.select(pl.col("error") - pl.median("error").over("question")).to_series().to_numpy()
    deviation_sums = np.bincount(who, deviation.clip(-2, 2))
    usual = (np.bincount(kind, deviation_sums) / (np.bincount(kind, counts) + SHORT_RECORD))[kind]
    bias = (deviation_sums + SHORT_RECORD * usual) / (counts + SHORT_RECORD)
    error = error - bias[who]

    def log_weights(parameters: np.ndarray) -> np.ndarray:
        return np.asarray(OWN_SD * parameters[: len(kind)] + KIND_SD * parameters[len(kind) :][kind])

    def loss(parameters: np.ndarray) -> tuple[float, np.ndarray]:
        """The negative log posterior, for errors with Laplace's tails and an unknown scale."""
        weight = trust * np.exp(log_weights(parameters).clip(-30, 30))[who]
        share = weight / np.bincount(question, weight)[question]
        miss = np.bincount(question, share * error)
        rounded = np.hypot(miss.clip(-4 * OUTLIER, 4 * OUTLIER), 0.1)
        pull = np.where(np.abs(miss) < 4 * OUTLIER, miss, 0) / rounded / rounded.mean()
        slopes = np.bincount(who, pull[question] * share * (error - miss[question]))
        gradient = np.concatenate([OWN_SD * slopes, KIND_SD * np.bincount(kind, slopes)]) + parameters
        return len(miss) * np.log(rounded.mean()) + (parameters**2).sum() / 2, gradient

    start = np.zeros(len(kind) + kind.max() + 1)
    weights = np.exp(log_weights(minimize(loss, start, jac=True, method="L-BFGS-B", tol=1e-6).x))
    return Record(found.with_columns(bias=bias, weight=weights / np.average(weights, weights=counts)))
