"""Train a classifier for each target of direction, and gather their forecasts."""

from collections.abc import Callable

import polars as pl

from corecast.forecasting.targets import DIRECTIONS
from corecast.forecasting.training import Learned, training_rows
from corecast.learning.fits import Fit, Train


def each_target(classifier: Callable[[pl.DataFrame], Learned]) -> Train:
    def train(past: pl.DataFrame) -> Fit:
        learned = {target: classifier(training_rows(past, pl.col(f"next_{target}"))) for target in DIRECTIONS}

        def predict(rows: pl.DataFrame) -> pl.DataFrame:
            return pl.concat(
                rows.with_columns(target=pl.lit(t), drivers=None).with_columns(**each.columns(rows))
                for t, each in learned.items()
            )

        return Fit(predict, {target: each.importance for target, each in learned.items()})

    return train
