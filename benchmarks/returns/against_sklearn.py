"""Time five return models against the same grids in plain scikit-learn, on one core and SIMULATED data.

uv run python benchmarks/returns/against_sklearn.py [REPETITIONS]

scikit-learn has no Huber elastic net, so it fits squared loss there, at half of our grid's cost.
"""

import sys
import time
import warnings
from itertools import product

import numpy as np
import polars as pl
from sklearn.cross_decomposition import PLSRegression
from sklearn.decomposition import PCA
from sklearn.ensemble import GradientBoostingRegressor, RandomForestRegressor
from sklearn.linear_model import ElasticNet, LinearRegression
from sklearn.pipeline import make_pipeline
from threadpoolctl import threadpool_limits

from corecast.returns import linear, trees
from corecast.returns.simulation import WORLDS, simulate, task_of
from corecast.returns.suite import fit


def tune(task, estimators):
    return min(task.valid.loss(each.fit(*task.train[:2]).predict(task.valid.x)) for each in estimators)


def pls(task):
    return tune(task, (PLSRegression(n + 1, scale=False) for n in range(task.grid.components)))


def pcr(task):
    return tune(task, (make_pipeline(PCA(n + 1), LinearRegression()) for n in range(task.grid.components)))


def elastic_net(task):
    path = linear.penalty_path(task, np.ones(task.train.x.shape[1], int))
    return tune(task, (ElasticNet(2 * penalty) for penalty in path))


def random_forest(task):
    grid, fixed = task.grid, {"min_samples_leaf": trees.LEAF, "random_state": 0}
    return tune(
        task,
        (
            RandomForestRegressor(grid.forest_trees, max_depth=depth, max_features=share, **fixed)
            for depth, share in product(grid.forest_depths, grid.split_shares)
        ),
    )


def boosting(task):
    """Stopped early by the same rule as ours."""
    grid, fixed = task.grid, {"min_samples_leaf": trees.LEAF, "subsample": 0.632, "random_state": 0}
    best = np.inf
    for depth, rate, quantile in product((1, 2), grid.boosting_rates, grid.huber_quantiles):
        model = GradientBoostingRegressor(
            loss="huber", alpha=quantile, max_depth=depth, learning_rate=rate, warm_start=True, **fixed
        )
        for count in range(10, grid.boosting_trees + 1, 10):
            model.set_params(n_estimators=count).fit(*task.train[:2])
            losses = [task.valid.loss(stage) for stage in model.staged_predict(task.valid.x)]
            if count - np.argmin(losses) > trees.PATIENCE / rate:
                break
        best = min(best, *losses)
    return best


def timed(work, *arguments):
    started = time.process_time()
    return work(*arguments), time.process_time() - started


def main(repetitions):
    rows = []
    for world, seed in product(WORLDS, range(repetitions)):
        x, _, y = simulate(world, seed)
        task = task_of(x, y)
        for rival in (pls, pcr, elastic_net, random_forest, boosting):
            (ours, seconds), (loss, their_seconds) = timed(fit, rival.__name__, task), timed(rival, task)
            rows.append((rival.__name__, seconds, their_seconds, ours.loss / loss))
    results = pl.DataFrame(rows, ["model", "ours", "sklearn", "loss_ratio"], orient="row")
    both = pl.concat([results, results.with_columns(model=pl.lit("together"))])
    totals = both.group_by("model", maintain_order=True).agg(pl.sum("ours", "sklearn"), pl.mean("loss_ratio"))
    print("CPU seconds, and our validation loss over scikit-learn's")
    with pl.Config(float_precision=4):
        print(totals.with_columns(speedup=pl.col("sklearn") / pl.col("ours")))


if __name__ == "__main__":
    with threadpool_limits(1), warnings.catch_warnings(action="ignore"):
        main(int(sys.argv[1]) if sys.argv[1:] else 1)
