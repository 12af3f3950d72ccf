"""What a model is, and the parts that models share."""

from collections.abc import Callable, Mapping

import numpy as np
import polars as pl
import polars.selectors as cs

from corecast.errors import CorecastError
from corecast.forecasting.sample import FEATURE, Split, too_few
from corecast.problems import gather, problem, problems_of
from corecast.warehouse import Update

Model = Callable[
    [Split], pl.DataFrame
]  # gives the `present` rows with forecasts, and any `reason` for a null

# Chosen on fiscal 2012 to 2014, which no headline figure includes.
BOOSTING = {
    "num_iterations": 400,
    "learning_rate": 0.02,
    "num_leaves": 16,
    "min_data_in_leaf": 20,
    "extra_trees": True,
    "feature_fraction": 0.4,
    "bagging_fraction": 0.7,
    "bagging_freq": 1,
    "lambda_l2": 10,
    "max_bin": 63,
}


class CannotTrain(CorecastError):
    """A model has nothing to learn from this year. The other models and years go on."""


def training_rows(split: Split, outcome: pl.Expr) -> pl.DataFrame:
    """The past rows whose `outcome` is known, with it in a column of that name."""
    past = split.past.with_columns(outcome=outcome.cast(pl.Float64)).filter(pl.col("outcome").is_finite())
    if reason := too_few(past, split.year):
        raise CannotTrain(reason)
    return past


def boost(past: pl.DataFrame, present: pl.DataFrame, objective: str) -> pl.Series:
    """Fit LightGBM to `outcome` and predict. One thread and a fixed seed make it repeat to the last bit."""
    import lightgbm  # slow to import, and only workers need it

    features = sorted(name for name in past.columns if name.startswith(FEATURE))
    fixed = {"num_threads": 1, "deterministic": True, "force_col_wise": True, "seed": 0, "verbosity": -1}
    inputs, queries = (rows.select(pl.col(features).cast(pl.Float32)).to_numpy() for rows in (past, present))
    model = lightgbm.train(
        BOOSTING | fixed | {"objective": objective}, lightgbm.Dataset(inputs, past["outcome"].to_numpy())
    )
    return pl.Series(np.asarray(model.predict(queries, num_threads=1)))


def run_models(
    models: Mapping[str, Model], units: pl.DataFrame, label: str, split: Split, skipped: pl.DataFrame
) -> Update:
    """One year of each model that the `label` column of `units` names."""
    forecasts, problems, failed = [], [skipped], []
    for name in units[label] if split.present.height else []:
        try:
            rows = models[name](split).drop(cs.starts_with(FEATURE)).with_columns(pl.lit(name).alias(label))
        except CannotTrain as error:
            problems.append(problem(str(error), fiscal_year=split.year, **{label: name}))
            failed.append(name)
            continue
        forecasts.append(rows)
        if "reason" in rows:
            problems.append(problems_of(rows, pl.col("reason")))
    rows = pl.concat(forecasts, how="diagonal_relaxed") if forecasts else pl.DataFrame()
    return Update(units, rows, gather(*problems), failed=units.filter(pl.col(label).is_in(failed)))
