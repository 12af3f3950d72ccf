"""The fit that ships in the package. If it no longer matches, run `benchmarks/forecasts/ship.py`."""

from datetime import date

import numpy as np
import polars as pl
import pytest

from corecast.base.periods import training_cutoff
from corecast.forecasting.inputs.columns import feature_names
from corecast.forecasting.quarterly.build import SHIPPED
from corecast.forecasting.quarterly.model import QuarterlyFit
from corecast.learning import fits

pytestmark = pytest.mark.xdist_group("models")
FIT = fits.load(SHIPPED, QuarterlyFit)


def test_it_is_small_and_holds_no_row():
    assert SHIPPED.stat().st_size < 3e6 and FIT.trained_through <= FIT.cutoff == date(2024, 6, 30)
    with np.load(SHIPPED) as arrays:
        assert max(max(arrays[name].shape) for name in arrays if name != "outline") < FIT.companies


def test_it_matches_the_features(simulated):
    """The mean width moves when a feature is defined anew under its old name, or the simulation changes."""
    rows = simulated.reports()[0].filter(fiscal_year=2021)
    assert FIT.features == feature_names(rows)
    widths = [
        np.ptp(FIT.quantiles(rows, target), axis=2) / rows[["assets"]].to_numpy() for target in FIT.ensembles
    ]
    assert np.nanmean(widths) == pytest.approx(0.428160, rel=1e-5)


def test_it_serves_a_small_home_but_only_after_its_cutoff(simulated, tmp_path):
    rows = simulated.reports()[0].filter(pl.col("cik") == pl.min("cik"))
    later = rows.with_columns(pl.col("known_at", "period_end").dt.offset_by("4y"), pl.col("fiscal_year") + 4)
    home = simulated.forecasts(tmp_path, range(2023, 2026), later, SHIPPED)
    served = later.filter(
        pl.col("known_at") > training_cutoff(2024), pl.col("fiscal_year").is_in([2024, 2025])
    )
    assert set(home["forecasts"].filter(model="corecast")["accession"]) == set(served["accession"]) != set()
    assert (
        home["forecast_notes"].filter(kind="training")["sentence"].str.contains("ships with corecast").all()
    )
