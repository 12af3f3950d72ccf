"""The return models as one walk-forward model. They train together, as `corecast` is made of the others."""

from collections.abc import Mapping, Sequence
from functools import partial
from typing import Any

import numpy as np
import polars as pl
import polars.selectors as cs

from corecast.base.periods import training_cutoff
from corecast.learning.fits import CannotTrain, Fit
from corecast.learning.split import Split, split_at
from corecast.learning.storage import storable
from corecast.learning.walk_forward import Model
from corecast.market.months import month, months_later
from corecast.returns import explain
from corecast.returns.inputs import IDS, LABELS, Design, periods
from corecast.returns.outcomes import HORIZONS
from corecast.returns.suite import Suite, fit_suite
from corecast.returns.tables import RETURN_EFFECTS, RETURN_FITS, RETURN_IMPORTANCE
from corecast.returns.task import Grid, Task
from corecast.store.problems import gather, problem
from corecast.store.schema import Table

DETAILS = (RETURN_FITS, RETURN_IMPORTANCE, RETURN_EFFECTS)
OUTCOMES = cs.matches(r"^outcome(_\d+)?(_known_at)?$")


def model(
    rows: pl.DataFrame, outcomes: pl.DataFrame, names: Sequence[str], grid: Grid, stock: str = "cik"
) -> Model:
    """The named models on these characteristics, which gain an `outcome_<horizon>` for each horizon."""
    unknown = [each.name for each in rows if each.name not in LABELS and not each.count()]
    rows, key = rows.drop(unknown).cast({cs.float(): pl.Float32}), [stock, "month"]
    for horizon in HORIZONS:
        columns = {"outcome": f"outcome_{horizon}", "outcome_known_at": f"outcome_{horizon}_known_at"}
        own = outcomes.filter(horizon=horizon).select(*key, *columns).rename(columns)
        rows = rows.join(own, on=key, how="left")
    rows = rows.with_columns(outcome_known_at=f"outcome_{min(HORIZONS)}_known_at").sort("month", stock)

    def split(year: int) -> Split:
        wanted = pl.col("fiscal_year") == year
        past, present = split_at(training_cutoff(year), rows, OUTCOMES, pl.col("in_panel"), wanted)
        drawn = np.sort(np.random.default_rng(0).permutation(past.height)[: grid.rows])
        return Split(past[drawn].drop({*IDS} - {stock}), present)

    return Model(partial(_train, names, grid, stock), split, _horizon_ends)


def explained(details: Mapping[str, Any]) -> dict[Table, pl.DataFrame]:
    """A fit's rows of the tables of `DETAILS`."""
    return {table: pl.concat(details[table.name]) for table in DETAILS if details[table.name]}


def _horizon_ends(past: pl.DataFrame) -> pl.DataFrame:
    """The last day of each return that is an outcome, in a column for each horizon."""
    return past.select(
        pl.when(pl.col(f"outcome_{n}").is_not_null()).then(months_later(month, n - 1)).alias(str(n))
        for n in HORIZONS
    )


def _train(names: Sequence[str], grid: Grid, stock: str, past: pl.DataFrame) -> Fit:
    """A suite for each horizon that has enough history."""
    suites: dict[int, tuple[Suite, Design]] = {}
    details: dict[str, list[pl.DataFrame]] = {table.name: [] for table in DETAILS}
    problems = []
    for horizon in HORIZONS:
        try:
            suite, design, found = _one_horizon(names, grid, stock, past, horizon)
        except CannotTrain as error:
            problems.append(problem(error.code, f"no {horizon}-month forecasts: {error}"))
            continue
        suites[horizon] = suite, design
        for table, rows in zip(DETAILS, found, strict=False):
            details[table.name].append(rows.with_columns(horizon=horizon))
    return Fit(_Suites(suites, stock), details, gather(*problems))


def _one_horizon(
    names: Sequence[str], grid: Grid, stock: str, past: pl.DataFrame, horizon: int
) -> tuple[Suite, Design, list[pl.DataFrame]]:
    past = past.select(~OUTCOMES, outcome=f"outcome_{horizon}").drop_nulls("outcome")
    train, valid = periods(past, horizon, stock)
    design = Design.of(train)
    task = Task(design.sample(train), design.sample(valid), design.names, grid)
    constant = float(past["outcome"].sort().to_numpy().mean())
    suite = fit_suite(task, names, constant, horizon)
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
    if horizon > 1:
        return suite, design, [fits]
    falls = explain.importance(suite, design, train)
    return suite, design, [fits, falls, explain.effects(suite, design, falls)]


@storable
class _Suites:
    by_horizon: dict[int, tuple[Suite, Design]]
    stock: str

    def __call__(self, present: pl.DataFrame) -> pl.DataFrame:
        """Forecast month by month, as the last bit of a matrix product depends on the rows beside it."""
        found = []
        for section in present.sort("month", ~pl.col("in_panel"), self.stock).partition_by("month"):
            is_member = section["in_panel"].to_numpy()
            for horizon, (suite, design) in self.by_horizon.items() if is_member.any() else ():
                x, keys = design.matrix(section), section.select(*IDS, "month", "known_at", horizon=horizon)
                expected = suite.predict(x[is_member], x[~is_member]).clip(-1)
                found.append(suite.label(keys, expected, "expected_return"))
        return pl.concat(found) if found else pl.DataFrame()
