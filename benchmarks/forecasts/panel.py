"""Score a home's `forecasts` on the panel's reports of July 2015 to June 2025.

uv run python benchmarks/forecasts/panel.py HOME
"""

import sys
from datetime import date

import polars as pl

import corecast
from corecast.evaluation.forecasts import NEEDS, scores

home = corecast.open(sys.argv[1])
outcomes = home["forecast_outcomes"].filter(pl.col("forecast_known_at") <= date(2025, 6, 30))
forecasts = home.query(f"SELECT {', '.join(NEEDS)} FROM forecasts")
table = scores([forecasts], outcomes, home["companies"]).drop("first_filed", "last_filed")

with pl.Config(tbl_rows=-1, tbl_cols=-1, tbl_width_chars=220, float_precision=4, fmt_str_lengths=40):
    segment, is_year = pl.col("segment"), pl.col("horizon") == "this_year"
    main = table.filter(pl.when(is_year).then(segment.str.starts_with("report")).otherwise(segment == "all"))
    print(main.sort("target", "horizon", "segment", "model"))
    own = table.filter(model="corecast").with_columns(of=pl.format("{} {}", "target", "horizon"))
    for measure in ("gain", "coverage80"):
        print(measure, own.pivot("of", index="segment", values=measure, sort_columns=True).sort("segment"))
