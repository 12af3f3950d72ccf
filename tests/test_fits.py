import pickle
import zlib
from types import SimpleNamespace

import polars as pl
import pytest

from corecast.learning.fits import Fit, forecast


@pytest.mark.parametrize("damage", [b"", zlib.compress(b"no pickle"), zlib.compress(pickle.dumps([1]))])
def test_a_damaged_fit_is_made_again(tmp_path, damage):
    (saved := tmp_path / "fit").write_bytes(damage)
    rows = pl.DataFrame({"cik": [7]})
    made = forecast(lambda past: Fit(lambda now: now), SimpleNamespace(past=rows, present=rows), saved)
    assert made.rows.equals(rows) and saved.read_bytes() != damage
