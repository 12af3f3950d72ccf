"""The models of next year's net income and EPS."""

from collections.abc import Callable
from functools import partial

import polars as pl

from corecast.forecasting import ensemble
from corecast.forecasting.ensemble import QUANTILES, Learned
from corecast.forecasting.inputs import FEATURE, STANDARD, columns
from corecast.forecasting.learners import least_squares, winsoriser
from corecast.forecasting.models import Fitted, Model, last_years, training_rows
from corecast.forecasting.plugin import Plugin, choose, regress
from corecast.forecasting.settings import ForecastSettings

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
    - _or_zero("cash_change")
    - _dollars("current_liabilities_change")
    + _or_zero("short_term_debt_change")
    - _or_zero("depreciation_to_assets")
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


def models(settings: ForecastSettings, plugin: Plugin) -> dict[str, Model]:
    features = columns([*STANDARD, *plugin.features])
    found = {
        "corecast": Model(_with_eps(ensemble.level), features),
        "random_walk": Model(_with_eps(lambda past: Learned(lambda rows: {"forecast": income})), latest=0),
        "core_earnings": Model(_with_eps(lambda past: Learned(lambda rows: {"forecast": core})), latest=0),
        "hvz": _regression(HVZ, pl.lit(1.0)),
        "earnings_persistence": _regression(PERSISTENCE, shares),
        "residual_income": _regression(RESIDUAL_INCOME, shares),
    }
    added = {
        name: Model(_with_eps(partial(regress, estimator)), features, version=plugin.version_of(estimator))
        for name, estimator in plugin.regressors.items()
    }
    return choose(found, added, settings.chosen_models)


def _regression(regressors: list[pl.Expr], unit: pl.Expr) -> Model:
    """Pooled least squares on the last ten years, winsorised, in dollars or per share."""
    named = [regressor.alias(str(n)) for n, regressor in enumerate(regressors)]

    def fit(past: pl.DataFrame) -> Learned:
        past = training_rows(last_years(past, 10), pl.col("next_net_income") / unit)
        inputs, outcomes = past.select(named).to_numpy(), past["outcome"].to_numpy()
        prepare = winsoriser(inputs)
        line = least_squares(prepare(inputs), winsoriser(outcomes)(outcomes))
        # The rows to forecast are not clipped: the largest companies would all get the same forecast.
        medians = [regressor.fill_null(past.select(regressor.median()).item() or 0) for regressor in named]
        return Learned(lambda rows: {"forecast": pl.Series(line(rows.select(medians).to_numpy())) * unit})

    reads = {
        name for regressor in regressors for name in regressor.meta.root_names() if name.startswith(FEATURE)
    }
    return Model(_with_eps(fit), sorted(reads))


def _with_eps(regressor: Callable[[pl.DataFrame], Learned]) -> Callable[[pl.DataFrame], Fitted]:
    """EPS moves from reported EPS by the forecast change per share, so it keeps the filer's own basis."""

    def eps(forecast: str) -> pl.Expr:
        change = pl.col(forecast) - income
        return (pl.col("eps_diluted") + pl.when(change == 0).then(0).otherwise(change / shares)).round(6)

    def fit(past: pl.DataFrame) -> Fitted:
        learned = regressor(past)

        def predict(rows: pl.DataFrame) -> pl.DataFrame:
            unknown = dict.fromkeys(QUANTILES, pl.lit(None, pl.Float64))
            rows = rows.with_columns(**{**unknown, **learned.columns(rows)})
            ends = {"forecast": ""} | {name: f"_{name}" for name in QUANTILES}
            return rows.with_columns(
                *(pl.col(name).round().alias(f"net_income{end}") for name, end in ends.items()),
                *(eps(name).alias(f"eps{end}") for name, end in ends.items()),
                omitted=pl.col("forecast").is_null(),
                reason=pl.when(pl.col("forecast").is_null())
                .then(pl.lit("no forecast: an input of the model is unknown"))
                .when(eps("forecast").is_null())
                .then(pl.lit("no per-share forecast: reported EPS or the share count is unknown")),
            )

        return Fitted(predict, {"net_income": learned.importance})

    return fit
