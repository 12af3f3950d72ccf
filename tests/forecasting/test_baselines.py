"""The time-series baselines, against statsmodels, and the nine quantiles as a distribution."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import norm
from statsmodels.tsa.ar_model import AutoReg
from statsmodels.tsa.arima.model import ARIMA
from statsmodels.tsa.arima_process import arma_generate_sample

from corecast.forecasting.quarterly.baselines import brown_rozeff, foster
from corecast.learning.quantiles import NORMAL_SCORES, chance_above


def changes(count, seed):
    return arma_generate_sample(
        [1, -0.6], [1, 0, 0, 0, -0.5], count, distrvs=np.random.default_rng(seed).standard_normal
    )


@pytest.mark.parametrize("seed", range(3))
def test_fosters_model_is_an_autoregression_with_a_drift(seed):
    series = changes(24, seed) + 2
    assert foster(series[None])[0] == pytest.approx(AutoReg(series, 1).fit().forecast(4))


def test_brown_and_rozeffs_model_is_the_seasonal_arima():
    series = changes(2000, 0)
    fit = ARIMA(series, order=(1, 0, 0), seasonal_order=(0, 0, 1, 4), trend="n").filter([0.6, -0.5, 1])
    assert brown_rozeff(series[None])[0] == pytest.approx(fit.forecast(4))


@given(st.floats(-1e6, 1e6), st.floats(0.01, 1e6), st.floats(-2.5, 2.5))
def test_a_normal_distributions_quantiles_give_its_chances(mean, deviation, score):
    chance = chance_above((mean + deviation * NORMAL_SCORES)[None], np.array([mean + deviation * score]))
    assert chance[0] == pytest.approx(norm.sf(score), abs=1e-6)


@given(st.lists(st.integers(-50, 50), min_size=9, max_size=9), st.integers(-500, 500), st.integers(0, 100))
def test_a_higher_bar_is_never_likelier(quantiles, bar, more):
    low, high = chance_above(np.sort([quantiles] * 2).astype(float), np.array([bar, bar + more], float))
    assert 1 > low >= high > 0
