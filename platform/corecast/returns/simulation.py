"""The paper's two simulated worlds, in which the true expected returns are known."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from itertools import product

import numpy as np
import polars as pl

from corecast.returns.portfolios import rounded
from corecast.returns.settings import ALL
from corecast.returns.suite import fit_suite
from corecast.returns.task import GRIDS, Grid, Sample, Task

STOCKS, MONTHS, CHARACTERISTICS = 200, 180, 50
WORLDS = {"linear": (0.02, 0.02, 0.02), "nonlinear": (0.04, 0.03, 0.012)}  # the slopes on the true terms
ORACLE = "oracle"
MODELS = tuple(name for name in ALL if name != "ols3")  # no simulated characteristic is size or value


def simulate(world: str, seed: int) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Inputs, the three true terms and returns, each by month and stock."""
    random = np.random.default_rng(seed)

    def persistent(rho: np.ndarray | float, *shape: int) -> np.ndarray:
        path = random.normal(size=(MONTHS, *shape))
        for month in range(1, MONTHS):
            path[month] = rho * path[month - 1] + np.sqrt(1 - rho**2) * path[month]
        return path

    latent = persistent(random.uniform(0.9, 1, CHARACTERISTICS), STOCKS, CHARACTERISTICS)
    ranks = 2 * (latent.argsort(axis=1).argsort(axis=1) + 1) / (STOCKS + 1) - 1
    timed = ranks * persistent(0.95, 1, 1)
    first, second, third = ranks[..., 0], ranks[..., 1], timed[..., 2]
    true = (first, second, third) if world == "linear" else (first**2, first * second, np.sign(third))
    terms = np.stack(true, axis=-1)
    shocks = (ranks[..., :3] * random.normal(0, 0.05, (MONTHS, 1, 3))).sum(axis=-1)
    returns = terms @ WORLDS[world] + shocks + 0.05 * random.standard_t(5, (MONTHS, STOCKS))
    return np.concatenate([ranks, timed], axis=-1).astype(np.float32), terms, returns


def task_of(x: np.ndarray, y: np.ndarray, grid: Grid = GRIDS["quick"]) -> Task:
    """A simulated world as a task: the first third of the months trains, and the second validates."""
    columns = np.concatenate(x), y.ravel(), np.arange(len(y)).repeat(y.shape[1])
    train, valid, _ = (Sample(*third) for third in zip(*(np.split(each, 3) for each in columns), strict=True))
    return Task(train, valid, [f"c{n}" for n in range(CHARACTERISTICS)], grid)


def repetition(models: Sequence[str], grid: Grid, draw: tuple[str, int]) -> pl.DataFrame:
    """Each model's R² in the last third of the months, against the training mean."""
    inputs, true_terms, returns = simulate(*draw)
    task = task_of(inputs, returns, grid)
    x, terms, y = (np.split(part, 3) for part in (inputs, true_terms, returns))
    suite = fit_suite(task, models, float(np.mean(y[:2])))
    known, unseen = (np.insert(np.concatenate(terms[n]), 0, 1, axis=1) for n in (0, 2))
    oracle = unseen @ np.linalg.lstsq(known, task.train.y)[0]
    forecasts = np.column_stack([np.concatenate([suite.predict(month) for month in x[2]]), oracle])
    test = Sample(x[2], y[2].ravel())
    r2 = 1 - test.loss(forecasts) / test.loss(np.array(task.train.y.mean()))
    return pl.DataFrame({"world": draw[0], "model": [*suite.names, ORACLE], "r2": r2, "gap": r2[-1] - r2})


def simulations(
    repetitions: int,
    models: Sequence[str] = MODELS,
    grid: Grid = GRIDS["quick"],
    each: Callable[[Callable, Iterable], Iterator[pl.DataFrame]] = map,
) -> pl.DataFrame:
    """The rows of `return_simulations`. `each` may spread the repetitions over processes."""
    results = pl.concat(each(partial(repetition, models, grid), product(WORLDS, range(repetitions))))
    scores = pl.col("r2", "gap")
    return rounded(
        results.group_by("world", "model", maintain_order=True).agg(
            scores.mean(), (scores.std() / pl.len().sqrt()).name.suffix("_se"), repetitions=pl.len()
        )
    )
