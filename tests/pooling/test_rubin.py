import numpy as np
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import integrate, stats

import corecast
from corecast.pooling.model import intervals
from corecast.pooling.model.rubin import Priors, solve

ANALYSTS = pl.DataFrame(
    {
        "forecaster": list("ABCDEFGH"),
        "forecast": [0.08, 0.05, 0.02, -0.05, 0.02, 0.03, -0.01, 0.09],
        "se": [0.05, 0.02, 0.10, 0.03, 0.02, 0.10, 0.12, 0.02],
    }
)
PRIORS = {"prior_mean": (0.08, 0.2), "prior_spread": 0.05}
SCHOOLS = {"forecast": [28, 8, -3, 7, -1, 1, 18, 12], "se": [15, 10, 16, 11, 9, 11, 10, 18]}  # Rubin, 1981
groups = st.lists(st.tuples(st.floats(-10, 10), st.floats(0.01, 10)), min_size=2, max_size=12).map(
    lambda pairs: pl.DataFrame(pairs, ["forecast", "se"], orient="row")
)


def predictive_width(rows):
    found = corecast.pool(rows).summary()
    return (found["predictive_hi95"] - found["predictive_lo95"]).item()


def test_the_eight_analysts():
    pooled = corecast.pool(ANALYSTS, **PRIORS)
    found = [pooled.mean, pooled.lo95, pooled.hi95, pooled.spread]
    assert found == pytest.approx([0.03569, -0.01205, 0.08161, 0.04513], abs=6e-6)
    assert pooled.summary().select("spread_lo95", "spread_hi95").row(0) == pytest.approx(
        (0.01199, 0.09712), abs=1e-5
    )
    published = [0.59, 0.24, 0.83, 0.39, 0.24, 0.83, 0.87, 0.24]  # from baggr's draws
    assert pooled.forecasters["pooling"].to_list() == pytest.approx(published, abs=0.02)
    assert pooled.compare()["elpd"].to_list() == pytest.approx([9.278, 6.388], abs=1e-3)


def test_full_pooling_is_inverse_variance_and_none_leaves_each_alone():
    full, none = (corecast.pool(ANALYSTS, pooling=kind) for kind in ("full", "none"))
    assert full.mean == pytest.approx(np.average(ANALYSTS["forecast"], weights=ANALYSTS["se"] ** -2.0))
    assert none.mean is None and set(none.forecasters["pooling"]) == {0}
    assert none.forecasters["shrunken"].to_list() == pytest.approx(ANALYSTS["forecast"].to_list())


def test_eight_schools_match_posteriordb():
    pooled = corecast.pool(SCHOOLS, prior_mean=(0, 5), prior_spread=5)
    assert [pooled.mean, pooled.spread] == pytest.approx([4.41, 3.60], abs=0.07)  # two of its standard errors
    assert pooled.forecasters["shrunken"][:3].to_list() == pytest.approx([6.15, 4.94, 3.91], abs=0.12)


@pytest.mark.slow
def test_pymc_agrees_within_its_own_error():
    exact, sampled = (
        corecast.pool(ANALYSTS, engine=e, **PRIORS).summary().row(0, named=True) for e in ("exact", "pymc")
    )
    assert sampled["r_hat"] < 1.02 and sampled["ess"] > 300 and sampled["divergences"] < 10
    error = exact["sd"] / sampled["ess"] ** 0.5
    for name, errors in {"mean": 3, "spread": 3, "lo95": 9, "hi95": 9}.items():
        assert 0 < abs(sampled[name] - exact[name]) < errors * error


@pytest.mark.parametrize(
    ("count", "spread", "prior"), [(3, 1, 1), (300, 2, 1), (6, 500, 0.05), (6, 0.001, 50)]
)
def test_the_grid_finds_the_mass_wherever_it_is(count, spread, prior):
    random = np.random.default_rng(0)
    se = random.uniform(0.1, 1, count)
    forecasts = random.normal(0, np.hypot(se, spread))
    spreads = np.geomspace(1e-5, 1e5, 601 if count > 100 else 3001)
    spreads = spreads[(spreads > 1) & (spreads < 4)] if count > 100 else spreads
    logs = [stats.multivariate_normal.logpdf(forecasts, None, np.diag(se**2 + s**2) + 1e4) for s in spreads]
    density = np.exp(logs - np.max(logs)) * stats.halfcauchy.pdf(spreads, scale=prior)
    expected = integrate.trapezoid(density * spreads**2, np.log(spreads)) / integrate.trapezoid(
        density * spreads, np.log(spreads)
    )
    assert solve(forecasts[None], se[None], Priors((0, 100), prior)).spread == pytest.approx(
        expected, rel=5e-3
    )


@given(groups, st.floats(1e-3, 1e9), st.floats(-100, 100))
def test_default_priors_follow_the_units(rows, factor, shift):
    moved = rows.select(forecast=(pl.col("forecast") + shift) * factor, se=pl.col("se") * factor)
    before, after = corecast.pool(rows), corecast.pool(moved)
    assert after.hi95 / factor - shift == pytest.approx(before.hi95, abs=1e-4)


@given(groups)
def test_copies_do_not_narrow_the_predictive_interval(rows):
    copied = pl.concat([rows, *[rows.head(1)] * 9])
    assert predictive_width(copied) == pytest.approx(predictive_width(rows))


def test_near_copies_narrow_only_the_consensus():
    alone, herd = ({"forecast": 0.05 + np.arange(n) * 1e-4, "se": [0.02] * n} for n in (1, 10))
    assert predictive_width(herd) >= predictive_width(alone) * 0.9999
    assert corecast.pool(herd).hi95 < 0.07 < corecast.pool(alone).hi95


def test_a_group_does_not_depend_on_the_others():
    many = pl.concat(ANALYSTS.head(n).with_columns(group=n) for n in (3, 8, 1, 5))
    assert corecast.pool(many).summary().drop("group").row(1) == corecast.pool(ANALYSTS).summary().row(0)


def test_prior_draws_have_the_priors_shape():
    draws = corecast.pool(ANALYSTS, prior_mean=(1, 0.2), prior_spread=1e-6).prior_predictive(4000)
    first = draws.filter(forecaster="G")["forecast"]
    assert [first.mean(), first.std()] == pytest.approx([1, np.hypot(0.2, 0.12)], abs=0.012)


@pytest.mark.parametrize("outcome", [0, 1.5, -4])
def test_crps_of_a_normal_is_the_textbook_one(outcome):
    row = {name: stats.norm.ppf(level) for name, level in intervals.QUANTILE_LEVELS.items()} | {
        "outcome": outcome
    }
    exact = outcome * (2 * stats.norm.cdf(outcome) - 1) + 2 * stats.norm.pdf(outcome) - np.pi**-0.5
    assert intervals.with_crps(pl.DataFrame([row]))["crps"].item() == pytest.approx(exact, rel=1e-3)
