"""`corecast.pool`: any table of forecasts in, one forecast a group out."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal, get_args

import numpy as np
import polars as pl

from corecast.base.errors import CorecastError
from corecast.pooling.file import backtest, sheet
from corecast.pooling.model import consensus, predictive, rubin
from corecast.pooling.model.intervals import SHOWN
from corecast.pooling.model.predictive import Engine
from corecast.pooling.model.rubin import Pooling, Priors

if TYPE_CHECKING:
    from altair import TopLevelMixin

MAX_SAMPLED = 50  # groups
OWN = ("question", "forecaster", "forecast", "se")


@dataclass(frozen=True, eq=False)
class Pooled:
    """The result of `pool`.

    `mean` and its intervals are the consensus. The `predictive_*` intervals are for the outcome.
    """

    table: sheet.ForecastTable  # with the forecasts and standard errors that were pooled
    groups: pl.DataFrame
    priors: Priors
    pooling: Pooling
    is_log: bool = False
    backtest: pl.DataFrame | None = None  # the scores of each method
    predictions: pl.DataFrame | None = None  # what was scored
    record: pl.DataFrame | None = None  # the latest track record, in typical errors
    diagnostics: Mapping[str, float] = field(default_factory=dict)  # of that record, from PyMC

    mean = property(lambda self: self._figure("mean"))
    lo95 = property(lambda self: self._figure("lo95"))
    hi95 = property(lambda self: self._figure("hi95"))
    spread = property(lambda self: self._figure("spread"))

    @property
    def notes(self) -> list[str]:
        return self.table.notes

    def summary(self) -> pl.DataFrame:
        """One row a group."""
        return self._labelled(self.groups)

    @cached_property
    def forecasters(self) -> pl.DataFrame:
        """Each forecast with its shrunken estimate and pooling factor."""
        return self._labelled(consensus.views(self.table.rows.select(OWN), self.priors, self.pooling))

    def leave_one_out(self) -> pl.DataFrame:
        """The consensus without each forecaster, and the log density that it gives their forecast."""
        rows = self._several().select(OWN)
        if rows.is_empty() or self.pooling == "none":
            raise CorecastError(
                "Leaving one out needs two forecasters in a group, and partial or full pooling."
            )
        return self._labelled(_left_out(rows, self.priors, self.pooling))

    def compare(self) -> pl.DataFrame:
        """Compare partial with full pooling.

        The higher `elpd` better predicts a forecaster who was left out.
        """
        rows, several, found = self.table.rows, self._several().select(OWN), []
        for pooling in ("partial", "full"):
            each = consensus.describe(rows, self.priors, pooling).select("question", "mean", "lo95", "hi95")
            scores = _left_out(several, self.priors, pooling).group_by("question").agg(pl.sum("elpd"))
            found.append(
                each.join(scores, on="question", how="left").insert_column(1, pl.lit(pooling).alias("model"))
            )
        return self._labelled(pl.concat(found).sort("question", maintain_order=True))

    def prior_predictive(self, draws: int = 1000, seed: int = 0) -> pl.DataFrame:
        """The forecasts that the priors alone expect: one row a draw and forecaster."""
        found = []
        for rows in self.table.rows.select(OWN).partition_by("question"):
            values = rubin.prior_draws(
                rows["forecast"].to_numpy(), rows["se"].to_numpy(), self.priors, draws, seed
            )
            grid = pl.DataFrame({"draw": range(draws)}).join(rows, how="cross", maintain_order="left_right")
            found.append(grid.with_columns(forecast=values.ravel()).drop("se"))
        return self._labelled(pl.concat(found))

    def plot(
        self, path: str | Path | None = None, kind: Literal["forest", "comparison"] = "forest"
    ) -> "TopLevelMixin":
        """An Altair chart of the last groups. With a path, it is also saved as HTML, PNG, SVG or PDF."""
        from corecast.pooling.file import plots

        last = self.last(plots.MAX_GROUPS)

        def forecasters(pooling: Pooling) -> pl.DataFrame:
            return replace(last, pooling=pooling).forecasters

        return plots.draw(
            kind, self.table.labels.columns[1:], last.summary(), forecasters, self.pooling, path
        )

    def last(self, count: int) -> "Pooled":
        """The result for only the last `count` groups."""
        groups = self.groups.tail(count)
        rows = self.table.rows.filter(pl.col("question").is_in(groups["question"].implode()))
        return replace(self, table=replace(self.table, rows=rows), groups=groups)

    def _several(self) -> pl.DataFrame:
        return self.table.rows.filter(pl.len().over("question") > 1)

    def _figure(self, name: str) -> float | None:
        if self.groups.height > 1:
            raise CorecastError(
                f"There are {self.groups.height:,} groups, each with its {name}: see summary()."
            )
        return self.summary()[name].item()

    def _labelled(self, rows: pl.DataFrame) -> pl.DataFrame:
        """The rows with their groups' own labels in place of `question`, and with logs undone."""
        if self.is_log:
            levels = r"^(forecast|shrunken|mean(_without)?|(predictive_)?(estimate|lo\d+|hi\d+))$"
            rows = rows.with_columns(pl.col(levels).exp())
        found = self.table.labels.join(rows, on="question", maintain_order="right", suffix="_pooled")
        return found.drop("question")


def pool(
    forecasts: Any,
    *,
    by: str | Sequence[str] = (),
    pooling: Pooling = "partial",
    prior_mean: tuple[float, float] | None = None,
    prior_spread: float | None = None,
    engine: Engine = "exact",
    half_life: float = 90,
    noise: float = 0,
    volatility: bool = False,
) -> Pooled:
    """Pool a frame or file of `forecaster`, `forecast` and `se`. docs/pooling.md has the other columns.

    `prior_mean` is a mean and a standard deviation, and `prior_spread` the scale of a half-Cauchy. `noise` is
    the outcome's standard deviation about its expected value. With `volatility`, logs are pooled.
    """
    _check(pooling, engine, prior_mean, prior_spread, half_life, noise)
    if volatility and prior_mean:
        if prior_mean[0] <= 0:
            raise CorecastError("The prior mean of a volatility must be above zero, such as 0.2,0.05.")
        prior_mean = math.log(prior_mean[0]), prior_mean[1] / prior_mean[0]
    priors = Priors(prior_mean, prior_spread)
    table = sheet.read(forecasts, by.split(",") if isinstance(by, str) else by, half_life)
    if volatility:
        table = _in_logs(table)
    rows = table.rows
    walk = _walk(table, engine, replace(priors, relative_spread=predictive.PRIORS.relative_spread), pooling)
    stated = rows.join(walk.adjusted, on="question", how="anti", maintain_order="left")
    stated = _with_standard_errors(stated, table, has_record=bool(walk.latest))
    stated = stated.with_columns(se=pl.col("se") / pl.col("trust").sqrt())
    predicted = [consensus.predict_without_record(stated, priors, pooling, noise)] if stated.height else []
    if walk.latest:
        priors, record = walk.latest.priors, walk.latest.record
        predicted.append(walk.predictions.filter(method="corecast"))
    elif (rows.group_by("question").len()["len"] == 1).any():
        table.notes.append("A lone forecaster is their own consensus, and shows no spread of views.")
    used = pl.concat([each.select(OWN) for each in (stated, walk.adjusted)]).sort(
        "question", maintain_order=True
    )
    groups = used.group_by("question", maintain_order=True).agg(forecasters=pl.len())
    groups = groups.hstack(consensus.describe(used, priors, pooling).drop("question"))
    if engine == "pymc" and not walk.latest and pooling != "none":
        groups = _sampled(groups, used, priors, pooling)
    ends = pl.concat(
        each.select("question", pl.col("estimate", *SHOWN).name.prefix("predictive_")) for each in predicted
    )
    groups = groups.join(ends, on="question", maintain_order="left")
    found = Pooled(replace(table, rows=used), groups, priors, pooling, volatility)
    if not walk.latest:
        return found
    return replace(
        found,
        backtest=backtest.score(walk.predictions),
        predictions=found._labelled(walk.predictions),
        record=record.forecasters.drop("kind").sort("weight", "forecaster", descending=[True, False]),
        diagnostics=record.diagnostics,
    )


def _check(
    pooling: str,
    engine: str,
    mean: Sequence[float] | None,
    spread: float | None,
    half_life: float,
    noise: float,
) -> None:
    for name, value, choices in (("pooling", pooling, Pooling), ("engine", engine, Engine)):
        if value not in get_args(choices):
            raise CorecastError(
                f"The {name} cannot be {value!r}. Give one of {', '.join(get_args(choices))}."
            )
    if mean is not None and (
        np.shape(mean) != (2,) or not math.isfinite(mean[0]) or not 0 < mean[1] < math.inf
    ):
        raise CorecastError("The prior mean is a mean and a standard deviation above zero, such as 0.08,0.2.")
    for name, size in (("prior spread", spread), ("half-life", half_life), ("noise", noise or None)):
        if size is not None and not 0 < size < math.inf:
            raise CorecastError(f"The {name} cannot be {size}. Give a number above zero.")


def _in_logs(table: sheet.ForecastTable) -> sheet.ForecastTable:
    levels = pl.col("forecast", "outcome", "low")
    table.refuse(pl.any_horizontal(levels <= 0), "a volatility must be above zero. Correct that row")
    se = pl.coalesce(
        (pl.col("high") / pl.col("low")).log() / sheet.RANGE_90, pl.col("se") / pl.col("forecast")
    )
    table.notes.append(
        "Volatilities are pooled as logs, so the standard errors, spread and scores are relative."
    )
    return replace(table, rows=table.rows.with_columns(levels.log(), se=se))


def _walk(table: sheet.ForecastTable, engine: Engine, priors: Priors, pooling: Pooling) -> backtest.Walk:
    rows = table.rows
    if not rows["outcome"].count():
        return backtest.Walk(rows.clear(), pl.DataFrame(), None)
    table.refuse(
        pl.col("date").is_null(), "it has no date, which outcomes need to form a record. Add that column"
    )
    undated = pl.col("outcome").is_not_null() & pl.col("outcome_date").is_null()
    if rows["outcome_date"].count():
        table.refuse(undated, "its outcome has no date. Fill that in")
    else:
        table.notes.append(
            "Each outcome is taken to be known the day after its last forecast. If it came later, "
            "the backtest flatters the pool: add a column outcome_date."
        )
    walk = backtest.walk(rows, engine, priors, "partial" if pooling == "none" else pooling)
    if not walk.latest:
        table.notes.append(f"Weights and a backtest need {backtest.MIN_OUTCOMES} earlier outcomes.")
    return walk


def _with_standard_errors(early: pl.DataFrame, table: sheet.ForecastTable, has_record: bool) -> pl.DataFrame:
    """The rows that no fitted record covers, less the groups that can only train one."""
    lacks = pl.col("se").is_null()
    if table.rows["outcome"].count() and early["se"].has_nulls():
        early = backtest.with_past_errors(early, table.rows)
        trains = lacks.any().over("question") & pl.col("outcome").is_not_null()
        if (count := early.filter(trains)["question"].n_unique()) and (
            has_record or early.filter(~trains).height
        ):
            table.notes.append(
                f"Groups with no standard errors and no earlier outcome only train: {count:,}."
            )
            early = early.filter(~trains)
    fault = "there is no standard error. Give se, a 90% range as low and high, or earlier outcomes with dates"
    sheet.refuse(early, table.where, lacks, fault)
    return early


def _sampled(groups: pl.DataFrame, rows: pl.DataFrame, priors: Priors, pooling: Pooling) -> pl.DataFrame:
    if groups.height > MAX_SAMPLED:
        raise CorecastError(
            f"PyMC takes seconds a group, so it checks up to {MAX_SAMPLED}. Use the exact engine."
        )
    from corecast.pooling.model.sampling import sample_consensus

    found = pl.DataFrame(
        sample_consensus(each["forecast"].to_numpy(), each["se"].to_numpy(), priors, pooling)
        for each in rows.partition_by("question")
    )
    return groups.with_columns(found)


def _left_out(rows: pl.DataFrame, priors: Priors, pooling: Pooling) -> pl.DataFrame:
    found = [rows.clear().with_columns(mean_without=0.0, elpd=0.0)]
    for each in rows.partition_by("question"):
        forecasts = each["forecast"].to_numpy()
        others = rubin.left_out(forecasts, each["se"].to_numpy(), priors, pooling)
        found.append(each.with_columns(mean_without=others.mean, elpd=others.log_density(forecasts)))
    return pl.concat(found)
