"""Real SEC data, read in place from a folder beside the checkout."""

import os
from pathlib import Path

import pytest

SHARED = Path(os.environ.get("CORECAST_TEST_DATA", Path(__file__).resolve().parents[2] / "shared"))
DATA = SHARED / "data"

needs_real_data = pytest.mark.skipif(
    not DATA.is_dir(), reason="the real SEC data is absent: set CORECAST_TEST_DATA to its folder"
)
