import numpy as np
import polars as pl
import pytest
from hypothesis import assume, given
from hypothesis import strategies as st
from sklearn.metrics import brier_score_loss, roc_auc_score

from corecast.evaluation import direction
from corecast.learning.auc import auc


@given(st.lists(st.tuples(st.integers(0, 5), st.booleans(), st.integers(1, 3)), min_size=2, max_size=60))
def test_auc_is_scikit_learns_with_ties_and_weights(rows):
    scores, ups, weights = np.array(rows, float).T
    assume(len(set(ups)) == 2)
    assert auc(scores, ups)[0] == pytest.approx(roc_auc_score(ups, scores))
    assert auc(scores, ups, weights[:, None])[0] == pytest.approx(
        roc_auc_score(ups, scores, sample_weight=weights)
    )


def forecasts(model, signal, companies=400, years=(2015, 2016), same_every_year=False):
    frames = []
    for year in years:
        random = np.random.default_rng(0 if same_every_year else year)
        chance = random.uniform(size=companies)
        outcome, noise = (random.uniform(size=companies) < chance) * 1.0, random.uniform(size=companies)
        columns = {
            "cik": range(companies),
            "outcome": outcome,
            "probability": signal * chance + (1 - signal) * noise,
        }
        frames.append(pl.DataFrame(columns).with_columns(fiscal_year=year))
    labels = {"model": model, "target": "eps_up", "size": "small", "industry": "trade"}
    return pl.concat(frames).with_columns(**{name: pl.lit(label) for name, label in labels.items()})


def test_yearly_scores_are_scikit_learns_and_null_without_both_outcomes():
    rows = forecasts("a", 1).with_columns(outcome=pl.when(fiscal_year=2016).then(1.0).otherwise("outcome"))
    first, second = direction.by_year(rows).sort("fiscal_year").to_dicts()
    year = rows.filter(fiscal_year=2015).select("outcome", "probability").to_numpy().T
    assert (first["auc"], first["brier"]) == pytest.approx((roc_auc_score(*year), brier_score_loss(*year)))
    assert first["auc_lo"] < first["auc"] < first["auc_hi"] and second["auc"] is None


def test_copies_of_a_companys_year_do_not_narrow_the_interval():
    def width(years):
        scores = direction.overall(forecasts("a", 1, years=years, same_every_year=True)).filter(segment="all")
        return (scores["pooled_auc_hi"] - scores["pooled_auc_lo"]).item()

    assert width(range(2015, 2020)) == pytest.approx(width([2015]))
    assert width([2015]) == pytest.approx(2 * 1.96 * 0.02, rel=0.2)  # Hanley and McNeil's standard error


def test_paired_tests_use_the_rows_that_both_models_cover():
    rows = pl.concat(
        [forecasts("good", 1), forecasts("noise", 0), forecasts("part", 1).filter(pl.col("cik") < 50)]
    )
    tests = {(row["model"], row["rival"]): row for row in direction.pairs(rows).to_dicts()}
    assert tests["good", "noise"]["p_value"] < 0.01 < 0.99 < tests["noise", "good"]["p_value"]
    assert (tests["good", "part"]["n"], tests["good", "part"]["auc_gain"]) == (100, 0)


def test_calibration_error_is_the_mean_gap_of_the_bins():
    rows = forecasts("a", 1, companies=4, years=[2015]).with_columns(
        probability=pl.Series([0.25, 0.25, 0.75, 0.75]), outcome=pl.Series([0.0, 1.0, 1.0, 1.0])
    )
    assert direction.overall(rows).filter(segment="all")["calibration_error"].item() == 0.25
    assert direction.calibration(rows).sort("bin").select("bin", "share_up").rows() == [(2, 0.5), (7, 1.0)]
