"""Split a history in time order, and turn its rows into the models' inputs."""

import numpy as np
import polars as pl
import polars.selectors as cs

from corecast.learning.fits import CannotTrain
from corecast.learning.storage import storable
from corecast.market.months import month, months_later
from corecast.returns.outcomes import STATE
from corecast.returns.task import Sample

MIN_STOCKS, MIN_TRAINING_MONTHS = 30, 24
VALIDATION_MONTHS = (12, 144)  # the latest third of the history, within these bounds
STATE_LIMIT = 2  # standard deviations. Rates can leave all that a short history has seen.
IDS = ("cik", "security")
LABELS = (*IDS, "month", "fiscal_year", "known_at", "in_panel", "industry", "outcome")


def periods(past: pl.DataFrame, horizon: int, stock: str = "cik") -> tuple[pl.DataFrame, pl.DataFrame]:
    """Training and validation rows. No training outcome ends inside the validation period."""
    past, months = past.sort("month", stock), past["month"].unique().sort()
    latest = months.tail(int(np.clip(len(months) // 3, *VALIDATION_MONTHS)))
    train = past.filter(months_later(month, horizon - 1) < pl.lit(latest).min())
    stocks, span = train[stock].n_unique(), train["month"].n_unique()
    if stocks < MIN_STOCKS or span < MIN_TRAINING_MONTHS:
        raise CannotTrain(
            f"too little to train on: {stocks} stocks over {span} months before the validation period "
            f"({MIN_STOCKS} and {MIN_TRAINING_MONTHS} are needed)"
        )
    return train, past.filter(month >= latest[0])


@storable
class Design:
    """The inputs: characteristics, their products with each macro state, and industry dummies.

    Which of them exist, and how the states are scaled, is learnt from the training rows alone.
    """

    names: list[str]
    scales: dict[str, tuple[float, float]]  # each state's mean and standard deviation
    industries: np.ndarray

    @classmethod
    def of(cls, train: pl.DataFrame) -> "Design":
        varying = [c.name for c in train.drop(LABELS, strict=False) if c.drop_nulls().n_unique() > 1]
        monthly = train.unique("month", maintain_order=True).select(cs.starts_with(STATE))
        states = {c.name: c.drop_nulls().to_numpy() for c in monthly if c.name in varying}
        names = [name for name in varying if name not in states]
        if not names:
            raise CannotTrain("too little to train on: no characteristic varies in the training period")
        scales = {name: (values.mean(), values.std()) for name, values in states.items()}
        return cls(names, scales, train["industry"].drop_nulls().unique().sort().to_numpy())

    def parts(self, rows: pl.DataFrame) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Ranks, states and dummies. What is unknown takes the middle value, which is zero."""
        states = [
            ((pl.col(n) - mean) / spread).clip(-STATE_LIMIT, STATE_LIMIT)
            for n, (mean, spread) in self.scales.items()
        ]
        values = rows.select(*self.names, *states).fill_null(0).cast(pl.Float32).to_numpy(order="c")
        dummies = rows["industry"].to_numpy()[:, None] == self.industries
        return values[:, : len(self.names)], values[:, len(self.names) :], dummies

    def matrix(self, rows: pl.DataFrame) -> np.ndarray:
        return assemble(*self.parts(rows))

    def sample(self, rows: pl.DataFrame) -> Sample:
        return Sample(self.matrix(rows), rows["outcome"].to_numpy(), rows["month"].to_numpy())


def assemble(ranks: np.ndarray, states: np.ndarray, dummies: np.ndarray) -> np.ndarray:
    """The design matrix: the ranks, their products with each macro state, and the industry dummies."""
    products = (states[:, :, None] * ranks[:, None, :]).reshape(len(ranks), -1)
    return np.hstack([ranks, products, dummies], dtype=np.float32)
