"""One fiscal year's return forecasts, from what was known on its 30 June."""

from collections.abc import Iterator, Sequence
from functools import partial
from operator import call

import numpy as np
import polars as pl
import polars.selectors as cs

from corecast import tables
from corecast.forecasting.models import CannotTrain
from corecast.ledger import Ledger
from corecast.market.prices import STOCK_MONTH
from corecast.problems import gather, problem
from corecast.returns import explain
from corecast.returns.inputs import Design, periods
from corecast.returns.outcomes import HORIZONS
from corecast.returns.suite import Suite, fit_suite
from corecast.returns.task import Grid, Task
from corecast.schema import Table
from corecast.splitter import Split, split_at_cutoff
from corecast.warehouse import Update, Warehouse
from corecast.workers import Workers

OUTPUTS = (tables.RETURN_PREDICTIONS, tables.RETURN_FITS, tables.RETURN_IMPORTANCE, tables.RETURN_EFFECTS)
OUTCOMES = cs.matches(r"^outcome(_\d+)?(_known_at)?$")


def splits(rows: pl.DataFrame, outcomes: pl.DataFrame, years: Sequence[int]) -> Iterator[Split]:
    """Each year's split of the characteristics, with an `outcome_<horizon>` for each horizon."""
    for horizon in HORIZONS:
        names = {"outcome": f"outcome_{horizon}", "outcome_known_at": f"outcome_{horizon}_known_at"}
        own = outcomes.filter(horizon=horizon).select(*STOCK_MONTH, *names).rename(names)
        rows = rows.join(own, on=STOCK_MONTH, how="left")
    rows = rows.with_columns(outcome_known_at=f"outcome_{min(HORIZONS)}_known_at")
    return (split_at_cutoff(rows, year, OUTCOMES, pl.col("in_panel")) for year in years)


def updates(
    warehouse: Warehouse, parts: Iterator[Split], models: Sequence[str], grid: Grid, workers: Workers
) -> Iterator[Update]:
    """One for each year whose split, models or grid have changed."""
    ledger = Ledger(warehouse, tables.RETURN_PREDICTIONS)
    jobs = (
        partial(_update, unit, models, grid, part)
        for part in parts
        if (unit := ledger.stale((part.year,), models, grid, *part)).height
    )
    return workers.map(call, jobs)


def forecast(
    models: Sequence[str], grid: Grid, part: Split
) -> tuple[dict[Table, pl.DataFrame], pl.DataFrame]:
    """The year's rows of each of `OUTPUTS`, and its problems."""
    found: dict[Table, list[pl.DataFrame]] = {table: [table.conform(pl.DataFrame())] for table in OUTPUTS}
    problems = []
    for horizon in HORIZONS if part.present.height else ():
        try:
            results = _one_horizon(models, grid, part, horizon)
        except CannotTrain as error:
            problems.append(problem(f"no {horizon}-month forecasts: {error}", fiscal_year=part.year))
            continue
        for table, rows in zip(OUTPUTS, results, strict=False):
            found[table].append(table.conform(rows.with_columns(fiscal_year=part.year, horizon=horizon)))
    return {table: pl.concat(rows) for table, rows in found.items()}, gather(*problems)


def _update(unit: pl.DataFrame, models: Sequence[str], grid: Grid, part: Split) -> Update:
    found, problems = forecast(models, grid, part)
    return Update(unit, found.pop(tables.RETURN_PREDICTIONS), problems, companions=found)


def _one_horizon(models: Sequence[str], grid: Grid, part: Split, horizon: int) -> list[pl.DataFrame]:
    past = part.past.select(~OUTCOMES, outcome=f"outcome_{horizon}").drop_nulls("outcome")
    train, valid = periods(past, horizon)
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
