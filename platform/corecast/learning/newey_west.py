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
    from statsmodels.regression.linear_model import OLS  # slow to import

    months = len(series)
    inputs = np.column_stack([np.ones(months), *([] if regressors is None else [regressors])])
    if months < MIN_MONTHS + inputs.shape[1] - 1:
        return Estimate(None, None)
    lags = min(int(4 * (months / 100) ** (2 / 9)) + overlap, months - 1)
    fit = OLS(series, inputs).fit(cov_type="HAC", cov_kwds={"maxlags": lags})
    value, variance = fit.params[0], fit.cov_params()[0, 0]
    return Estimate(float(value), float(value / np.sqrt(variance)) if variance > 0 else None)
