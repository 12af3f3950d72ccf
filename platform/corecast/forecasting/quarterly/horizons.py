"""Turn the sums of the next quarters into rows of `forecasts`, for each horizon and target."""

from collections.abc import Callable
from datetime import timedelta

import numpy as np
import polars as pl

from corecast.forecasting.quarterly.anchors import MODELLED
from corecast.forecasting.quarterly.history import (
    STEPS,
    earlier,
    quarters_left,
    to_year_end,
    total,
    year,
    year_before,
)
from corecast.learning.quantiles import QUANTILE_LEVELS, chance_above

THIS_YEAR = "this_year"
HORIZONS = {"next_quarter": pl.lit(1), THIS_YEAR: quarters_left, "next_12_months": pl.lit(4)}  # their steps
DIGITS = {"revenue": 0, "net_income": 0, "eps": 6}
ROW = ["cik", "accession", "fiscal_year", "fiscal_quarter", "period_end", "known_at"]


def known_figures() -> dict[str, pl.Expr]:
    """What the `reports` already hold of the periods that are forecast, and of those a year before."""
    found = {"last_year_end": to_year_end(lambda left: earlier("period_end", 4 - left))}
    for name in MODELLED:
        found |= {f"{name}_before_{steps}": year_before(name, steps) for steps in STEPS}
        found[f"{name}_reported"] = to_year_end(lambda left: total(name, range(4 - left)))  # noqa: B023
        found[f"{name}_last_year"] = to_year_end(lambda left: year(name, 4 - left))  # noqa: B023
    return found


def forecasts(rows: pl.DataFrame, target: str, sums: np.ndarray) -> pl.DataFrame:
    """A row for each report and horizon, with nulls where it has no forecast.

    `sums` is by report, step and quantile; a baseline has the median alone. For `eps`, it is of net income.
    """
    if target == "eps":
        ahead = rows.select(f"shares_ahead_{steps}" for steps in STEPS).to_numpy()
        claims = rows["claims"].to_numpy()[:, None] * np.array(STEPS)
        sums = (sums - claims[:, :, None]) / ahead[:, :, None]
    return pl.concat(_at_horizon(rows, target, horizon, sums) for horizon in HORIZONS)


def _at_horizon(rows: pl.DataFrame, target: str, horizon: str, sums: np.ndarray) -> pl.DataFrame:
    steps, is_year = HORIZONS[horizon], horizon == THIS_YEAR
    found = rows.select(
        *ROW,
        horizon=pl.lit(horizon),
        target=pl.lit(target),
        steps=steps.cast(pl.Int32),
        target_period_end=_month_end(pl.col("last_year_end"), pl.lit(4)).fill_null(
            _month_end(pl.col("period_end"), steps)
        )
        if is_year
        else _month_end(pl.col("period_end"), steps),
        reported=pl.col(f"{target}_reported").round(DIGITS[target]) if is_year else pl.lit(0.0),
        year_before=(
            pl.col(f"{target}_last_year")
            if is_year
            else _of_step(steps, lambda n: pl.col(f"{target}_before_{n}"))
        ).round(DIGITS[target]),
    )
    ahead = sums[np.arange(rows.height), found["steps"].to_numpy() - 1]
    # Revenue can be negative, as a fund's is after losses, but only where it has been.
    if target == "revenue":
        has_been = (
            rows.select(pl.min_horizontal(f"revenue_before_{n}" for n in STEPS) < 0)
            .to_series()
            .fill_null(False)
        )
        ahead = np.where(has_been.to_numpy()[:, None], ahead, ahead.clip(0))
    quantiles = (ahead.round(DIGITS[target]) + found["reported"].to_numpy()[:, None]).round(DIGITS[target])
    if quantiles.shape[1] == 1:
        columns = {"estimate": quantiles[:, 0]}
    else:
        chance = chance_above(quantiles, found["year_before"].to_numpy()).round(6)
        columns = dict(zip(QUANTILE_LEVELS, quantiles.T, strict=True)) | {"chance_up": chance}
    return found.drop("steps").hstack(pl.DataFrame(columns, nan_to_null=True))


def _of_step(steps: pl.Expr, figure: Callable[[int], pl.Expr]) -> pl.Expr:
    return pl.coalesce(pl.when(steps == n).then(figure(n)) for n in STEPS)


def _month_end(day: pl.Expr, quarters: pl.Expr) -> pl.Expr:
    """The month end nearest to so many quarters later, as a 52/53-week period's last day is not yet known."""
    return (day - timedelta(days=15)).dt.offset_by(pl.format("{}q", quarters)).dt.month_end()
