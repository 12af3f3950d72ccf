"""What a model is given, and what it gives back."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple, TypeVar

import numpy as np

from corecast.learning.storage import storable

Shared = TypeVar("Shared")


@dataclass(frozen=True)
class Grid:
    """The values among which the validation period chooses."""

    rows: int = 300_000  # the most stock-months that a fit learns from, drawn at random from its whole past
    huber_quantiles: tuple[float, ...] = (0.95, 0.999)  # of the training returns' distance from their mean
    components: int = 30
    penalties: int = 10  # from the least that drops every input, down to `least_penalty` of it
    least_penalty: float = 0.03
    forest_trees: int = 60
    forest_depths: tuple[int, ...] = (2, 5)
    split_shares: tuple[float, ...] = (0.5,)  # of a tree's inputs, offered to each split
    tree_rows: int = 10_000  # the most that one tree draws
    tree_inputs: int = 100
    boosting_trees: int = 200
    boosting_rates: tuple[float, ...] = (0.1,)
    rank_trees: int = 100
    seeds: int = 3
    network_penalties: tuple[float, ...] = (0.003, 0.02)  # L1, on returns scaled to unit variance
    network_rates: tuple[float, ...] = (0.01,)
    batch: int = 512
    epoch_rows: int = 20_000  # the most between two looks at the validation loss
    epochs: int = 100
    patience: int = 5


GRIDS = {
    "quick": Grid(),
    "paper": Grid(
        rows=10**9,
        huber_quantiles=(0.9, 0.99, 0.999),
        components=60,
        penalties=25,
        least_penalty=0.001,
        forest_trees=300,
        forest_depths=(1, 2, 3, 4, 5, 6),
        split_shares=(0.03, 0.1, 0.5),
        tree_rows=10**9,
        tree_inputs=10**9,
        boosting_trees=1000,
        boosting_rates=(0.01, 0.1),
        rank_trees=300,
        seeds=10,
        network_penalties=(0.0003, 0.003, 0.03),
        network_rates=(0.001, 0.01),
        epoch_rows=10**9,
    ),
}


class Sample(NamedTuple):
    """Inputs and their outcomes."""

    x: np.ndarray  # float32, a row a stock and month
    y: np.ndarray
    months: np.ndarray | None = None  # of the rows, which are in time order; None if all are of one

    def by_month(self, values: np.ndarray) -> list[np.ndarray]:
        """Split values that have a row for each of these rows."""
        return np.split(
            values, [] if self.months is None else np.unique(self.months, return_index=True)[1][1:]
        )

    def ranks(self) -> np.ndarray:
        """Each outcome's rank in its month, centred, and stretched to the outcomes' interquartile range."""
        from scipy.stats import rankdata  # slow to import

        sections = self.by_month(self.y)
        middle_half = np.mean([np.subtract(*np.quantile(y, [0.75, 0.25])) for y in sections])
        return middle_half * np.concatenate([2 * rankdata(y) / (len(y) + 1) - 1 for y in sections])

    def loss(self, forecasts: np.ndarray) -> np.ndarray:
        """The mean squared error of each column."""
        return ((forecasts.T - self.y) ** 2).mean(axis=-1)


@storable
class TunedModel:
    """A fitted model with the settings that validation chose, which `tuned` describes."""

    predict: Callable[[np.ndarray], np.ndarray]
    loss: float  # on the validation period
    tuned: str


@dataclass(frozen=True, eq=False)
class Task:
    """What a return model is fitted on: training and validation samples, and the grid to tune over."""

    train: Sample
    valid: Sample
    names: Sequence[str]  # of the characteristics, which are the first columns of `x`
    grid: Grid = GRIDS["quick"]
    _shared: dict[Any, Any] = field(default_factory=dict)

    def shared(self, build: Callable[["Task"], Shared]) -> Shared:
        """The cached result of `build`: what several models need, such as a Gram matrix."""
        if build not in self._shared:
            self._shared[build] = build(self)
        return self._shared[build]

    @property
    def thresholds(self) -> np.ndarray:
        """Where Huber's loss may turn from squared to linear."""
        distances = np.abs(self.train.y - self.train.y.mean())
        return np.quantile(distances, self.grid.huber_quantiles).clip(1e-9)


def best(fits: Sequence[TunedModel]) -> TunedModel:
    return min(fits, key=lambda fit: fit.loss)
