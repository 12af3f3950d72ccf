"""What fitted models rely on: each characteristic's importance, its marginal effect, and interactions."""

from itertools import combinations, product

import numpy as np
import polars as pl

from corecast.returns.inputs import Design, assemble
from corecast.returns.suite import CONSTANT, Suite
from corecast.returns.task import Sample

ROWS = 3000  # importance is measured on a tenth of the training rows, and at most this many
LEVELS = (-1.0, -0.5, 0.0, 0.5, 1.0)
LEADERS = 3  # the most important characteristics, whose interactions are traced


def importance(suite: Suite, design: Design, train: pl.DataFrame) -> pl.DataFrame:
    """The fall in training R² when a characteristic is set to its median, with no refit."""
    rows = train[np.random.default_rng(0).permutation(train.height)[: min(ROWS, train.height // 10)]]
    (ranks, states, dummies), y = design.parts(rows), rows["outcome"].to_numpy()

    def loss(kept: np.ndarray) -> np.ndarray:
        x = assemble(ranks * kept, states, dummies)
        return Sample(x, y).loss(suite.predict(x)) / (y**2).mean()

    all_but_one = ~np.eye(len(design.names), dtype=bool)
    falls = np.array([loss(kept) for kept in all_but_one]) - loss(np.array(True))
    return _by_model(pl.DataFrame({"characteristic": design.names}), suite, falls, "r2_fall")


def effects(suite: Suite, design: Design, falls: pl.DataFrame) -> pl.DataFrame:
    """How the forecast moves with one input or two, while all others stay in the middle."""
    totals = falls.filter(model="corecast").sort(-pl.col("r2_fall"), "characteristic")
    leaders = totals["characteristic"].head(LEADERS).to_list()
    pairs = [*combinations(leaders, 2), *product(leaders[:1], design.scales)]
    points: list[tuple[str, float, str | None, float | None]] = [
        *((name, level, None, None) for name, level in product(design.names, LEVELS)),
        *((one, level, other, at) for (one, other), level, at in product(pairs, LEVELS, LEVELS[::2])),
    ]
    inputs = [*design.names, *design.scales]
    values = np.zeros((len(points) + 1, len(inputs)), np.float32)  # the last row is the middle itself
    for row, (one, level, other, at) in zip(values, points, strict=False):
        row[inputs.index(one)] = level
        if other:
            row[inputs.index(other)] = at
    ranks, states = np.hsplit(values, [len(design.names)])
    forecasts = suite.predict(assemble(ranks, states, np.zeros((len(values), len(design.industries)))))
    columns = {
        "characteristic": pl.String,
        "level": pl.Float64,
        "other": pl.String,
        "other_level": pl.Float64,
    }
    return _by_model(
        pl.DataFrame(points, columns, orient="row"), suite, forecasts[:-1] - forecasts[-1], "effect"
    )


def _by_model(labels: pl.DataFrame, suite: Suite, values: np.ndarray, name: str) -> pl.DataFrame:
    return suite.label(labels, values, name).filter(pl.col("model") != CONSTANT)
