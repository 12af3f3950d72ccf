"""Turn the sums of the next quarters into rows of `forecasts`, for each horizon and target."""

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
        found |= _year_so_far(name)
    return found


def _year_so_far(name: str) -> dict[str, pl.Expr]:
    return {
        f"{name}_reported": to_year_end(lambda left: total(name, range(4 - left))),
        f"{name}_last_year": to_year_end(lambda left: year(name, 4 - left)),
    }


def forecasts(rows: pl.DataFrame, target: str, sums: np.ndarray) -> pl.DataFrame:
    """A row for each report and horizon, with nulls where it has no forecast.

    `sums` is by report, step and quantile; a baseline has the median alone. For `eps`, it is of net income.
    """
    if target == "eps":
        ahead = rows.select(f"shares_ahead_{steps}" for steps in STEPS).to_numpy()
        claims = rows["claims"].to_numpy()[:, None] * np.array(STEPS)
        # Claims turn a year's profit into a loss per share only where the last year had such a loss.
        income = sums[:, -1, sums.shape[2] // 2]
        claims[(income > 0) & (income < claims[:, -1]) & ~(rows["eps_before_4"].to_numpy() < 0)] = np.nan
        sums = (sums - claims[:, :, None]) / ahead[:, :, None]
    elif target == "revenue":  # It can be negative, as a fund's is after losses, but only where it has been.
        has_been = (rows.select(f"revenue_before_{n}" for n in STEPS).to_numpy() < 0).any(axis=1)
        rising = np.where(np.isnan(sums), np.nan, np.fmax.accumulate(sums.clip(0), axis=1))
        sums = np.where(np.reshape(has_been, (-1, 1, 1)), sums, rising)
    return pl.concat(_at_horizon(rows, target, horizon, sums) for horizon in HORIZONS)


def _period(target: str, horizon: str) -> dict[str, pl.Expr]:
    """When the period ends, what of it is already reported, and its figure of a year before."""
    steps, end = HORIZONS[horizon], _month_end(pl.col("period_end"), HORIZONS[horizon])
    if horizon == THIS_YEAR:
        end = _month_end(pl.col("last_year_end"), pl.lit(4)).fill_null(end)
        reported, before = pl.col(f"{target}_reported"), pl.col(f"{target}_last_year")
    else:
        reported = pl.lit(0.0)
        before = pl.coalesce(pl.when(steps == n).then(f"{target}_before_{n}") for n in STEPS)
    digits = DIGITS[target]
    return {"target_period_end": end, "reported": reported.round(digits), "year_before": before.round(digits)}


def _at_horizon(rows: pl.DataFrame, target: str, horizon: str, sums: np.ndarray) -> pl.DataFrame:
    found = rows.select(
        *ROW,
        horizon=pl.lit(horizon),
        target=pl.lit(target),
        steps=HORIZONS[horizon].cast(pl.Int32),
        **_period(target, horizon),
    )
    ahead = sums[np.arange(rows.height), found["steps"].to_numpy() - 1]
    quantiles = (ahead.round(DIGITS[target]) + found["reported"].to_numpy()[:, None]).round(DIGITS[target])
    if quantiles.shape[1] == 1:
        columns = {"estimate": quantiles[:, 0]}
    else:
        chance = chance_above(quantiles, found["year_before"].to_numpy()).round(6)
        columns = dict(zip(QUANTILE_LEVELS, quantiles.T, strict=True)) | {"chance_up": chance}
    return found.drop("steps").hstack(pl.DataFrame(columns, nan_to_null=True))


def _month_end(day: pl.Expr, quarters: pl.Expr) -> pl.Expr:
    """The month end nearest to so many quarters later, as a 52/53-week period's last day is not yet known."""
    return (day - timedelta(days=15)).dt.offset_by(pl.format("{}q", quarters)).dt.month_end()
