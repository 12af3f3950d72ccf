"""The chance that next year's EPS rises: a boosted model, and baselines that each know one thing."""

from collections.abc import Callable
from functools import partial

import polars as pl

from corecast.forecasting.models import Model, boost, training_rows
from corecast.forecasting.outcomes import DIRECTIONS
from corecast.forecasting.sample import FEATURE, Split

Classifier = Callable[[pl.DataFrame, pl.DataFrame], pl.Series | pl.Expr]


def _predict(classifier: Classifier, split: Split) -> pl.DataFrame:
    def one(target: str) -> pl.DataFrame:
        past = training_rows(split, pl.col(f"next_{target}"))
        return split.present.with_columns(target=pl.lit(target), probability=classifier(past, split.present))

    return pl.concat(map(one, DIRECTIONS))


def _base_rate(past: pl.DataFrame, present: pl.DataFrame) -> pl.Expr:
    return pl.lit(past["outcome"].mean())


def _logit(feature: str, past: pl.DataFrame, present: pl.DataFrame) -> pl.Expr:
    """A logit on one feature, which is squashed, as its tails are wild, and is neutral where unknown."""
    from sklearn.linear_model import LogisticRegression  # slow to import, and only workers need it

    if past["outcome"].n_unique() == 1:
        return _base_rate(past, present)
    signal = pl.col(FEATURE + feature).cast(pl.Float64).arctan().fill_null(0)
    fit = LogisticRegression().fit(past.select(signal).to_numpy(), past["outcome"].to_numpy())
    return 1 / (1 + (-(fit.intercept_[0] + fit.coef_[0, 0] * signal)).exp())


CLASSIFIERS: dict[str, Classifier] = {
    "corecast": partial(boost, objective="binary"),
    "base_rate": _base_rate,
    "last_change": partial(_logit, "eps_change"),
    "drift": partial(_logit, "eps_drift"),
}
MODELS: dict[str, Model] = {name: partial(_predict, classifier) for name, classifier in CLASSIFIERS.items()}
