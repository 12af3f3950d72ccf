"""Score Chen, Cho, Dou and Lev's trees on their full grids and rolling protocol, beside a home's own models.

uv run python benchmarks/forecasts/full_grid.py HOME FOLDER [TARGET...]

It makes the test years' forecasts that `grid = "full"` and `protocol = "rolling"` give. That takes over an
hour of CPU a target, so each fit's forecasts are kept in FOLDER, and a second call carries on from them.
"""

import sys
from itertools import product
from pathlib import Path

import polars as pl

import corecast
from corecast.base.keys import COMPANY_YEAR
from corecast.base.periods import FIRST_TEST_YEAR
from corecast.base.workers import Workers
from corecast.evaluation import direction, scores
from corecast.forecasting import reading, sample
from corecast.forecasting.direction import detailed_tags
from corecast.forecasting.training import training_rows
from corecast.slices import Slice

LAST_YEAR = 2018  # The paper tests on four years.
LEARNERS = detailed_tags.LEARNERS["full"]


def forecast(task):
    path, target, name, (past, present) = task
    learned = detailed_tags.classify(LEARNERS[name], True, training_rows(past, pl.col(f"next_{target}")))
    labels = {"target": pl.lit(target), "model": pl.lit(f"{name}, full")}
    present.select(*COMPANY_YEAR, **labels, **learned.columns(present)).write_parquet(path)
    return path


if __name__ == "__main__":
    home, folder, targets = corecast.open(sys.argv[1]), Path(sys.argv[2]), sys.argv[3:] or ["eps_up"]
    fundamentals, features = (Slice(home, home.declared[name]) for name in ("fundamentals", "xbrl_features"))
    years = sample.read_company_years(fundamentals, home["companies"])
    rows, _ = reading.with_tags(years, features)
    folder.mkdir(exist_ok=True)
    tasks = (
        (path, target, name, sample.split(rows, year))
        for target, name, year in product(targets, sorted(LEARNERS), range(FIRST_TEST_YEAR, LAST_YEAR + 1))
        if not (path := folder / f"{target}-{name}-{year}.parquet").exists()
    )
    for done in Workers().map(forecast, tasks):
        print(done.name, flush=True)

    full = pl.read_parquet(folder / "*.parquet")
    own = home["direction_predictions"].filter(pl.col("model").is_in(["corecast", *LEARNERS]))
    made = pl.concat([full, own.select(full.columns)]).filter(pl.col("fiscal_year") <= LAST_YEAR)
    scored = scores.with_outcomes(years, made.filter(pl.col("target").is_in(targets)))
    with pl.Config(tbl_rows=-1, tbl_cols=-1, float_precision=3):
        print(direction.overall(scored).filter(segment="all").select("target", "model", "n", "^mean_auc.*$"))
        print(direction.pairs(scored).filter(model="corecast"))
