import polars as pl
import pytest
from hypothesis import assume, given
from hypothesis import strategies as st
from sklearn.metrics import roc_auc_score

from corecast.evaluation.scores import auc


def auc_of(scores, ups):
    return pl.DataFrame({"score": scores, "up": ups}).select(auc(pl.col("score"), pl.col("up"))).item()


@given(st.lists(st.tuples(st.integers(0, 5), st.booleans()), min_size=2, max_size=60))
def test_auc_is_scikit_learns_with_ties(rows):
    scores, ups = zip(*rows, strict=True)
    assume(len(set(ups)) == 2)
    assert auc_of(scores, ups) == pytest.approx(roc_auc_score(ups, scores))


def test_auc_is_unknown_without_both_outcomes():
    assert auc_of([0.2, 0.7], [True, True]) is None
