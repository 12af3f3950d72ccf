"""Backtest the pool on the Survey of Professional Forecasters.

    uv run python benchmarks/pooling/survey.py FILE

FILE has variable, horizon, target_period, survey_date, forecaster_id, forecast, actual and actual_date.
"""

import sys

import polars as pl

import corecast
from corecast.pooling.model import intervals

FIRST_TEST_YEAR = 1990

pooled = corecast.pool(sys.argv[1], by="variable,horizon")
rows = intervals.with_crps(pooled.predictions.drop_nulls("outcome")).with_columns(
    year=pl.col("asked").dt.year()
)
# The variables' errors differ a hundredfold, so each is measured in the simple mean's CRPS.
plain = pl.col("crps").filter(pl.col("method") == "mean").mean().over("variable")
tested = rows.filter(pl.col("year") >= FIRST_TEST_YEAR).with_columns(scale=plain)
views = {
    "method": tested,
    "variable": tested.filter(method="corecast"),
    "decade": rows.with_columns(scale=plain, decade=pl.col("year") // 10 * 10).filter(method="corecast"),
}
with pl.Config(tbl_rows=-1, tbl_cols=-1, tbl_width_chars=120, float_precision=3, tbl_formatting="NOTHING"):
    for by, part in views.items():
        print(part.group_by(by).agg(n=pl.len(), **intervals.scores()).sort(by))
