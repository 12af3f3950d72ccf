"""Run models year by year, redoing only what changed, and keep each fit."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial
from itertools import groupby
from operator import call
from pathlib import Path
from typing import NamedTuple

import polars as pl

from corecast.atomic import write_whole
from corecast.fingerprints import fingerprint
from corecast.forecasting.inputs import statement_of
from corecast.forecasting.models import CannotTrain, Model, Result, run_model
from corecast.forecasting.sample import left_out, split
from corecast.ledger import Ledger
from corecast.problems import gather, problem, problems_of
from corecast.schema import Table
from corecast.warehouse import Update, Warehouse
from corecast.workers import Workers


class Job(NamedTuple):
    year: int
    name: str
    unit: pl.DataFrame
    fit: Path  # where the fit is kept: the name is a digest of all that it learned from


Done = tuple[Job, Result | CannotTrain | None]


@dataclass(frozen=True)
class WalkForward:
    warehouse: Warehouse
    table: Table  # its unit is a fiscal year and a model's name
    importance: Table | None = None
    feature_names: Mapping[str, str] = field(default_factory=dict)  # of those that a model knows by number
    problems: pl.DataFrame = field(default_factory=gather)  # of the inputs, each about a year or none
    chosen: Collection[str] | None = None  # the `models` setting

    def run(
        self, years: Sequence[int], rows: pl.DataFrame, models: Mapping[str, Model], workers: Workers
    ) -> Iterator[Update]:
        """One update a year. A model that is not `chosen` keeps its rows. One that is gone loses them."""
        ledger = Ledger(self.warehouse, self.table)
        views = {name: model.view(rows) for name, model in models.items()}
        skipped = {year: left_out(rows.filter(fiscal_year=year)) for year in years}
        gone = {name for _, name in ledger.done if self.chosen is None or name in self.chosen} - set(models)

        def tasks(year: int) -> Iterator[partial[Done]]:
            folder = self.warehouse.home / "models" / self.table.name / str(year)
            for name in sorted(gone):
                if (year, name) in ledger.done and (unit := ledger.stale((year, name))).height:
                    yield partial(_work, Job(year, name, unit, folder))
            for name, model in models.items():
                part = split(views[name], year)
                if part.present.is_empty() and skipped[year].is_empty() and (year, name) not in ledger.done:
                    continue
                part = part._replace(past=part.past if model.latest is None else part.past.tail(model.latest))
                learned_from = fingerprint(part.past, model.version)
                if (unit := ledger.stale((year, name), learned_from, part.present, skipped[year])).height:
                    job = Job(year, name, unit, folder / name / learned_from)
                    kept = job.fit.read_bytes() if job.fit.exists() else None
                    yield partial(
                        _work, job, partial(run_model, model.fit, part, kept) if part.present.height else None
                    )

        # The problems of no year, even if no year has work
        yield Update(self.table.conform(pl.DataFrame()), pl.DataFrame(), self._problems_of(None))
        done = workers.map(call, (task for year in years for task in tasks(year)))
        for year, results in groupby(done, key=lambda result: result[0].year):
            yield self._update(list(results), gather(self._problems_of(year), skipped[year]))

    def _problems_of(self, year: int | None) -> pl.DataFrame:
        return self.problems.filter(pl.col("fiscal_year").is_null() | pl.col("fiscal_year").eq_missing(year))

    def _update(self, results: Sequence[Done], of_inputs: pl.DataFrame) -> Update:
        label = self.table.unit[-1]
        forecasts, problems = [self.table.conform(pl.DataFrame())], [of_inputs]
        shares: list[tuple[int, str, str, str, str, float]] = []
        for job, result in results:
            if isinstance(result, CannotTrain):
                problems.append(problem(str(result), fiscal_year=job.year, **{label: job.name}))
            elif result:
                _keep(job.fit, result.fitted)
                unstated = {
                    name: None for name in ("drivers", "reason", "omitted") if name not in result.forecasts
                }
                rows = result.forecasts.with_columns(**unstated, **{label: pl.lit(job.name)})
                forecasts.append(
                    self.table.conform(rows.filter(pl.col("omitted").cast(pl.Boolean).ne_missing(True)))
                )
                problems.append(problems_of(rows, pl.col("reason").cast(pl.String)))
                shares += self._shares(job, result)
        return Update(
            pl.concat(job.unit for job, _ in results),
            pl.concat(forecasts),
            gather(*problems),
            companions={self.importance: pl.DataFrame(shares, self.importance.schema, orient="row")}
            if self.importance
            else {},
        )

    def _shares(self, job: Job, result: Result) -> Iterator[tuple[int, str, str, str, str, float]]:
        for target, weights in result.importance.items():
            total = sum(weights.values())
            for key, weight in weights.items():
                if weight > 0:
                    feature = self.feature_names.get(key, key)
                    yield job.year, target, job.name, feature, statement_of(feature), weight / total


def _work(job: Job, run: partial[Result | CannotTrain] | None = None) -> Done:
    return job, run() if run else None


def _keep(path: Path, fitted: bytes) -> None:
    if not path.exists():
        for outdated in filter(Path.is_file, path.parent.glob("*")):
            outdated.unlink(missing_ok=True)
        write_whole(path, fitted)
