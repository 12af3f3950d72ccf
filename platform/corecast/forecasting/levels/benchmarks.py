"""The baselines and the papers' cross-sectional regressions of next year's net income."""

import polars as pl

from corecast.forecasting.inputs.columns import FEATURE
from corecast.forecasting.training import Learned, last_years, training_rows
from corecast.learning.learners import least_squares, winsoriser

income, core, assets, shares = map(pl.col, ("net_income", "core_earnings", "total_assets", "diluted_shares"))


def _dollars(feature: str) -> pl.Expr:
    return pl.col(FEATURE + feature) * assets


def _or_zero(feature: str) -> pl.Expr:
    return _dollars(feature).fill_null(0)


# The regressions take core earnings for the papers' earnings before special items.
loss = (core < 0).cast(pl.Float64)
dividends = _or_zero("dividends_paid_to_assets")
working_accruals = (
    _dollars("current_assets_change")
    - _dollars("cash_change")
    - _dollars("current_liabilities_change")
    + _dollars("short_term_debt_change")
    - _dollars("depreciation_to_assets")
)
total_accruals = (
    _dollars("total_assets_change") - _or_zero("cash_change") - _dollars("total_liabilities_change")
)
HVZ = [
    assets,
    dividends,
    (dividends > 0).cast(pl.Float64),
    core,
    loss,
    pl.coalesce(working_accruals, _dollars("accruals")),
]
PERSISTENCE = [loss, core / shares, loss * core / shares]
RESIDUAL_INCOME = [*PERSISTENCE, _dollars("equity_to_assets") / shares, total_accruals / shares]


def unchanged(measure: pl.Expr, past: pl.DataFrame) -> Learned:
    """Forecast that next year's net income is this year's measure of earnings."""
    return Learned(lambda rows: {"forecast": measure})


def regression(regressors: list[pl.Expr], unit: pl.Expr, past: pl.DataFrame) -> Learned:
    """Pooled least squares on the last ten years, winsorised, in dollars or per share."""
    named = [regressor.alias(str(n)) for n, regressor in enumerate(regressors)]
    past = training_rows(last_years(past, 10), pl.col("next_net_income") / unit)
    inputs, outcomes = past.select(named).to_numpy(), past["outcome"].to_numpy()
    prepare = winsoriser(inputs)
    line = least_squares(prepare(inputs), winsoriser(outcomes)(outcomes))
    # The rows to forecast are not clipped: the largest companies would all get the same forecast.
    medians = [regressor.fill_null(past.select(regressor.median()).item() or 0) for regressor in named]
    return Learned(lambda rows: {"forecast": pl.Series(line(rows.select(medians).to_numpy())) * unit})
