"""Rubin's model on frames: `question`, `forecast` and `se`, in order of question."""

from collections.abc import Callable, Mapping

import numpy as np
import polars as pl
from scipy.special import ndtri

from corecast.pooling.model.intervals import QUANTILE_LEVELS, SHOWN
from corecast.pooling.model.rubin import NODES, Mixture, Pooling, Posterior, Priors, blocks, solve

FEW_QUESTIONS = 100  # up to this many questions get a finer grid, which only the spread's interval needs

Columns = Mapping[str, np.ndarray]


def means(rows: pl.DataFrame, priors: Priors, pooling: Pooling = "partial") -> np.ndarray:
    """Each question's consensus: the posterior mean."""
    found = _solved(rows, priors, pooling, lambda posterior: {"mean": posterior.consensus.mean})
    return found["mean"].to_numpy()


def describe(rows: pl.DataFrame, priors: Priors, pooling: Pooling) -> pl.DataFrame:
    """One row a question: the consensus with its intervals, and the spread of views."""

    def columns(posterior: Posterior) -> Columns:
        consensus, is_known = posterior.consensus, 1 if posterior.forecasts.shape[1] > 1 else np.nan
        return {
            "mean": consensus.mean,
            "sd": consensus.sd,
            **{name: consensus.quantile(QUANTILE_LEVELS[name]) for name in SHOWN},
            "spread": posterior.spread * is_known,
            **{
                f"spread_{end}": posterior.spread_quantile(QUANTILE_LEVELS[end]) * is_known
                for end in ("lo95", "hi95")
            },
            "pooling": _pooling_factors(posterior).mean(axis=1) * is_known,
        }

    nodes = NODES * (16 if rows["question"].n_unique() <= FEW_QUESTIONS else 1)
    found = _solved(rows, priors, pooling, columns, nodes)
    return found.with_columns(pl.exclude("question") * None) if pooling == "none" else found


def views(rows: pl.DataFrame, priors: Priors, pooling: Pooling) -> pl.DataFrame:
    """The rows with each forecaster's shrunken estimate, and `pooling`: 0 for none and 1 for full."""
    alone = rows.with_columns(question=pl.int_range(pl.len())) if pooling == "none" else rows

    def columns(posterior: Posterior) -> Columns:
        each: Mixture = posterior.views
        return {
            "shrunken": each.mean,
            "shrunken_sd": each.sd,
            **{end: each.quantile(QUANTILE_LEVELS[end]) for end in ("lo95", "hi95")},
            "pooling": _pooling_factors(posterior) * (pooling != "none"),
        }

    return rows.hstack(_solved(alone, priors, pooling, columns).drop("question"))


def predict_without_record(
    rows: pl.DataFrame, priors: Priors, pooling: Pooling, noise: float
) -> pl.DataFrame:
    """The predictive quantiles where no track record shows how much of the error is shared.

    All of it may be, so the variance is the forecasters' average plus their scatter, and copies count once.
    """

    def columns(posterior: Posterior) -> Columns:
        consensus, se = posterior.consensus, posterior.se
        weights = 1 / (se**2 + posterior.spread[:, None] ** 2)
        variance = np.average(se**2 + (posterior.forecasts - consensus.mean[:, None]) ** 2, 1, weights)
        doubt = (consensus.quantile(0.975) - consensus.quantile(0.025)) / (2 * ndtri(0.975))
        sd = np.sqrt(np.maximum(variance, doubt**2) + noise**2)
        return {name: consensus.mean + ndtri(level) * sd for name, level in QUANTILE_LEVELS.items()}

    return _solved(rows.unique(["question", "forecast", "se"], maintain_order=True), priors, pooling, columns)


def _pooling_factors(posterior: Posterior) -> np.ndarray:
    """Each forecast's pooling factor: its shrinkage, averaged over the posterior of the spread."""
    return np.asarray((posterior.consensus.weights[:, None] * posterior.shrinkage).sum(axis=-1))


def _solved(
    rows: pl.DataFrame,
    priors: Priors,
    pooling: Pooling,
    columns: Callable[[Posterior], Columns],
    nodes: int = NODES,
) -> pl.DataFrame:
    """Solve every question, and gather the `columns` of the posteriors.

    The columns have a value for each question, or else for each forecast.
    """
    runs = rows["question"].rle().struct.unnest()
    forecasts, se, questions = (rows[name].to_numpy() for name in ("forecast", "se", "question"))
    parts = []
    for _, places in blocks(runs["len"].cast(pl.Int64).to_numpy()):
        found = columns(solve(forecasts[places], se[places], priors, pooling, nodes))
        places = places.ravel() if next(iter(found.values())).ndim == 2 else places[:, 0]
        flat = {name: values.ravel() for name, values in found.items()}
        parts.append(pl.DataFrame({"place": places, "question": questions[places], **flat}, nan_to_null=True))
    return pl.concat(parts).sort("place").drop("place")
