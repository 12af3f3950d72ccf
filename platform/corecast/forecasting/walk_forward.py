"""Run models year by year, redoing only what changed, and keep each fit."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial
from itertools import groupby
from operator import call
from pathlib import Path
from typing import NamedTuple
from uuid import uuid4

import polars as pl

from corecast.fingerprints import fingerprint
from corecast.forecasting.inputs import statement_of
from corecast.forecasting.models import CannotTrain, Model, Result, run_model
from corecast.forecasting.sample import left_out, split
from corecast.problems import gather, problem, problems_of
from corecast.schema import Table
from corecast.warehouse import Update, Warehouse
from corecast.workers import Workers


class Job(NamedTuple):
    year: int
    name: str
    fingerprint: str
    fit: Path  # where the fit is kept: the name is a digest of all that it learned from


@dataclass(frozen=True)
class WalkForward:
    warehouse: Warehouse
    table: Table  # its unit is a fiscal year and a model's name
    importance: Table | None = None
    feature_names: Mapping[str, str] = field(
        default_factory=dict
    )  # for features that a model knows by number
    problems: pl.DataFrame = field(default_factory=gather)  # of the inputs, each about a year or none

    def run(
        self, years: Sequence[int], rows: pl.DataFrame, models: Mapping[str, Model], workers: Workers
    ) -> Iterator[Update]:
        """One update a year."""
        ledger = f"SELECT fiscal_year, {self.table.unit[-1]}, fingerprint FROM ledger WHERE asset = ?"
        done = {
            (year, name): mark for year, name, mark in self.warehouse.query(ledger, [self.table.name]).rows()
        }
        views = {name: model.view(rows) for name, model in models.items()}
        skipped = {year: left_out(rows.filter(fiscal_year=year)) for year in years}

        def tasks() -> Iterator[partial[tuple[Job, Result | CannotTrain | None]]]:
            for year, (name, model) in ((year, item) for year in years for item in models.items()):
                part = split(views[name], year)
                if part.present.is_empty() and skipped[year].is_empty() and (year, name) not in done:
                    continue
                part = part._replace(past=part.past if model.latest is None else part.past.tail(model.latest))
                learned_from = fingerprint(part.past, model.version)
                folder = self.warehouse.home / "models" / self.table.name / str(year) / name
                job = Job(
                    year, name, fingerprint(learned_from, part.present, skipped[year]), folder / learned_from
                )
                if done.get((year, name)) != job.fingerprint:
                    kept = job.fit.read_bytes() if job.fit.exists() else None
                    yield partial(
                        _work, job, partial(run_model, model.fit, part, kept) if part.present.height else None
                    )

        yield self._update({}, gather())  # the problems of no year, even if no year has work
        for year, results in groupby(workers.map(call, tasks()), key=lambda result: result[0].year):
            yield self._update(dict(results), skipped[year])

    def _update(self, results: Mapping[Job, Result | CannotTrain | None], skipped: pl.DataFrame) -> Update:
        label = self.table.unit[-1]
        is_due = pl.col("fiscal_year").is_in([job.year for job in results]).fill_null(True)
        forecasts, problems = [], [self.problems.filter(is_due), skipped]
        shares: list[tuple[int, str, str, str, str, float]] = []
        for job, result in results.items():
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
        units = pl.DataFrame(
            [job[:3] for job in results],
            {"fiscal_year": pl.Int32, label: pl.String, "fingerprint": pl.String},
            orient="row",
        )
        return Update(
            units,
            pl.concat(forecasts) if forecasts else pl.DataFrame(),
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


def _work(job: Job, run: partial[Result | CannotTrain] | None) -> tuple[Job, Result | CannotTrain | None]:
    return job, run() if run else None


def _keep(path: Path, fitted: bytes) -> None:
    if not path.exists():
        path.parent.mkdir(parents=True, exist_ok=True)
        draft = path.parent.with_name(f"{uuid4().hex}.part")
        draft.write_bytes(fitted)
        for outdated in path.parent.iterdir():
            outdated.unlink(missing_ok=True)
        draft.replace(path)
