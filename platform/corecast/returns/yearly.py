"""One fiscal year's return forecasts, from what was known on its 30 June."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import polars as pl

from corecast import tables
from corecast.market.prices import STOCK_MONTH
from corecast.periods import training_cutoff
from corecast.problems import gather, problem
from corecast.returns import explain
from corecast.returns.inputs import Design, ShortHistory, periods
from corecast.returns.outcomes import HORIZONS
from corecast.returns.suite import Suite, fit_suite
from corecast.returns.task import Grid, Task
from corecast.schema import Table
from corecast.warehouse import Update

OUTPUTS = (tables.RETURN_PREDICTIONS, tables.RETURN_FITS, tables.RETURN_IMPORTANCE, tables.RETURN_EFFECTS)


class Year(NamedTuple):
    year: int
    past: pl.DataFrame  # the panel's earlier characteristics
    outcomes: pl.DataFrame  # theirs, where complete by the cutoff
    present: pl.DataFrame  # the characteristics to forecast from


def split(rows: pl.DataFrame, outcomes: pl.DataFrame, year: int) -> Year:
    past = rows.filter("in_panel", pl.col("fiscal_year") < year)
    known = outcomes.filter(pl.col("ends") <= training_cutoff(year)).drop("past_mean")
    return Year(year, past, known.join(past, on=STOCK_MONTH, how="semi"), rows.filter(fiscal_year=year))


def forecast(models: Sequence[str], grid: Grid, part: Year) -> tuple[dict[Table, pl.DataFrame], pl.DataFrame]:
    """The year's rows of each of `OUTPUTS`, and its problems."""
    found: dict[Table, list[pl.DataFrame]] = {table: [table.conform(pl.DataFrame())] for table in OUTPUTS}
    problems = []
    for horizon in HORIZONS if part.present.height else ():
        try:
            results = _one_horizon(models, grid, part, horizon)
        except ShortHistory as error:
            problems.append(problem(f"no {horizon}-month forecasts: {error}", fiscal_year=part.year))
            continue
        for table, rows in zip(OUTPUTS, results, strict=False):
            found[table].append(table.conform(rows.with_columns(fiscal_year=part.year, horizon=horizon)))
    return {table: pl.concat(rows) for table, rows in found.items()}, gather(*problems)


def update(unit: pl.DataFrame, models: Sequence[str], grid: Grid, part: Year) -> Update:
    found, problems = forecast(models, grid, part)
    return Update(unit, found.pop(tables.RETURN_PREDICTIONS), problems, companions=found)


def _one_horizon(models: Sequence[str], grid: Grid, part: Year, horizon: int) -> list[pl.DataFrame]:
    past = part.past.join(part.outcomes.filter(horizon=horizon), on=STOCK_MONTH)
    train, valid = periods(past)
    design = Design.of(train)
    task = Task(design.sample(train), design.sample(valid), design.names, grid)
    constant = float(past["outcome"].sort().to_numpy().mean())
    suite = fit_suite(task, models, valid["month"].to_numpy(), constant, horizon)
    fits = pl.DataFrame(
        {
            "model": list(suite.fits),
            "tuned": [fit.tuned for fit in suite.fits.values()],
            "validation_r2": [1 - fit.loss / (task.valid.y**2).mean() for fit in suite.fits.values()],
            "weight": suite.weights,
            "training_rows": train.height,
            "inputs": task.train.x.shape[1],
            "validation_from": valid["month"][0],
        }
    )
    results = [_predict(suite, design, part.present), fits]
    if horizon == 1:
        falls = explain.importance(suite, design, train)
        results += [falls, explain.effects(suite, design, falls)]
    return results


def _predict(suite: Suite, design: Design, present: pl.DataFrame) -> pl.DataFrame:
    """Each month by itself, as the last bit of a matrix product depends on the rows beside it."""
    labels, forecasts = [], []
    for section in present.sort("month", "cik").partition_by("month"):
        x, is_member = design.matrix(section), section["in_panel"].to_numpy()
        if is_member.any():
            labels += [section.filter("in_panel"), section.filter(~pl.col("in_panel"))]
            forecasts.append(suite.predict(x[is_member], outsiders=x[~is_member]))
    if not labels:
        return pl.DataFrame()
    keys = pl.concat(labels).select(*STOCK_MONTH, "known_at")
    return suite.label(keys, np.concatenate(forecasts), "expected_return")
