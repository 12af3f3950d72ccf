"""Turn a model of net income into one of net income and EPS."""

from collections.abc import Callable

import polars as pl

from corecast.forecasting.targets import QUANTILES
from corecast.forecasting.training import Learned
from corecast.learning.fits import Fit, Train
from corecast.learning.storage import storable
from corecast.store.codes import Code
from corecast.store.problems import flag

income, shares = pl.col("net_income"), pl.col("diluted_shares")
NO_FORECAST = "no forecast: an input of the model is unknown"
NO_EPS = "no per-share forecast: reported EPS or the share count is unknown"


def with_eps(regressor: Callable[[pl.DataFrame], Learned]) -> Train:
    def train(past: pl.DataFrame) -> Fit:
        learned = regressor(past)
        return Fit(_Levels(learned), {"net_income": learned.importance})

    return train


@storable
class _Levels:
    learned: Learned

    def __call__(self, rows: pl.DataFrame) -> pl.DataFrame:
        unknown = dict.fromkeys(QUANTILES, pl.lit(None, pl.Float64)) | {"drivers": pl.lit(None, pl.String)}
        ends = {"forecast": ""} | {name: f"_{name}" for name in QUANTILES}
        return rows.with_columns(**{**unknown, **self.learned.columns(rows)}).with_columns(
            *(pl.col(name).round().alias(f"net_income{end}") for name, end in ends.items()),
            *(_eps(name).alias(f"eps{end}") for name, end in ends.items()),
            *flag(
                (pl.col("forecast").is_null(), Code.UNKNOWN_INPUT, NO_FORECAST),
                (_eps("forecast").is_null(), Code.NO_PER_SHARE_FORECAST, NO_EPS),
            ),
            omitted=pl.col("forecast").is_null(),
        )


def _eps(forecast: str) -> pl.Expr:
    """EPS moves from reported EPS by the forecast change per share, so it keeps the filer's own basis."""
    change = pl.col(forecast) - income
    return (pl.col("eps_diluted") + pl.when(change == 0).then(0).otherwise(change / shares)).round(6)
