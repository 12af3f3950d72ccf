"""Next year's net income and EPS: a boosted model, and two baselines that need no training."""

import polars as pl

from corecast.forecasting.models import Model, boost, training_rows
from corecast.forecasting.sample import Split

income, core, assets = pl.col("net_income"), pl.col("core_earnings"), pl.col("total_assets")


def _forecast(present: pl.DataFrame, forecast: pl.Expr) -> pl.DataFrame:
    """EPS moves from reported EPS by the forecast change per share, so it keeps the filer's own basis."""
    change = forecast - income
    eps = pl.col("eps_diluted") + pl.when(change == 0).then(0).otherwise(change / pl.col("diluted_shares"))
    reason = pl.when(eps.is_null()).then(
        pl.lit("no EPS forecast: reported EPS or the share count is unknown")
    )
    return present.with_columns(net_income=forecast.round(), eps=eps.round(6), reason=reason).drop_nulls(
        "net_income"
    )


def _boosted(split: Split) -> pl.DataFrame:
    """The median change from core earnings, over assets."""
    past = training_rows(split, (pl.col("next_net_income") - core) / assets)
    present = split.present.with_columns(change=boost(past, split.present, "l1"))
    return _forecast(present, core + pl.col("change") * assets)


def _random_walk(split: Split) -> pl.DataFrame:
    return _forecast(split.present, income)


def _core_earnings(split: Split) -> pl.DataFrame:
    return _forecast(split.present, core)


MODELS: dict[str, Model] = {
    "corecast": _boosted,
    "random_walk": _random_walk,
    "core_earnings": _core_earnings,
}
