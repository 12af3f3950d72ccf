"""What an earnings model of one target learns from, and what it gives back."""

from collections.abc import Callable
from dataclasses import field

import polars as pl

from corecast.learning.fits import CannotTrain
from corecast.learning.storage import storable

MIN_COMPANIES, MIN_OUTCOMES = 30, 150


@storable
class Learned:
    """What one target's model adds to the rows to forecast, and how much it leans on each feature."""

    columns: Callable[[pl.DataFrame], dict[str, pl.Series | pl.Expr]]
    importance: dict[str, float] = field(default_factory=dict)


def too_few(past: pl.DataFrame) -> str | None:
    """Why these rows cannot train a model, if they cannot."""
    companies = past["cik"].n_unique()
    if companies >= MIN_COMPANIES and past.height >= MIN_OUTCOMES:
        return None
    return (
        f"too few companies to train on: {companies}, with {past.height} outcomes known by the year's start "
        f"({MIN_COMPANIES} and {MIN_OUTCOMES} are needed)"
    )


def training_rows(past: pl.DataFrame, outcome: pl.Expr) -> pl.DataFrame:
    """The rows whose `outcome` is known, with it in a column of that name."""
    past = past.with_columns(outcome=outcome.cast(pl.Float64)).filter(pl.col("outcome").is_finite())
    if reason := too_few(past):
        raise CannotTrain(reason)
    return past


def last_years(past: pl.DataFrame, count: int) -> pl.DataFrame:
    """The rows of the latest so many fiscal years."""
    return past.filter(pl.col("fiscal_year") > pl.col("fiscal_year").max() - count)
