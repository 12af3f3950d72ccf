"""What an earnings model is: how it trains, and what it sees of the company-years."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial

import polars as pl

from corecast.forecasting.inputs.columns import INPUTS
from corecast.forecasting.sample import split
from corecast.learning.fits import Train
from corecast.learning.split import Split
from corecast.learning.walk_forward import Model


@dataclass(frozen=True)
class EarningsModel:
    train: Train
    reads: Sequence[str] = ()  # the input columns that it needs
    rows: Callable[[pl.DataFrame], pl.DataFrame] = pl.DataFrame.clone  # changes who trains or is forecast
    latest: int | None = None  # trains on no more than this many of the latest rows
    pickled: bool = False  # it is a plugin's

    def on(self, rows: pl.DataFrame) -> Model:
        """The model with its view of these company-years, ready for the walk-forward."""
        view = self.rows(rows).select(~INPUTS, *self.reads).with_row_index("row").rechunk()
        filed = rows.select("cik", "known_at", outcome_year="fiscal_year")

        def outcome_dates(past: pl.DataFrame) -> pl.DataFrame:
            return filed.join(past, on=["cik", "outcome_year"], how="semi").select("known_at")

        return Model(self.train, partial(self._split, view), outcome_dates, self.pickled)

    def _split(self, rows: pl.DataFrame, year: int) -> Split:
        """Split without the inputs, which can be a gigabyte, and then add them to the rows that are kept."""
        past, present = split(rows.select(~INPUTS), year)
        parts = past if self.latest is None else past.tail(self.latest), present
        inputs = rows.select("row", INPUTS)
        return Split(*(part.with_columns(inputs[part["row"]]).drop("row") for part in parts))
