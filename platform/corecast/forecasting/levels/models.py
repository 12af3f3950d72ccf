"""The list of level models."""

from functools import partial

import polars as pl

from corecast.forecasting import ensemble
from corecast.forecasting.estimators import regress
from corecast.forecasting.inputs.columns import FEATURE, columns
from corecast.forecasting.inputs.features import BUILT_IN_FEATURES
from corecast.forecasting.levels.benchmarks import (
    HVZ,
    PERSISTENCE,
    RESIDUAL_INCOME,
    core,
    income,
    regression,
    shares,
    unchanged,
)
from corecast.forecasting.levels.per_share import with_eps
from corecast.forecasting.model import EarningsModel
from corecast.forecasting.plugin import Plugin, choose
from corecast.forecasting.settings import ForecastSettings


def models(settings: ForecastSettings, plugin: Plugin) -> dict[str, EarningsModel]:
    """Those that the settings choose, by name."""
    features = columns([*BUILT_IN_FEATURES, *plugin.features])
    found = {
        "corecast": EarningsModel(with_eps(ensemble.level), features),
        "random_walk": EarningsModel(with_eps(partial(unchanged, income)), latest=0),
        "core_earnings": EarningsModel(with_eps(partial(unchanged, core)), latest=0),
        "hvz": _regression(HVZ, pl.lit(1.0)),
        "earnings_persistence": _regression(PERSISTENCE, shares),
        "residual_income": _regression(RESIDUAL_INCOME, shares),
    }
    added = {
        name: EarningsModel(with_eps(partial(regress, plugin.versioned(estimator))), features)
        for name, estimator in plugin.regressors.items()
    }
    return choose(found, added, settings.chosen_models)


def _regression(regressors: list[pl.Expr], unit: pl.Expr) -> EarningsModel:
    reads = {name for each in regressors for name in each.meta.root_names() if name.startswith(FEATURE)}
    return EarningsModel(with_eps(partial(regression, regressors, unit)), sorted(reads))
