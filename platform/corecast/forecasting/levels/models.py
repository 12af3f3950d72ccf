"""The list of level models."""

from functools import partial

from corecast.forecasting.estimators import regress
from corecast.forecasting.inputs.columns import FEATURE, columns
from corecast.forecasting.inputs.features import BUILT_IN_FEATURES
from corecast.forecasting.levels.benchmarks import REGRESSIONS, regression, unchanged
from corecast.forecasting.levels.per_share import with_eps
from corecast.forecasting.model import EarningsModel
from corecast.forecasting.plugin import Plugin, choose
from corecast.forecasting.quarterly import annual
from corecast.forecasting.settings import ForecastSettings


def models(settings: ForecastSettings, plugin: Plugin) -> dict[str, EarningsModel]:
    """Those that the settings choose, by name."""
    features = columns([*BUILT_IN_FEATURES, *plugin.features])
    found = {
        "corecast": annual.LEVEL_MODEL,
        "random_walk": EarningsModel(with_eps(partial(unchanged, "net_income")), latest=0),
        "core_earnings": EarningsModel(with_eps(partial(unchanged, "core_earnings")), latest=0),
        **{name: _regression(name) for name in REGRESSIONS},
    }
    added = {
        name: EarningsModel(with_eps(partial(regress, plugin.versioned(estimator))), features)
        for name, estimator in plugin.regressors.items()
    }
    return choose(found, added, settings.chosen_models)


def _regression(name: str) -> EarningsModel:
    roots = {root for regressor in REGRESSIONS[name][0] for root in regressor.meta.root_names()}
    return EarningsModel(
        with_eps(partial(regression, name)), sorted(r for r in roots if r.startswith(FEATURE))
    )
