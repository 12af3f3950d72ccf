"""Regressions on monthly series, with errors that allow for autocorrelation."""

from typing import NamedTuple

import numpy as np

MIN_MONTHS = 12


class Estimate(NamedTuple):
    value: float | None
    t: float | None


def intercept(series: np.ndarray, regressors: np.ndarray | None = None, overlap: int = 0) -> Estimate:
    """The mean, or the OLS intercept, with its Newey-West t. Unknown from too few months.

    The lags follow Newey and West's rule of thumb, plus the months by which outcomes `overlap`.
    """
    months = len(series)
    inputs = np.column_stack([np.ones(months), *([] if regressors is None else [regressors])])
    if months < MIN_MONTHS + inputs.shape[1] - 1:
        return Estimate(None, None)
    lags = min(int(4 * (months / 100) ** (2 / 9)) + overlap, months - 1)
    solution = np.linalg.pinv(inputs)
    value, influence = solution[0] @ series, solution[0] * (series - inputs @ (solution @ series))
    bartlett = 1 - np.abs(np.arange(-lags, lags + 1)) / (lags + 1)
    variance = bartlett @ np.correlate(np.pad(influence, lags), influence)
    return Estimate(float(value), float(value / np.sqrt(variance)) if variance > 0 else None)
