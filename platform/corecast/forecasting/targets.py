"""What the earnings models forecast."""

import polars as pl

DIRECTIONS = ("eps_up", "eps_up_vs_drift")
LEVELS = ["net_income", "eps"]
QUANTILES = {"q10": 0.1, "q25": 0.25, "q75": 0.75, "q90": 0.9}
# Errors are compared across companies as a share of assets, which for EPS means assets per share.
SCALES = {"net_income": pl.col("total_assets"), "eps": pl.col("total_assets") / pl.col("diluted_shares")}
