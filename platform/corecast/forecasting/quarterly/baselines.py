"""The classic time-series models of quarterly figures, each fitted to one company's last seven years."""

import numpy as np
import polars as pl

from corecast.forecasting.quarterly.anchors import MODELLED
from corecast.forecasting.quarterly.history import BACK, STEPS, earlier, year_before

WALK = "seasonal_random_walk"
NAMES = (WALK, "foster", "brown_rozeff")
FEWEST_PAIRS = 8  # of successive changes on the year, which takes 13 quarters
GRID = np.arange(0, 0.95, 0.1)  # of Brown and Rozeff's two coefficients


def forecasts(rows: pl.DataFrame) -> dict[str, pl.Expr | pl.Series]:
    """`foster_revenue_2` and the like, for the `reports`: each model's sum of the next so many quarters."""
    found: dict[str, pl.Expr | pl.Series] = {}
    for target in MODELLED:
        series = rows.select(
            earlier(target, back).alias(str(back)) for back in range(BACK, -1, -1)
        ).to_numpy()
        changes = series[:, 4:] - series[:, :-4]
        is_long = np.isfinite(changes[:, 1:] + changes[:, :-1]).sum(axis=1) >= FEWEST_PAIRS
        for name, model in (("foster", foster), ("brown_rozeff", brown_rozeff)):
            sums = np.full((rows.height, len(STEPS)), np.nan)
            sums[is_long] = (series[is_long, -4:] + model(changes[is_long])).cumsum(axis=1)
            found |= {f"{name}_{target}_{n}": pl.Series(sums[:, n - 1], nan_to_null=True) for n in STEPS}
        found |= {f"{WALK}_{target}_{n}": year_before(target, n) for n in STEPS}
    return found


def foster(changes: np.ndarray) -> np.ndarray:
    """The next four changes on the year, by Foster (1977): each is a drift plus a share of the one before."""
    is_pair = np.isfinite(changes[:, 1:] + changes[:, :-1])
    before, after = (np.where(is_pair, part, np.nan) for part in (changes[:, :-1], changes[:, 1:]))
    mean_before, mean_after = (np.nanmean(part, axis=1) for part in (before, after))
    apart = before - mean_before[:, None]
    share = (np.nansum(apart * after, axis=1) / np.nansum(apart**2, axis=1).clip(1e-9)).clip(-1, 1)
    path = [changes[:, -1]]
    for _ in STEPS:
        path.append(mean_after + share * (path[-1] - mean_before))
    return np.column_stack(path[1:])


def brown_rozeff(changes: np.ndarray) -> np.ndarray:
    """The same by Brown and Rozeff (1979): a share of the change before, less one of the shock of a year ago.

    That is ARIMA (1,0,0)(0,1,1), by conditional least squares on a grid. A missing quarter has no shock.
    """
    share, reversal = (each.reshape(-1, 1) for each in np.meshgrid(GRID, GRID))
    shocks = [np.zeros((len(share), len(changes)))] * 4
    squares = shocks[0].copy()
    for before, now in zip(changes.T[:-1], changes.T[1:], strict=True):
        is_pair = np.isfinite(before + now)
        shock = (np.nan_to_num(now) - share * np.nan_to_num(before) + reversal * shocks[0]) * is_pair
        shocks = [*shocks[1:], shock]
        squares += shock**2
    best, path = squares.argmin(axis=0), [changes[:, -1]]
    for shock in shocks:
        path.append(share[best, 0] * path[-1] - reversal[best, 0] * shock[best, np.arange(len(best))])
    return np.column_stack(path[1:])
