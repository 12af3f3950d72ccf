"""The list of direction models."""

from functools import partial

from corecast.forecasting.direction import analysts, detailed_tags, logits, with_text
from corecast.forecasting.direction.targets import each_target
from corecast.forecasting.estimators import classify
from corecast.forecasting.inputs import text
from corecast.forecasting.inputs.columns import TAGS, columns
from corecast.forecasting.inputs.features import BUILT_IN_FEATURES
from corecast.forecasting.model import EarningsModel
from corecast.forecasting.plugin import Plugin, choose
from corecast.forecasting.quarterly import annual
from corecast.forecasting.settings import ForecastSettings
from corecast.xbrl.classic_ratios import DUPONT, OU_PENMAN


def models(settings: ForecastSettings, plugin: Plugin) -> dict[str, EarningsModel]:
    """Those that the settings choose, by name."""
    features = columns([*BUILT_IN_FEATURES, *plugin.features])
    found = {"corecast": annual.DIRECTION_MODEL}
    for name, learner in detailed_tags.LEARNERS[settings.grid].items():
        found[name] = EarningsModel(
            each_target(partial(detailed_tags.classify, learner, settings.protocol == "rolling")),
            TAGS,
            latest=detailed_tags.QUICK_ROWS
            if (settings.grid, settings.protocol) == ("quick", "expanding")
            else None,
        )
    found |= {
        "ou_penman": EarningsModel(each_target(logits.ou_penman), columns(OU_PENMAN)),
        "dupont": EarningsModel(each_target(logits.dupont), columns(DUPONT)),
        "best_feature": EarningsModel(each_target(logits.best_feature), columns(BUILT_IN_FEATURES)),
        "last_change": EarningsModel(each_target(logits.best_feature), columns(["eps_change"])),
        "drift": EarningsModel(each_target(logits.best_feature), columns(["eps_drift"])),
        "base_rate": EarningsModel(each_target(logits.base_rate)),
        "corecast_text": EarningsModel(
            each_target(with_text.classify), [*features, *columns(text.INPUTS)], with_text.with_documents
        ),
        "analysts": EarningsModel(analysts.consensus, analysts.INPUTS, analysts.covered, latest=0),
    }
    added = {
        name: EarningsModel(each_target(partial(classify, plugin.versioned(estimator))), features)
        for name, estimator in plugin.classifiers.items()
    }
    return choose(found, added, settings.chosen_models)
