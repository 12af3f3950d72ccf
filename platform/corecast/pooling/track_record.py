"""Pool the earnings models by their out-of-sample record, and take the intervals from the pool's own errors.

The intervals are predictive. They come from what the pool missed by, so they hold the error that all
models share, and copies of one model cannot narrow them.
"""

from collections.abc import Callable
from functools import partial

import numpy as np
import polars as pl

from corecast.forecasting.models import Fitted, Model
from corecast.forecasting.outcomes import LEVELS, SCALES
from corecast.forecasting.sample import too_few
from corecast.xbrl.fundamentals import YEAR

BOUNDS = {"lo95": 0.025, "lo80": 0.1, "hi80": 0.9, "hi95": 0.975}
MODELS = ["corecast", "core_earnings", "random_walk"]
VOLATILITY = "earnings_volatility"

# A method takes the record and the models' columns in it, and gives an estimate and its spread.
Method = Callable[[pl.DataFrame, list[str]], tuple[pl.Expr, pl.Expr]]

outcome, scale = pl.col("outcome"), pl.col("scale")


def candidates(years: pl.DataFrame, forecasts: pl.DataFrame, features: pl.DataFrame) -> pl.DataFrame:
    """`company_years` that have forecasts, with a column such as `eps:random_walk` for each."""
    columns = [f"{target}:{model}" for target in LEVELS for model in MODELS]
    wide = (
        forecasts.filter(pl.col("model").is_in(MODELS))
        .unpivot(LEVELS, index=[*YEAR, "model"])
        .with_columns(column=pl.format("{}:{}", "variable", "model"))
        .pivot("column", on_columns=columns, index=YEAR, values="value")
    )
    volatility = features.filter(feature=VOLATILITY).select(*YEAR, pl.col("value").alias(VOLATILITY))
    return years.join(wide, on=YEAR).join(volatility, on=YEAR, how="left")


def _fit(method: Method, past: pl.DataFrame) -> Fitted:
    pools = {target: _pool(method, past, target) for target in LEVELS}

    def predict(rows: pl.DataFrame) -> pl.DataFrame:
        pooled = (
            rows.with_columns(target=pl.lit(t), scale=SCALES[t]).with_columns(**pools[t]) for t in LEVELS
        )
        return pl.concat(pooled).drop_nulls("estimate")

    return Fitted(predict)


def _pool(method: Method, past: pl.DataFrame, target: str) -> dict[str, pl.Expr]:
    offered = [f"{target}:{model}" for model in MODELS]
    past = past.with_columns(outcome=f"next_{target}", scale=SCALES[target]).drop_nulls(["outcome", "scale"])
    proven = [name for name in offered if not too_few(past.drop_nulls(name))]
    past, plain = past.drop_nulls(proven), pl.mean_horizontal(offered)
    if shortage := too_few(past):
        unknown = dict.fromkeys(BOUNDS, pl.lit(None, pl.Float64))
        return unknown | {"estimate": plain, "reason": pl.lit(f"a plain mean with no interval; {shortage}")}
    estimate, spread = method(past, proven)
    misses = past.select(miss=(outcome - estimate) / spread)["miss"]
    reason = f"a plain mean of {target} with no interval: a model's forecast or the share count is unknown"
    return {name: estimate + misses.quantile(level, "linear") * spread for name, level in BOUNDS.items()} | {
        "estimate": pl.coalesce(estimate, plain),
        "reason": pl.when((estimate + spread).is_null()).then(pl.lit(reason)),
    }


def _mean(past: pl.DataFrame, models: list[str]) -> tuple[pl.Expr, pl.Expr]:
    return pl.mean_horizontal(models, ignore_nulls=False), scale


def _weighted(past: pl.DataFrame, models: list[str]) -> tuple[pl.Expr, pl.Expr]:
    """The mix with the least absolute error so far, and a spread that follows the company's own risk."""
    errors = past.select(((pl.col(models) - outcome) / scale).clip(-1, 1)).to_numpy()
    estimate = _combine([pl.col(name) for name in models], _best_weights(errors))

    def log_size(amount: pl.Expr) -> pl.Expr:
        return (amount.abs() + 0.002).log()  # the floor: a fifth of a percent of assets

    assets, income = pl.col("total_assets"), pl.col("net_income")
    risks = [
        pl.lit(1.0),
        log_size(pl.coalesce(VOLATILITY, income / assets)),
        log_size((pl.max_horizontal(models) - pl.min_horizontal(models)) / scale),
        log_size(income / assets),
        assets.log(),
        (income < 0).cast(pl.Float64),
    ]
    design = past.select(
        *(risk.alias(str(n)) for n, risk in enumerate(risks)), log_size((outcome - estimate) / scale)
    )
    columns = design.to_numpy()
    slopes = np.linalg.lstsq(columns[:, :-1], columns[:, -1])[0]
    return estimate, _combine(risks, slopes).exp() * scale


def _combine(parts: list[pl.Expr], weights: np.ndarray) -> pl.Expr:
    return pl.sum_horizontal(
        (part * float(w) for part, w in zip(parts, weights, strict=True)), ignore_nulls=False
    )


def _best_weights(errors: np.ndarray) -> np.ndarray:
    from scipy.optimize import minimize  # slow to import, and only workers need it

    count = errors.shape[1]
    typical = np.abs(errors).mean() or 1.0
    weights = minimize(
        lambda w: np.hypot(errors @ w / typical, 0.01).mean(),  # the absolute error, rounded off at zero
        np.full(count, 1 / count),
        method="SLSQP",
        bounds=[(0, 1)] * count,
        constraints={"type": "eq", "fun": lambda w: w.sum() - 1},
    ).x
    return np.asarray(weights / weights.sum())


METHODS = {"corecast": Model(partial(_fit, _weighted)), "mean": Model(partial(_fit, _mean))}
