"""What a model is, and how one year of one is run."""

import zlib
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import cloudpickle
import numpy as np
import polars as pl
import polars.selectors as cs

from corecast.errors import CorecastError
from corecast.forecasting.inputs import FEATURE, TAGS
from corecast.forecasting.sample import too_few
from corecast.splitter import Split

INPUTS = cs.starts_with(FEATURE) | cs.by_name(TAGS, require_all=False)


class Fitted(NamedTuple):
    predict: Callable[[pl.DataFrame], pl.DataFrame]  # adds forecasts; may add a `reason`, and `omitted`
    importance: Mapping[str, Mapping[str, float]] = {}  # by target and feature


@dataclass(frozen=True)
class Model:
    fit: Callable[[pl.DataFrame], Fitted]  # takes the past
    reads: Sequence[str] = ()  # the input columns that it needs
    rows: Callable[[pl.DataFrame], pl.DataFrame] = pl.DataFrame.clone  # changes who trains or is forecast
    latest: int | None = None  # trains on no more than this many of the latest rows
    version: str = ""  # whatever else, outside the package, changes its results

    def view(self, rows: pl.DataFrame) -> pl.DataFrame:
        return self.rows(rows).select(~INPUTS, *self.reads)


class CannotTrain(CorecastError):
    """A model has nothing to learn from this year. The other models and years go on."""


class Result(NamedTuple):
    forecasts: pl.DataFrame
    importance: Mapping[str, Mapping[str, float]]
    fitted: bytes


def run_model(
    fit: Callable[[pl.DataFrame], Fitted], split: Split, kept: bytes | None
) -> Result | CannotTrain:
    """Forecast a year with the model that was kept from the same past, or else with a new fit."""
    try:
        fitted = cloudpickle.loads(zlib.decompress(kept)) if kept else fit(split.past)
    except CannotTrain as error:
        return error
    forecasts = fitted.predict(split.present).drop(INPUTS)
    return Result(forecasts, fitted.importance, kept or zlib.compress(cloudpickle.dumps(fitted), 1))


def training_rows(past: pl.DataFrame, outcome: pl.Expr) -> pl.DataFrame:
    """The rows whose `outcome` is known, with it in a column of that name."""
    past = past.with_columns(outcome=outcome.cast(pl.Float64)).filter(pl.col("outcome").is_finite())
    if reason := too_few(past):
        raise CannotTrain(reason)
    return past


def last_years(past: pl.DataFrame, count: int) -> pl.DataFrame:
    return past.filter(pl.col("fiscal_year") > pl.col("fiscal_year").max() - count)


def matrix(rows: pl.DataFrame) -> np.ndarray:
    """The feature columns, with NaN for unknown."""
    return rows.select(cs.starts_with(FEATURE).cast(pl.Float32)).to_numpy()


def feature_names(rows: pl.DataFrame) -> list[str]:
    return [name.removeprefix(FEATURE) for name in rows.columns if name.startswith(FEATURE)]
