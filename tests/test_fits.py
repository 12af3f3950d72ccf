import pickle
from datetime import date, datetime
from types import SimpleNamespace
from typing import NamedTuple

import numpy as np
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from polars.testing import assert_frame_equal

from corecast.learning.fits import Fit, forecast
from corecast.learning.learners import trees
from corecast.learning.storage import dumps, loads, storable
from corecast.store.problems import gather

ROWS = pl.DataFrame({"cik": [7]})
SPLIT = SimpleNamespace(past=ROWS, present=ROWS)


@storable
class Says:
    what: object

    def __call__(self, rows):
        return rows.with_columns(said=pl.lit(self.what))


class Unlisted(NamedTuple):
    what: object


def said(what, saved, **options):
    return forecast(lambda past: Fit(Says(what)), SPLIT, saved, **options).rows["said"].item()


plain = st.none() | st.booleans() | st.integers() | st.floats() | st.text() | st.dates()


@given(
    st.recursive(
        plain,
        lambda each: (
            st.lists(each) | st.tuples(each, each) | st.dictionaries(plain, each) | st.builds(Says, each)
        ),
        max_leaves=8,
    )
)
def test_values_come_back_as_they_were(value):
    assert repr(loads(dumps(value))) == repr(value)


def test_arrays_frames_and_trees_come_back_to_the_last_bit():
    inputs = np.random.default_rng(0).normal(size=(200, 3)).astype(np.float32)
    (booster,) = trees(inputs, inputs.sum(axis=1), num_iterations=5)
    frames = [pl.DataFrame({"a": [None, 0.1], "b": [["x"], []], "c": date(2020, 1, 1)}), gather()]
    array, scalar, again, tables = loads(dumps([inputs.T, inputs[0, 0], booster, frames]))
    assert array.dtype == np.float32 and (array == inputs.T).all() and repr(scalar) == repr(inputs[0, 0])
    assert (again.predict(inputs) == booster.predict(inputs)).all()
    for table, frame in zip(tables, frames, strict=True):
        assert_frame_equal(table, frame, check_exact=True)


@pytest.mark.parametrize("value", [len, lambda: 1, pl.col("a"), Unlisted(1), datetime(2020, 1, 1), {1}])
def test_what_would_not_come_back_is_refused(value):
    with pytest.raises(TypeError, match="not storable"):
        dumps(Says(value))


@pytest.mark.parametrize("pickled", [False, True])
def test_a_saved_fit_is_used(tmp_path, pickled):
    assert [said(what, tmp_path / "fit", pickled=pickled) for what in ("old", "new")] == ["old", "old"]


@pytest.mark.parametrize(
    "body", [b"", dumps(Fit(Says("old")))[:-30], dumps([1]), pickle.dumps(Fit(Says("old")))]
)
def test_a_damaged_or_outdated_fit_is_made_again(tmp_path, body):
    (saved := tmp_path / "fit").write_bytes(body)
    assert said("new", saved) == "new" == said("newer", saved)
