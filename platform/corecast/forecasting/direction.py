"""The models of the chance that next year's EPS rises."""

from collections.abc import Callable
from functools import partial

import polars as pl

from corecast.forecasting import analysts, detailed_tags, ensemble, logits, text
from corecast.forecasting.ensemble import Learned
from corecast.forecasting.inputs import STANDARD, TAGS, columns
from corecast.forecasting.models import Fitted, Model, training_rows
from corecast.forecasting.outcomes import DIRECTIONS
from corecast.forecasting.plugin import Plugin, choose, classify
from corecast.forecasting.settings import ForecastSettings
from corecast.xbrl.classic_ratios import DUPONT, OU_PENMAN


def models(settings: ForecastSettings, plugin: Plugin) -> dict[str, Model]:
    features = columns([*STANDARD, *plugin.features])
    found = {"corecast": Model(_each_target(ensemble.direction), features)}
    for name, learner in detailed_tags.LEARNERS[settings.grid].items():
        found[name] = Model(
            _each_target(partial(detailed_tags.classify, learner, settings.protocol == "rolling")),
            TAGS,
            latest=detailed_tags.QUICK_ROWS
            if (settings.grid, settings.protocol) == ("quick", "expanding")
            else None,
            version=f"{settings.grid} {settings.protocol}",
        )
    found |= {
        "ou_penman": Model(_each_target(logits.ou_penman), columns(OU_PENMAN)),
        "dupont": Model(_each_target(logits.dupont), columns(DUPONT)),
        "best_feature": Model(_each_target(logits.best_feature), columns(STANDARD)),
        "last_change": Model(_each_target(logits.best_feature), columns(["eps_change"])),
        "drift": Model(_each_target(logits.best_feature), columns(["eps_drift"])),
        "base_rate": Model(_each_target(logits.base_rate)),
        "corecast_text": Model(
            _each_target(_with_text), [*features, *columns(text.INPUTS)], text.with_documents
        ),
        "analysts": Model(analysts.consensus, analysts.INPUTS, analysts.covered, latest=0),
    }
    added = {
        name: Model(
            _each_target(partial(classify, estimator)), features, version=plugin.version_of(estimator)
        )
        for name, estimator in plugin.classifiers.items()
    }
    return choose(found, added, settings.chosen_models)


def _with_text(past: pl.DataFrame) -> Learned:
    """The panel trains it too, but only enough companies with documents make it more than `corecast`."""
    training_rows(past.filter(text.has_documents), pl.col("outcome"))
    return ensemble.direction(past)


def _each_target(classifier: Callable[[pl.DataFrame], Learned]) -> Callable[[pl.DataFrame], Fitted]:
    def fit(past: pl.DataFrame) -> Fitted:
        learned = {target: classifier(training_rows(past, pl.col(f"next_{target}"))) for target in DIRECTIONS}

        def predict(rows: pl.DataFrame) -> pl.DataFrame:
            return pl.concat(
                rows.with_columns(target=pl.lit(t), **each.columns(rows)) for t, each in learned.items()
            )

        return Fitted(predict, {target: each.importance for target, each in learned.items()})

    return fit
