"""The baselines and the papers' cross-sectional regressions of next year's net income."""

import polars as pl

from corecast.forecasting.inputs.columns import FEATURE
from corecast.forecasting.training import Learned, last_years, training_rows
from corecast.learning.learners import Line, least_squares, winsoriser
from corecast.learning.storage import storable

core, assets, shares = map(pl.col, ("core_earnings", "total_assets", "diluted_shares"))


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
REGRESSIONS = {  # each one's regressors, and what its outcome is divided by
    "hvz": (HVZ, pl.lit(1.0)),
    "earnings_persistence": (PERSISTENCE, shares),
    "residual_income": (RESIDUAL_INCOME, shares),
}


@storable
class Unchanged:
    """Forecasts that next year's net income is this year's measure of earnings."""

    measure: str

    def __call__(self, rows: pl.DataFrame) -> dict[str, pl.Series | pl.Expr]:
        return {"forecast": pl.col(self.measure)}


@storable
class Regression:
    """Its rows to forecast are not clipped: the largest companies would all get the same forecast."""

    name: str
    medians: tuple[float, ...]  # stand in for what is unknown
    line: Line

    def __call__(self, rows: pl.DataFrame) -> dict[str, pl.Series | pl.Expr]:
        inputs = _inputs(self.name, rows)
        known = inputs.select(
            each.fill_null(median) for each, median in zip(inputs, self.medians, strict=True)
        )
        return {"forecast": pl.Series(self.line(known.to_numpy())) * REGRESSIONS[self.name][1]}


def unchanged(measure: str, past: pl.DataFrame) -> Learned:
    return Learned(Unchanged(measure))


def regression(name: str, past: pl.DataFrame) -> Learned:
    """Pooled least squares on the last ten years, winsorised, in dollars or per share."""
    past = training_rows(last_years(past, 10), pl.col("next_net_income") / REGRESSIONS[name][1])
    known = _inputs(name, past)
    inputs, outcomes = known.to_numpy(), past["outcome"].to_numpy()
    line = least_squares(winsoriser(inputs)(inputs), winsoriser(outcomes)(outcomes))
    return Learned(Regression(name, known.median().fill_null(0).row(0), line))


def _inputs(name: str, rows: pl.DataFrame) -> pl.DataFrame:
    return rows.select(regressor.alias(str(n)) for n, regressor in enumerate(REGRESSIONS[name][0]))
