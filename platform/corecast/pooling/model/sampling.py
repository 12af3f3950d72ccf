"""The PyMC engine: Rubin's model, as a check of the quadrature, and a track record with no closed form."""

import logging
import warnings
from typing import Any

import arviz as az
import numpy as np
import polars as pl
import pymc as pm
import pytensor.tensor as pt

from corecast.pooling.model.intervals import QUANTILE_LEVELS, SHOWN
from corecast.pooling.model.record import Record, codes, forecaster_errors
from corecast.pooling.model.rubin import Pooling, Priors

CHAINS = 2
LATEST = 600  # the questions that a record is sampled from
log = logging.getLogger("corecast")
warnings.filterwarnings("ignore", "PyTensor could not link to a BLAS")  # these models multiply no matrices


def sample_consensus(
    forecasts: np.ndarray, se: np.ndarray, priors: Priors, pooling: Pooling = "partial", draws: int = 2000
) -> dict[str, float]:
    """One group's consensus and spread, with R-hat, effective size and divergences."""
    centre, sd, scale = (part.item() for part in priors.of(forecasts[None], se[None]))
    origin, unit = np.median(forecasts), np.median(se) + forecasts.std()  # the sampler likes figures near 1
    is_partial = pooling == "partial" and len(forecasts) > 1
    with pm.Model():
        views = pm.Normal("mean", (centre - origin) / unit, sd / unit, initval=0)
        if is_partial:
            views = views + pm.HalfCauchy("spread", scale / unit) * pm.Normal("offset", shape=len(forecasts))
        pm.Normal("forecast", views, se / unit, observed=(forecasts - origin) / unit)
        found, diagnostics = _sample(draws, target_accept=0.97)
    means = origin + unit * found["mean"]
    figures = {"mean": means.mean(), "sd": means.std()} | {
        n: np.quantile(means, QUANTILE_LEVELS[n]) for n in SHOWN
    }
    if is_partial:
        spreads = unit * found["spread"]
        figures["spread"] = spreads.mean()
        figures |= {f"spread_{end}": np.quantile(spreads, QUANTILE_LEVELS[end]) for end in ("lo95", "hi95")}
    return {name: float(value) for name, value in figures.items()} | diagnostics


def sample_record(errors: pl.DataFrame, draws: int = 300) -> Record:
    """Estimate the track record by MCMC.

    A question's errors are multivariate Student: each forecaster's bias, plus an error that all share, plus
    their own, whose size is their skill. The shared error is integrated out.
    """
    errors = errors.filter(pl.col("question").rank("dense", descending=True) <= LATEST)
    found = forecaster_errors(errors)
    question, who = codes(errors["question"]), codes(errors["forecaster"])
    sizes, trust = np.bincount(question), errors["trust"].to_numpy()

    def total(values: Any) -> Any:
        return pt.zeros(len(sizes))[question].inc(values)

    with pm.Model():
        bias = pm.Normal("bias", 0, 0.5, shape=found.height)
        skill = pm.Normal("skill", 0, 0.5, shape=found.height)
        own = pm.Deterministic("own", 0.05 + pm.LogNormal("usual", 0, 1) * pt.exp(-skill))
        shared, tails = pm.HalfNormal("shared", 2), pm.Deterministic("tails", 1 + pm.Gamma("excess", 2, 0.2))
        pm.Deterministic("herding", shared**2 / (shared**2 + (own**2).mean()))
        precision, miss = trust / own[who] ** 2, errors["error"].to_numpy() - bias[who]
        gain = 1 + shared**2 * total(precision)
        distance = total(precision * miss**2) - shared**2 * total(precision * miss) ** 2 / gain
        each = (
            pt.gammaln((tails + sizes) / 2)
            - pt.gammaln(tails / 2)
            - (sizes * pt.log(tails) + pt.log(gain) + (tails + sizes) * pt.log1p(distance / tails)) / 2
        )
        pm.Potential("errors", each.sum() + pt.log(precision).sum() / 2)
        sampled, diagnostics = _sample(draws, target_accept=0.85)
    weights = 1 / (sampled["own"] ** 2).mean(axis=0)
    weights /= np.average(weights, weights=found["n"])
    learned = {name: float(sampled[name].mean()) for name in ("herding", "tails")}
    return Record(
        found.with_columns(bias=sampled["bias"].mean(axis=0), weight=weights), learned | diagnostics
    )


def _sample(draws: int, target_accept: float) -> tuple[dict[str, np.ndarray], dict[str, float]]:
    logging.getLogger("pymc").setLevel(logging.CRITICAL)
    trace = pm.sample(
        draws,
        tune=min(draws, 500),
        chains=CHAINS,
        cores=1,
        random_seed=0,
        target_accept=target_accept,
        progressbar=False,
        compute_convergence_checks=False,
    )
    diagnostics = {
        "r_hat": max(float(each.max()) for each in az.rhat(trace).values()),
        "ess": min(float(each.min()) for each in az.ess(trace).values()),
        "divergences": float(trace.sample_stats["diverging"].sum()),
    }
    if diagnostics["r_hat"] > 1.05 or diagnostics["divergences"] > 0.01 * CHAINS * draws:
        log.warning(
            "PyMC may not have converged: R-hat %(r_hat).2f, %(divergences)d divergences.", diagnostics
        )
    return {name: np.concatenate(each.to_numpy()) for name, each in trace.posterior.items()}, diagnostics
