"""Train a classifier for each target of direction, and gather their forecasts."""

from collections.abc import Callable

import polars as pl

from corecast.forecasting.targets import DIRECTIONS
from corecast.forecasting.training import Learned, training_rows
from corecast.learning.fits import Fit, Train
from corecast.learning.storage import storable


def each_target(classifier: Callable[[pl.DataFrame], Learned]) -> Train:
    def train(past: pl.DataFrame) -> Fit:
        learned = {target: classifier(training_rows(past, pl.col(f"next_{target}"))) for target in DIRECTIONS}
        return Fit(_Targets(learned), {target: each.importance for target, each in learned.items()})

    return train


@storable
class _Targets:
    learned: dict[str, Learned]

    def __call__(self, rows: pl.DataFrame) -> pl.DataFrame:
        return pl.concat(
            rows.with_columns(target=pl.lit(target), drivers=None).with_columns(**each.columns(rows))
            for target, each in self.learned.items()
        )
