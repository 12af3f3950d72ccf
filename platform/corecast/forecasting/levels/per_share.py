"""Turn a model of net income into one of net income and EPS."""

from collections.abc import Callable

import polars as pl

from corecast.forecasting.targets import QUANTILES
from corecast.forecasting.training import Learned
from corecast.learning.fits import Fit, Train
from corecast.store.codes import Code
from corecast.store.problems import flag

income, shares = pl.col("net_income"), pl.col("diluted_shares")
NO_FORECAST = "no forecast: an input of the model is unknown"
NO_EPS = "no per-share forecast: reported EPS or the share count is unknown"


def with_eps(regressor: Callable[[pl.DataFrame], Learned]) -> Train:
    """EPS moves from reported EPS by the forecast change per share, so it keeps the filer's own basis."""

    def eps(forecast: str) -> pl.Expr:
        change = pl.col(forecast) - income
        return (pl.col("eps_diluted") + pl.when(change == 0).then(0).otherwise(change / shares)).round(6)

    def train(past: pl.DataFrame) -> Fit:
        learned = regressor(past)

        def predict(rows: pl.DataFrame) -> pl.DataFrame:
            unknown = dict.fromkeys(QUANTILES, pl.lit(None, pl.Float64)) | {
                "drivers": pl.lit(None, pl.String)
            }
            rows = rows.with_columns(**{**unknown, **learned.columns(rows)})
            ends = {"forecast": ""} | {name: f"_{name}" for name in QUANTILES}
            return rows.with_columns(
                *(pl.col(name).round().alias(f"net_income{end}") for name, end in ends.items()),
                *(eps(name).alias(f"eps{end}") for name, end in ends.items()),
                *flag(
                    (pl.col("forecast").is_null(), Code.UNKNOWN_INPUT, NO_FORECAST),
                    (eps("forecast").is_null(), Code.NO_PER_SHARE_FORECAST, NO_EPS),
                ),
                omitted=pl.col("forecast").is_null(),
            )

        return Fit(predict, {"net_income": learned.importance})

    return train
