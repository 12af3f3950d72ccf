"""Make a home's fit of 30 June 2024 the one that ships, and score it beside the home's own on later reports.

uv run python benchmarks/forecasts/ship.py HOME
"""

import shutil
import sys
from datetime import date

import polars as pl
from reports import read

import corecast
from corecast.base.keys import FILING
from corecast.evaluation.scores import scaled_error
from corecast.forecasting.quarterly import build, horizons
from corecast.forecasting.quarterly.model import QuarterlyFit
from corecast.learning import fits

home = corecast.open(sys.argv[1])
(saved,) = (home.home / "models/forecasts/2024/corecast").iterdir()
shutil.copyfile(saved, build.SHIPPED)
fit = fits.load(build.SHIPPED, QuarterlyFit)
print(f"{fit.reports:,} reports of {fit.companies} companies, in {build.SHIPPED.stat().st_size:,} bytes")

later = read(home).filter("in_panel", build.can_forecast, build.fit_year >= 2024)
shipped = pl.concat(
    horizons.forecasts(later, target, fit.quantiles(later, target)) for target in fit.ensembles
)
key = [*FILING, "horizon", "target"]
rows = home["forecast_outcomes"].join(shipped.select(*key, shipped="estimate").drop_nulls(), on=key)
rows = rows.with_columns(outcome="actual", after_refit=pl.col("forecast_known_at") > date(2025, 6, 30))
errors = {"n": pl.len(), "own": scaled_error("estimate").mean(), "shipped": scaled_error("shipped").mean()}
with pl.Config(tbl_rows=-1, float_precision=5):
    for groups in (["target", "horizon"], ["target", "horizon", "after_refit"]):
        print(
            rows.group_by(groups)
            .agg(**errors)
            .with_columns(ratio=pl.col("shipped") / pl.col("own"))
            .sort(groups)
        )
