from datetime import date

import numpy as np
import polars as pl
import pytest
import statsmodels.api as sm
from polars.testing import assert_frame_equal
from scipy.stats import spearmanr

from corecast.base.errors import CorecastError
from corecast.demo.market import month_end
from corecast.market.tables import MARKET_SERIES
from corecast.returns.inputs import periods
from corecast.returns.outcomes import outcomes
from corecast.returns.study import study

STOCKS, MONTHS = 60, [month_end(2010, n) for n in range(1, 103)]
MODELS = "pls,elastic_net"
NO_SERIES = pl.DataFrame(schema=MARKET_SERIES.schema)


@pytest.fixture(scope="module")
def panel():
    """Next month's return rises with `value`, and more so when the T-bill rate is high."""
    random = np.random.default_rng(0)
    value, noise, shock = random.normal(size=(3, len(MONTHS), STOCKS))
    rate = random.normal(size=len(MONTHS))
    ret = 0.005 + np.roll(value * (0.02 + 0.01 * rate[:, None]), 1, axis=0) + 0.05 * shock
    keys = pl.DataFrame({"month": MONTHS}).join(
        pl.DataFrame({"id": [f"S{n}" for n in range(STOCKS)]}), how="cross", maintain_order="left_right"
    )
    return (
        keys.with_columns(value=value.ravel(), noise=noise.ravel(), industry=pl.col("id").str.tail(1)),
        keys.with_columns(ret=ret.ravel(), market_value=np.exp(noise.ravel())),
        pl.DataFrame({"month": MONTHS, "series": "tbl", "value": rate}),
    )


@pytest.fixture(scope="module")
def result(panel):
    return study(*panel, stock="id", models=MODELS)


def monthly(result, panel, model):
    rows = result.tables["return_predictions"].filter(horizon=1, model=model)
    return rows.join(panel[1], on=["id", "month"]).sort("month", "id")


def test_the_planted_signal_is_found_and_explained(result):
    r2 = dict(result.summary().filter(horizon=1).select("model", "r2").rows())
    assert r2["corecast"] > r2["constant"] + 0.1
    assert result.tables["eval_return_importance"].filter(characteristic="value")["importance"].min() > 0.9
    top = result.tables["return_effects"].filter(
        model="corecast", characteristic="value", level=1, fiscal_year=2017
    )
    low, middle, high = top.filter(other="macro_tbl").sort("other_level")["effect"]
    assert 0 < low < middle < high and top.filter(pl.col("other").is_null())[
        "effect"
    ].item() == pytest.approx(middle)


def test_scores_match_a_hand_calculation(result, panel):
    rows = monthly(result, panel, "pls")
    actual, forecast = (rows[name].to_numpy().reshape(-1, STOCKS) for name in ("ret", "expected_return"))
    found = result.summary().filter(horizon=1, model="pls").row(0, named=True)
    assert found["r2"] == pytest.approx(1 - ((actual - forecast) ** 2).sum() / (actual**2).sum())
    assert found["rank_ic"] == pytest.approx(
        np.mean([spearmanr(*m)[0] for m in zip(actual, forecast, strict=True)])
    )

    ordered = np.take_along_axis(actual, forecast.argsort(axis=1), axis=1)
    hedge = result.tables["eval_return_portfolios"].filter(
        model="pls", portfolio="long_short", weighting="equal"
    )
    assert hedge["mean_return"].item() == pytest.approx(ordered[:, -6:].mean() - ordered[:, :6].mean())

    constant = monthly(result, panel, "constant")["expected_return"].to_numpy().reshape(-1, STOCKS)
    gains = ((actual - constant) ** 2 - (actual - forecast) ** 2).mean(axis=1)
    fit = sm.OLS(gains, np.ones(len(gains))).fit(cov_type="HAC", cov_kwds={"maxlags": 3})
    test = result.tables["eval_return_tests"].filter(horizon=1, model="pls", rival="constant")
    assert test.select("statistic", "bonferroni").row(0) == (pytest.approx(fit.tvalues[0]), True)


def test_shuffled_returns_leave_nothing_to_find(panel):
    shuffled = panel[1].with_columns(pl.col("ret").shuffle(seed=0))
    summary = study(panel[0], shuffled, stock="id", models=MODELS).summary().filter(horizon=1)
    r2 = dict(summary.select("model", "r2").rows())
    assert max(r2.values()) < r2["constant"] + 0.002 and r2["corecast"] > r2["constant"] - 0.002


def test_cutting_off_the_future_changes_no_forecast(result, panel):
    day = date(2016, 9, 30)
    early = study(*(rows.filter(pl.col("month") <= day) for rows in panel), stock="id", models=MODELS)
    ours, theirs = (
        each.tables["return_predictions"].filter(pl.col("known_at") <= day) for each in (early, result)
    )
    assert set(ours["horizon"]) == {1, 12}
    assert_frame_equal(ours, theirs, check_exact=True, check_row_order=False)


def test_outcomes_follow_a_leaver_and_stop_at_a_gap():
    paths = {1: [0.01] * 13, 2: [0.1, -0.5], 3: [0.1, None, 0.1]}
    prices = pl.concat(
        pl.DataFrame({"cik": c, "month": MONTHS[: len(r)], "ret": r}) for c, r in paths.items()
    )
    found = outcomes(prices, pl.DataFrame({"month": MONTHS[:1], "series": "rf", "value": 0.002}))
    yearly = dict(found.filter(horizon=12, month=MONTHS[0]).select("cik", "outcome").rows())
    assert yearly == pytest.approx({1: 1.01**12 - 1.002**12, 2: 0.55 - 1.002**2})
    assert found.filter(horizon=12)["month"].max() == MONTHS[1]
    assert found.filter(horizon=1, cik=2).sort("month")["past_mean"].to_list() == [None, pytest.approx(0.098)]


def test_no_training_outcome_reaches_into_validation(panel):
    train, valid = periods(outcomes(panel[1].rename({"id": "cik"}), NO_SERIES).filter(horizon=12), 12)
    assert (train["month"].max(), train["outcome_known_at"].max(), valid["month"].min()) == (
        MONTHS[49],
        MONTHS[60],
        MONTHS[61],
    )


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda rows: rows.with_columns(pl.col("ret") * 100), "look like percent"),
        (lambda rows: pl.concat([rows, rows.head(1)]), "duplicate date: S0"),
        (lambda rows: rows.with_columns(pl.col("month").dt.strftime("%Y%m").cast(int)), "not a date"),
        (lambda rows: rows.drop("ret"), "no column named ret"),
        (lambda rows: rows.head(STOCKS * 20), "too little to train on"),
    ],
)
def test_a_bad_panel_is_refused(panel, spoil, message):
    with pytest.raises(CorecastError, match=message):
        study(panel[0], spoil(panel[1]), stock="id", models="pls")


def test_a_column_of_text_is_refused_by_name(panel):
    with pytest.raises(CorecastError, match="characteristic name does not hold numbers"):
        study(panel[0].with_columns(name="id"), panel[1], stock="id")


def test_without_market_values_or_industries_only_equal_weights_are_reported(panel):
    found = study(panel[0].drop("industry"), panel[1].drop("market_value"), stock="id", models="pls").tables
    assert set(found["eval_return_portfolios"]["weighting"]) == {"equal"}
    assert set(found["eval_returns"]["stocks"]) == {"all", "investable"}


def test_live_forecasts_have_no_scores_yet(panel):
    found = study(*panel, stock="id", models="pls", years=[2018]).tables
    assert set(found["return_predictions"]["month"]) == {date(2018, 7, 31)}
    assert found["eval_returns"].is_empty() and found["eval_return_portfolios"].is_empty()
