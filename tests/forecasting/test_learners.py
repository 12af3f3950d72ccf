import numpy as np
import polars as pl
import pytest
import statsmodels.api as sm
from hypothesis import given
from hypothesis import strategies as st
from scipy.sparse import csr_matrix
from scipy.stats import percentileofscore
from sklearn.ensemble import RandomForestClassifier
from sklearn.kernel_ridge import KernelRidge

from corecast.forecasting.direction import logits, tree_ensembles
from corecast.learning.learners import kernel_ridge, least_squares, logit, ranker

RANDOM = np.random.default_rng(0)
INPUTS = RANDOM.normal(size=(400, 6)) * [1, 100, 0.01, 1, 1, 1]
UPS = (INPUTS[:, 0] - INPUTS[:, 1] / 100 + RANDOM.logistic(size=400) > 0) * 1.0


def test_logit_is_statsmodels():
    ours, theirs = logit(INPUTS, UPS), sm.Logit(UPS, sm.add_constant(INPUTS)).fit(disp=False)
    assert ours.z == pytest.approx(theirs.tvalues[1:], abs=1e-3)
    assert ours(INPUTS) == pytest.approx(theirs.predict(), abs=1e-5)


@pytest.mark.parametrize("inputs", [INPUTS[:, [0, 0]], np.zeros((400, 1)), UPS[:, None], INPUTS[:, :0]])
def test_logit_survives_repeated_constant_separating_and_no_columns(inputs):
    assert logit(inputs, UPS)(inputs).mean() == pytest.approx(UPS.mean(), abs=1e-3)


def test_least_squares_is_statsmodels():
    assert least_squares(INPUTS, UPS)(INPUTS) == pytest.approx(
        sm.OLS(UPS, sm.add_constant(INPUTS)).fit().predict()
    )


def test_kernel_ridge_is_scikit_learns_when_every_row_is_a_landmark():
    inputs = ranker(INPUTS)(INPUTS)
    theirs = KernelRidge(2, kernel="rbf", gamma=0.4 / inputs.var(axis=0).sum()).fit(inputs, UPS - UPS.mean())
    assert kernel_ridge(inputs, UPS)(inputs) == pytest.approx(theirs.predict(inputs) + UPS.mean(), abs=1e-3)


@pytest.mark.parametrize("ups", [UPS, np.ones(400)])
def test_the_forest_votes_as_scikit_learns_trees(ups):
    inputs = csr_matrix(np.where(INPUTS > 0, INPUTS, 0).astype(np.float32))
    large = {"min_samples_leaf": 20, "max_features": 3}  # in small nodes two splits tie, and rounding decides
    theirs = RandomForestClassifier(20, max_samples=0.5, random_state=0, **large).fit(inputs[:300], ups[:300])
    votes = theirs.classes_[np.array([tree.predict(inputs) for tree in theirs], int)]
    ours = tree_ensembles.forest(inputs[:300], ups[:300], 20, **large)[0](inputs, [7, 20])
    assert np.array_equal(ours, [votes[:7].mean(axis=0), votes.mean(axis=0)])


@given(
    st.lists(st.floats(allow_infinity=False), min_size=1), st.lists(st.floats(allow_nan=False), min_size=1)
)
def test_ranks_keep_order_and_bounds(seen, new):
    ranks = ranker(np.array(seen)[:, None])(np.sort(new)[:, None]).ravel()
    assert (np.diff(ranks) >= 0).all() and np.abs(ranks).max() <= 1


@given(st.lists(st.integers(0, 5), min_size=1, max_size=200))
def test_ranks_with_ties_are_scipys(seen):
    new = np.arange(-1, 7, 0.5)
    ranks = ranker(np.array(seen, float)[:, None])(new[:, None]).ravel()
    assert ranks == pytest.approx(percentileofscore(seen, new, "mean") / 50 - 1)


def test_stepwise_selection_keeps_the_ratios_that_matter():
    past = pl.DataFrame(INPUTS, [f"x_{n}" for n in range(6)]).with_columns(outcome=UPS, fiscal_year=2020)
    assert {"0", "1"} <= set(logits.ou_penman(past).importance) < set("012345")
