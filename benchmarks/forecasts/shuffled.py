"""Train on a home's real reports with shuffled outcomes, which must leave the model nothing to learn.

uv run python benchmarks/forecasts/shuffled.py HOME
"""

import sys
import time

import polars as pl
from reports import read

import corecast
from corecast.base.periods import training_cutoff
from corecast.forecasting.quarterly import build, model
from corecast.forecasting.quarterly.history import STEPS

rows, swing = read(corecast.open(sys.argv[1])), pl.col("swing_net_income")


def miss(steps: int) -> pl.Expr:
    """How far the outcome is from the anchor, which is what the networks learn."""
    return (pl.col(f"next_net_income_{steps}") - pl.col(f"anchor_net_income_{steps}")) / swing


shuffle = {
    f"next_net_income_{n}": pl.col(f"anchor_net_income_{n}") + swing * miss(n).shuffle(0) for n in STEPS
}
for year in range(2015, 2025, 3):
    past = build.past_of(rows, year)
    present = rows.filter("in_panel", build.can_forecast, build.fit_year == year)
    for name, taught in (("real", past), ("shuffled", past.with_columns(**shuffle))):
        start = time.process_time()
        medians = model.train(training_cutoff(year), taught).quantiles(present, "net_income")[:, :, 4]
        print(year, name, f"{time.process_time() - start:.1f} CPU s", end="")
        for steps in (1, 4):
            anchor, outcome = pl.col(f"anchor_net_income_{steps}"), pl.col(f"next_net_income_{steps}")
            median = pl.lit(pl.Series(medians[:, steps - 1]))
            ours, plain = (
                ((each - outcome).abs() / pl.col("assets")).clip(0, 1) for each in (median, anchor)
            )
            gain, correlation = present.select(
                gain=1 - ours.mean() / plain.mean(),
                correlation=pl.corr((median - anchor) / swing, miss(steps), method="spearman"),
            ).row(0)
            print(f"; {steps} quarters: {gain:.1%} below the anchor's error, rho {correlation:.2f}", end="")
        print()
