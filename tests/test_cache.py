"""The cache gives what the work would, and asks for no company twice."""

import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from corecast.store.cache import Cache

SCHEMA = {"cik": pl.Int64, "digest": pl.Int64}


def run(home, inputs, shared=0):
    """The rows for these inputs by CIK, and the CIKs that were worked on."""
    asked, rows = [], pl.DataFrame(list(inputs.items()), SCHEMA, orient="row")

    def compute(ciks):
        asked.extend(ciks)
        return rows.filter(pl.col("cik").is_in(ciks)).select("cik", value=pl.col("digest") + shared)

    return dict(Cache(home, "sums").by_company(compute, [rows], shared, batch=2).rows()), asked


@given(
    st.lists(st.tuples(st.dictionaries(st.integers(1, 6), st.integers(0, 2)), st.integers(0, 1)), max_size=5)
)
def test_any_sequence_of_inputs_gives_their_own_rows(tmp_path_factory, history):
    home, before, shared_before = tmp_path_factory.mktemp("home"), {}, None
    for inputs, shared in history:
        rows, asked = run(home, inputs, shared)
        assert rows == {cik: value + shared for cik, value in inputs.items()}
        if shared == shared_before:
            assert not [cik for cik in asked if before.get(cik) == inputs[cik]]
        before, shared_before = inputs, shared


@pytest.mark.parametrize("damage", [b"", b"PAR1 and no more"])
def test_a_damaged_file_is_made_again(tmp_path, damage):
    run(tmp_path, {1: 5})
    (tmp_path / "cache/sums.parquet").write_bytes(damage)
    assert run(tmp_path, {1: 5}) == ({1: 5}, [1])
    assert run(tmp_path, {1: 5}) == ({1: 5}, [])


def test_a_home_that_cannot_hold_it_still_gets_its_rows(tmp_path):
    (tmp_path / "cache").touch()
    assert run(tmp_path, {1: 5}) == ({1: 5}, [1])
