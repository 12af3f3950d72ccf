from functools import partial

import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from corecast.base import code_versions
from corecast.base.fingerprints import fingerprint

FILES = {
    "__init__.py": "",
    "model.py": '"""A model."""\n\ndef fit():\n    from mine.tools import RATE\n',
    "tools.py": "RATE = 0.1\n",
    "captions.py": "TITLE = 'Scores'\n",
}


@pytest.mark.parametrize(
    ("file", "old", "new", "counts"),
    [
        ("tools.py", "0.1", "0.2", True),
        ("tools.py", "0.1", "0.1  # a comment", False),
        ("model.py", "A model.", "Other words.", False),
        ("model.py", "fit()", "fit(rows)", True),
        ("captions.py", "Scores", "Results", False),
    ],
)
def test_a_version_covers_the_code_that_a_module_imports(tmp_path, monkeypatch, file, old, new, counts):
    (tmp_path / "mine").mkdir()
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setattr(code_versions, "PACKAGES", ("mine",))
    for name in ("_path", "_read"):
        monkeypatch.setattr(code_versions, name, getattr(code_versions, name).__wrapped__)

    def version(files):
        for name, text in files.items():
            (tmp_path / "mine" / name).write_text(text)
        return code_versions.code_version.__wrapped__("mine.model")

    assert (version(FILES) != version({file: FILES[file].replace(old, new)})) == counts


@given(st.lists(st.integers(-9, 9), min_size=1), st.randoms())
def test_a_frame_counts_by_its_rows_in_any_order(values, random):
    def of(values):
        return fingerprint(pl.DataFrame({"a": values}))

    assert of(values) == of(random.sample(values, len(values))) != of([values[0] + 1, *values[1:]])


def test_a_function_counts_by_the_values_bound_to_it():
    def scaled(factor):
        return lambda x: factor * x

    assert fingerprint(scaled(2)) == fingerprint(scaled(2)) != fingerprint(scaled(3))
    assert fingerprint(partial(scaled, factor=2)) != fingerprint(partial(scaled, factor=3))
