from dataclasses import replace

import numpy as np
import pytest
from scipy.optimize import minimize
from sklearn.cross_decomposition import PLSRegression
from sklearn.decomposition import PCA
from sklearn.linear_model import ElasticNet, LinearRegression
from sklearn.pipeline import make_pipeline

from corecast.learning.storage import dumps, loads
from corecast.returns import linear
from corecast.returns.settings import ALL
from corecast.returns.simulation import simulations
from corecast.returns.suite import fit, stack
from corecast.returns.task import Grid, Sample, Task

SQUARES = Grid(huber_quantiles=(1,), components=5)


def task_of(truth, grid=SQUARES, noise=0.05, tails=50):
    random = np.random.default_rng(0)
    x = (random.uniform(-1, 1, (4000, 8)) * np.linspace(1, 0.6, 8)).astype(np.float32)
    y = 0.01 + truth(x) + noise * random.standard_t(tails, len(x))
    return Task(Sample(x[:2000], y[:2000]), Sample(x[2000:], y[2000:]), list("abcdefgh"), grid)


def straight(x):
    return 0.03 * x[:, 0] - 0.02 * x[:, 3]


def curved(x):
    return 0.1 * x[:, 0] ** 2


def assert_is_the_best_of(found, task, rivals):
    forecasts = np.column_stack([rival.fit(*task.train[:2]).predict(task.valid.x) for rival in rivals])
    losses = task.valid.loss(forecasts)
    assert found.loss == pytest.approx(losses.min(), rel=1e-4)
    assert found.predict(task.valid.x) == pytest.approx(forecasts[:, losses.argmin()], abs=3e-5)


def test_pls_pcr_and_the_elastic_net_match_scikit_learn():
    task = task_of(straight)
    assert_is_the_best_of(linear.pls(task), task, [PLSRegression(n, scale=False) for n in range(1, 6)])
    assert_is_the_best_of(
        linear.pcr(task), task, [make_pipeline(PCA(n), LinearRegression()) for n in range(1, 6)]
    )
    path = linear.penalty_path(task, np.ones(8, int))
    assert_is_the_best_of(linear.elastic_net(task), task, [ElasticNet(2 * each, tol=1e-5) for each in path])


def test_ols_minimises_hubers_loss():
    task = task_of(straight, Grid(huber_quantiles=(0.9,)), tails=1.5)
    inputs, (limit,) = np.insert(task.train.x, 0, 1, axis=1).astype(float), task.thresholds

    def loss(slopes):
        errors = abs(task.train.y - inputs @ slopes)
        return np.where(errors <= limit, errors**2, 2 * limit * errors - limit**2).sum()

    expected = inputs @ minimize(loss, np.zeros(9)).x
    assert linear.ols(task).predict(task.train.x) == pytest.approx(expected, abs=3e-4)
    assert abs(LinearRegression().fit(*task.train[:2]).predict(task.train.x) - expected).max() > 0.01


def test_ols3_sees_only_its_three():
    task = replace(task_of(straight), names=["mvel1", "bm", "mom12m", *"defgh"])
    expected = LinearRegression().fit(task.train.x[:, :3], task.train.y).predict(task.valid.x[:, :3])
    assert linear.ols3(task).predict(task.valid.x) == pytest.approx(expected, abs=1e-4)


def test_the_group_lasso_drops_whole_characteristics():
    task = task_of(curved, Grid(least_penalty=0.2))
    found, x = linear.splines(task), task.valid.x
    assert np.corrcoef(found.predict(x), curved(x))[0, 1] > 0.98
    assert (found.predict(x * np.eye(8, dtype=np.float32)[0]) == found.predict(x)).all()


@pytest.mark.parametrize("name", ["random_forest", "boosting", "rank_boosting", "nn2"])
def test_flexible_models_learn_a_curve_report_their_true_loss_and_repeat(name):
    task = task_of(curved, Grid(batch=128))
    found, x = fit(name, task), task.valid.x
    assert np.corrcoef(found.predict(x), curved(x))[0, 1] > 0.8
    assert found.loss == pytest.approx(task.valid.loss(found.predict(x)), rel=1e-4)
    assert (fit(name, task_of(curved, task.grid)).predict(x) == found.predict(x)).all()


@pytest.mark.parametrize(
    "name", ["ols", "ols3", "pls", "pcr", "elastic_net", "splines", "random_forest", "boosting"]
)
def test_returns_that_never_vary_are_forecast_as_they_are(name):
    task = task_of(lambda x: np.zeros(len(x)), noise=0)
    assert fit(name, task).predict(task.valid.x) == pytest.approx(0.01, abs=1e-6)


@pytest.mark.parametrize("name", [name for name in ALL if name == "nn2" or not name.startswith("nn")])
def test_a_fit_saved_as_data_forecasts_the_same_to_the_last_bit(name):
    task = replace(task_of(straight, Grid(batch=128, epochs=2)), names=["mvel1", *"bcdef"])
    found, x = fit(name, task), task.valid.x
    assert found.predict(x).std() and (loads(dumps(found)).predict(x) == found.predict(x)).all()


def test_the_ensemble_trusts_a_signal_and_ignores_noise():
    random = np.random.default_rng(0)
    signal, noise, shock = random.normal(size=(3, 48, 300))

    def weights(returns):
        valid = Sample(np.empty(0), returns.ravel(), np.arange(48).repeat(300))
        return stack(np.column_stack([signal.ravel(), noise.ravel()]) / 5, valid, 1)

    assert weights(signal / 5 + shock) == pytest.approx([1, 0], abs=0.06)
    assert weights(shock) == pytest.approx([0, 0], abs=0.02)
    # A few huge gains, of the stocks that the noise likes most, make it the better model by least squares.
    useful, lucky = weights(signal / 5 + shock + 300 * (noise > 3))
    # The ranks' slope on the signal is about 0.76, and a quarter of that is the floor.
    assert useful > 0.17 and lucky < 0.01


def test_each_simulated_world_favours_its_kind_of_model():
    found = simulations(3, ["ols", "elastic_net", "boosting"])
    flat, bent = (dict(found.filter(world=w).select("model", "r2").rows()) for w in ("linear", "nonlinear"))
    assert flat["oracle"] > flat["elastic_net"] > flat["ols"] + 0.01
    assert bent["oracle"] > bent["boosting"] > bent["elastic_net"] + 0.015
    for world in (flat, bent):
        assert world["corecast"] > max(world["elastic_net"], world["boosting"]) - 0.01
