"""The one walk-forward: fit each model on each 30 June, and forecast the year that follows."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import date
from itertools import groupby
from pathlib import Path
from typing import Any, NamedTuple

import polars as pl
import polars.selectors as cs

from corecast.base.progress import track
from corecast.base.workers import Workers
from corecast.learning.fits import Forecasts, Train, fit_name, forecast
from corecast.learning.split import Split
from corecast.store.ledger import Ledger
from corecast.store.problems import gather
from corecast.store.schema import Table
from corecast.store.update import Update

Explain = Callable[[Mapping[str, Any]], Mapping[Table, pl.DataFrame]]


class Model(NamedTuple):
    train: Train
    split: Callable[[int], Split]  # takes the fiscal year
    # When the past's outcomes really came, from other evidence than the dates by which it was split
    outcome_dates: Callable[[pl.DataFrame], pl.DataFrame]
    pickled: bool = False  # its fit holds a user's own estimator, and so cannot be saved as data

    def trained_through(self, past: pl.DataFrame) -> date | None:
        """The latest day on which anything in these training rows became public."""
        dates = (*past.select(cs.ends_with("known_at")).max().row(0), *self.outcome_dates(past).max().row(0))
        return max(filter(None, dates), default=None)


class _Task(NamedTuple):
    table: Table
    unit: pl.DataFrame  # one row, with its entry for the ledger
    train: Train
    split: Split
    saved: Path
    pickled: bool


@dataclass(frozen=True)
class WalkForward:
    """Writes a table whose unit is a fiscal year and, if it holds several models, a model's name."""

    ledger: Ledger
    workers: Workers
    home: Path  # the fits are saved in its `models/`
    explain: Explain | None = None  # turns a fit's details into rows of the tables written with this one
    problems: pl.DataFrame = field(default_factory=gather)  # of the inputs

    def run(self, years: Sequence[int], models: Mapping[str, Model]) -> Iterator[Update]:
        """An update for each year in which something has changed.

        A model that is not among these loses its rows of every year, so the table never holds a stale one.
        """
        table, forecast_units = self.ledger.table, list[dict[str, Any]]()

        def tasks() -> Iterator[_Task]:
            for year in years:
                for name, model in models.items():
                    if (split := model.split(year)).present.is_empty():
                        continue
                    unit: dict[str, Any] = dict(zip(table.unit, (year, name), strict=False))
                    forecast_units.append(unit)
                    fit = fit_name(model.train, split.past)
                    inputs = self.ledger.fingerprint(_work, self.explain, fit, split.present)
                    if (stale := self.ledger.stale_unit(inputs, **unit)).height:
                        saved = self.home / "models" / table.name / str(year) / name / fit
                        through = pl.lit(model.trained_through(split.past), pl.Date)
                        entry = stale.with_columns(trained_through=through)
                        yield _Task(table, entry, model.train, split, saved, model.pickled)

        done = self.workers.map(_work, tasks())
        by_year = groupby(done, key=lambda result: result[0]["fiscal_year"].item())
        for _, results in track(by_year, table.name, None):
            yield self._update(list(results))
        yield self._tidy(years, list(models), table.unit_frame(pl.DataFrame(forecast_units)))

    def _update(self, results: Sequence[tuple[pl.DataFrame, Forecasts]]) -> Update:
        table = self.ledger.table
        companions: dict[Table, list[pl.DataFrame]] = {}
        for unit, made in results:
            for each, rows in (self.explain(made.details) if self.explain else {}).items():
                companions.setdefault(each, []).append(each.conform(_labelled(rows, unit)))
        return Update(
            table,
            pl.concat(unit for unit, _ in results),
            pl.concat(made.rows for _, made in results),
            gather(*(_labelled(made.problems, unit) for unit, made in results)),
            companions={each: pl.concat(rows) for each, rows in companions.items()},
        )

    def _tidy(self, years: Sequence[int], names: list[str], forecast_units: pl.DataFrame) -> Update:
        """Remove the units that no longer have forecasts, and renew the inputs' problems."""
        table, year = self.ledger.table, pl.col("fiscal_year")
        is_left_out = pl.any_horizontal(False, *(~pl.col(label).is_in(names) for label in table.unit[1:]))
        gone = self.ledger.entries.filter(year.is_in(years) | is_left_out).join(
            forecast_units, on=table.unit, how="anti"
        )
        # With no model's name, a unit holds no rows, and only the problems that concern every model.
        shared = pl.DataFrame({"fiscal_year": years if table.unit[1:] else []}, {"fiscal_year": pl.Int32})
        units = pl.concat([gone, shared], how="diagonal").with_columns(fingerprint=pl.lit(None, pl.String))
        return Update(table, units, problems=self.problems.filter(year.is_null() | year.is_in(years)))


def _work(task: _Task) -> tuple[pl.DataFrame, Forecasts]:
    made = forecast(task.train, task.split, task.saved, task.pickled)
    return task.unit, made._replace(rows=task.table.conform(_labelled(made.rows, task.unit)))


def _labelled(rows: pl.DataFrame, unit: pl.DataFrame) -> pl.DataFrame:
    """The rows with their unit's year and name."""
    labels = unit.drop("fingerprint", "trained_through")
    return (
        rows.with_columns(pl.lit(each.item(), each.dtype).alias(each.name) for each in labels)
        if rows.height
        else rows
    )
