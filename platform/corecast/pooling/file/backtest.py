"""Walk through a table of dated forecasts, pooling each question with what was known before it."""

from typing import NamedTuple

import numpy as np
import polars as pl

from corecast.pooling.model import intervals
from corecast.pooling.model.predictive import METHODS, Engine, Pool, fit
from corecast.pooling.model.record import forecaster_errors
from corecast.pooling.model.rubin import Pooling, Priors

MIN_OUTCOMES = 12
LATEST = 3000  # questions to learn from
REFITS = {3650: "1y", 730: "1q", 90: "1mo", 0: "1d"}  # how often, from so many days of history on
SLOW, FAST = 12, 2  # the half-lives of a series' recent errors, in dates with outcomes

asked, known = pl.col("asked"), pl.col("outcome_date")


class Walk(NamedTuple):
    """The result of a walk-forward backtest, with the `latest` pool fitted."""

    adjusted: pl.DataFrame  # the rows that had a record, as `Pool.adjusted` gives them
    predictions: pl.DataFrame  # one row a question and method
    latest: Pool | None


def walk(rows: pl.DataFrame, engine: Engine, priors: Priors, pooling: Pooling) -> Walk:
    """Pool each question by every method, fitted on earlier outcomes alone.

    The record is fitted anew each year, or more often in a short history.
    """
    rows = _with_scales(_without_copies(rows.with_columns(asked=pl.max("date").over("question"))))
    adjusted, predictions, pool = [], [], None
    for (start,), present in rows.sort("start", "question", "line").group_by("start", maintain_order=True):
        past = rows.filter(known < start, pl.col("outcome").is_not_null())
        past = past.filter(pl.struct("outcome_date", "question").rank("dense", descending=True) <= LATEST)
        if past["question"].n_unique() < MIN_OUTCOMES:
            continue
        past = past.with_columns(year=asked.dt.truncate(present["every"][0]))  # what may go wrong together
        for method in reversed(METHODS):
            pool = fit(past, method, engine, priors, pooling)
            predictions.append(pool.predict(present).with_columns(method=pl.lit(method)))
        assert pool
        adjusted.append(pool.adjusted(present))
    if not adjusted:
        return Walk(rows.clear(), pl.DataFrame(), None)
    questions = rows.unique("question").select("question", "asked", "outcome")
    return Walk(
        pl.concat(adjusted),
        pl.concat(predictions).join(questions, on="question", maintain_order="left"),
        pool,
    )


def with_past_errors(early: pl.DataFrame, rows: pl.DataFrame) -> pl.DataFrame:
    """Fill each missing standard error with the forecaster's shrunken past error.

    This serves the `early` rows, from before there is enough to fit.
    """
    day = pl.max("date").over("question")
    errors = rows.with_columns(
        known.fill_null(day), error=pl.col("forecast") - pl.col("outcome"), kind=pl.lit("")
    )
    errors, found = errors.drop_nulls("error"), [early.clear()]
    for (start, series), present in early.group_by(day, "series"):
        past = errors.filter(known < start, series=series)
        if usual := float(np.sqrt(past.select((pl.col("error") ** 2).mean()).item() or 0)):
            record = forecaster_errors(past.with_columns(pl.col("error") / usual))
            own = pl.col("forecaster").replace_strict(record["forecaster"], record["se"], default=1.0)
            present = present.with_columns(pl.col("se").fill_null(own * usual))
        found.append(present)
    return pl.concat(found).sort("question", "line")


def score(predictions: pl.DataFrame) -> pl.DataFrame:
    """Each method's error, CRPS and coverage, in the forecasts' own units."""
    scored = intervals.with_crps(predictions.drop_nulls("outcome")).with_columns(scale=1.0)
    error = (pl.col("estimate") - pl.col("outcome")).abs()
    found = scored.group_by("method").agg(n=pl.len(), mae=error.mean(), **intervals.scores())
    return found.sort(pl.col("method").cast(pl.Enum(METHODS)))


def _with_scales(rows: pl.DataFrame) -> pl.DataFrame:
    """Add each question's `scale`, its `risk_*` columns, and the `start` of the period that one fit serves.

    The scale is its series' recent error, as known on its day; at first, that of all series.
    """
    stated = pl.col("se").log().mean().over("question")
    elapsed = (asked - asked.min()).dt.total_days()
    rows = rows.with_columns(
        outcome_date=known.fill_null(asked),
        every=pl.coalesce(pl.when(elapsed >= days).then(pl.lit(every)) for days, every in REFITS.items()),
        kind=pl.lit(""),
        trust=pl.col("trust") * (2 * (stated - pl.col("se").log())).exp().fill_null(1),
        stated=stated,
    )
    questions = rows.group_by("question", "series", "asked", "outcome_date").agg(
        miss=(pl.median("forecast") - pl.first("outcome")).abs()
    )

    def recent(series: pl.DataFrame, least: int) -> pl.DataFrame:
        errors = (
            series.drop_nulls("miss")
            .sort("outcome_date", "question")
            .group_by("series", "outcome_date", maintain_order=True)
            .agg(pl.mean("miss"))
        )
        means = {
            name: pl.col("miss").ewm_mean(half_life=life, min_samples=least).over("series")
            for name, life in (("scale", SLOW), ("fast", FAST))
        }
        found = series.sort("asked").join_asof(
            errors.select("series", asked="outcome_date", **means),
            on="asked",
            by="series",
            allow_exact_matches=False,
            check_sortedness=False,
        )
        return found.filter(pl.col("scale") > 0).select("question", "scale", "fast")

    scales = pl.concat([recent(questions, 3), recent(questions.with_columns(series=0), 1)])
    rows = rows.join(scales.unique("question", keep="first"), on="question", maintain_order="left")
    return rows.with_columns(
        risk_recent=(pl.col("fast") / pl.col("scale") + 0.1).log(),
        risk_stated=pl.col("stated") - pl.col("scale").log(),
        start=asked.dt.truncate(pl.col("every")),
    )


def _without_copies(rows: pl.DataFrame) -> pl.DataFrame:
    """Keep one of any forecasters whose forecasts have been identical from their first on."""
    history_hash = (pl.struct("question", "forecast", "se").hash() // 2**24).cum_sum().over("forecaster")
    dated = rows.sort("asked", "question", "line").with_columns(forecasts_made=history_hash)
    return dated.unique(["question", "forecasts_made"], keep="first").sort("question", "line")
