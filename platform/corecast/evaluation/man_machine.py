"""Cao, Jiang, Wang and Yang's contest: each price target against what a model knew on the same day."""

from datetime import date
from itertools import permutations

import polars as pl
import polars.selectors as cs

from corecast.base.keys import COMPANY_YEAR
from corecast.base.periods import training_cutoff
from corecast.evaluation.scores import rounded, size_third
from corecast.learning.learners import DIGITS, trees
from corecast.learning.split import split_at
from corecast.market import estimates
from corecast.pooling.model import predictive
from corecast.store.codes import Code
from corecast.store.problems import gather, problem

RIVALS = ("analyst", "model", "pool", "hybrid", "history")
MIN_OUTCOMES = 100
EXTREME = 0.9  # the quantile of the rival's errors
INTANGIBLE = 0.2  # goodwill over assets
HYBRID_INPUTS = ["analyst", "model", "consensus", "gap", "past_bias", "past_error", "total_assets"]
HYBRID = {"objective": "l1", "num_iterations": 100, "learning_rate": 0.03, "num_leaves": 4, "max_bin": 31}
NO_CONTEST = "man against machine is empty: it needs --prices, and years of price targets in --analysts"

day, outcome = pl.col("date"), pl.col("outcome")


def contest(
    targets: pl.DataFrame, expected: pl.DataFrame, returns: pl.DataFrame, years: pl.DataFrame, today: date
) -> tuple[pl.DataFrame, pl.DataFrame]:
    """One row a target with each rival's forecast, and problems. The `years` are the panel's, with goodwill.

    As for the return models, year t's rivals are fitted on 30 June t and forecast until the next.
    """
    rows = _paired(targets, expected, returns, years).with_columns(
        pl.when(pl.col("outcome_known_at") <= today).then(outcome), known_at=day
    )
    found = [rows.clear().with_columns(pool=0.0, hybrid=0.0, history=0.0)]
    for (year,), own in rows.group_by("fiscal_year", maintain_order=True):
        past, present = split_at(
            training_cutoff(year),
            rows,
            cs.starts_with("outcome"),
            outcome.is_not_null(),
            pl.col("fiscal_year") == year,
        )
        found.append(own.with_columns(**_learned(past, present) if past.height >= MIN_OUTCOMES else {}))
    forecasts = pl.concat(found, how="diagonal")
    counts = {
        "repeat, are outside the panel or have no return forecast": targets.height - rows.height,
        f"have no pool or hybrid, as under {MIN_OUTCOMES} outcomes were known": forecasts[
            "pool"
        ].null_count(),
    }
    reasons = [f"{n:,} price targets {why}" for why, n in counts.items() if n]
    none = [] if forecasts.height else [problem(Code.NOTHING_TO_SCORE, NO_CONTEST)]
    return forecasts, gather(*(problem(Code.UNSCORED, reason) for reason in reasons), *none)


def _learned(past: pl.DataFrame, present: pl.DataFrame) -> dict[str, pl.Series | pl.Expr]:
    """The forecasts of the rivals that learn from past targets: `pool`, `hybrid` and `history`."""
    pooled = predictive.fit(_as_forecasts(past)).predict(_as_forecasts(present))
    inputs, leaf = past.select(HYBRID_INPUTS).to_numpy(), max(20, past.height // 20)
    (hybrid,) = trees(inputs, past["outcome"].to_numpy(), **HYBRID, min_data_in_leaf=leaf)
    return {
        "pool": pooled["estimate"].round(DIGITS),
        "hybrid": pl.Series(hybrid.predict(present.select(HYBRID_INPUTS).to_numpy())),
        "history": pl.lit(past["outcome"].median()),
    }


def scores(forecasts: pl.DataFrame) -> pl.DataFrame:
    """Score each pair of rivals, in all and in the kinds of company where people may keep an edge."""
    segments = [
        pl.lit("all"),
        pl.format("year: {}", "fiscal_year"),
        "size: " + size_third,
        (pl.col("net_income") < 0).replace_strict({True: "earnings: loss", False: "earnings: profit"}),
        (pl.col("goodwill").fill_null(0) / pl.col("total_assets") > INTANGIBLE).replace_strict(
            {True: "goodwill: heavy", False: "goodwill: light"}
        ),
    ]
    errors = forecasts.drop_nulls("outcome").with_columns((pl.col(RIVALS) - outcome).abs())
    rows = pl.concat(errors.with_columns(segment=segment.cast(pl.String)) for segment in segments).drop_nulls(
        "segment"
    )
    return pl.concat(_compare(rows.drop_nulls(pair), *pair) for pair in permutations(RIVALS, 2))


def _compare(rows: pl.DataFrame, forecaster: str, rival: str) -> pl.DataFrame:
    ours, theirs = pl.col(forecaster), pl.col(rival)
    wins, extreme = ((theirs - ours).sign() + 1) / 2, theirs.quantile(EXTREME, "linear")

    def clustered(by: str) -> pl.DataFrame:
        sums = (
            rows.with_columns(gap=wins - wins.mean().over("segment"))
            .group_by("segment", by)
            .agg(pl.sum("gap"), n=pl.len())
        )
        error = ((pl.col("gap") ** 2).sum() * pl.len() / (pl.len() - 1)).sqrt() / pl.sum("n")
        return sums.group_by("segment").agg(beat_ratio_se=pl.when(pl.len() > 1).then(error))

    se = (
        pl.concat(map(clustered, ("cik", "fiscal_year")))
        .group_by("segment")
        .agg(pl.max("beat_ratio_se").round(10))
    )
    figures = {
        "beat_ratio": wins.mean(),
        "mae": ours.mean(),
        "rival_mae": theirs.mean(),
        "extremes_avoided": (ours <= extreme).filter(theirs > extreme).mean(),
        "extremes_made": (ours > extreme).filter(theirs <= extreme).mean(),
    }
    found = rows.group_by("segment").agg(n=pl.len(), **rounded(figures)).join(se, on="segment")
    return found.with_columns(forecaster=pl.lit(forecaster), rival=pl.lit(rival))


def _paired(
    targets: pl.DataFrame, expected: pl.DataFrame, returns: pl.DataFrame, years: pl.DataFrame
) -> pl.DataFrame:
    """Each target with the last return forecast, 10-K and track record from before its day."""

    def before(rows: pl.DataFrame, known: pl.DataFrame, by: str, within: str | None = None) -> pl.DataFrame:
        return rows.join_asof(
            known.sort("date", maintain_order=True),
            on="date",
            by=by,
            tolerance=within,
            allow_exact_matches=False,
            check_sortedness=False,
        )

    own = pl.col("price_12m") / pl.col("price") - 1
    rows = (
        estimates.with_returns(targets, returns, day)
        .select(
            "cik",
            "date",
            name=pl.col("analyst").fill_null(""),
            analyst="forecast",
            outcome=pl.coalesce(own, outcome),
            outcome_known_at=pl.when(own.is_not_null())
            .then(day.dt.offset_by("1y"))
            .otherwise("outcome_known_at"),
        )
        .sort("date", "cik", "name", "analyst")
        .unique(["date", "cik", "name"], keep="last", maintain_order=True)
        .with_columns(consensus=pl.col("analyst").rolling_median_by("date", "90d").over("cik"))
    )
    model = expected.filter(model="corecast").select(*COMPANY_YEAR, date="known_at", model="expected_return")
    reports = years.sort(COMPANY_YEAR).select(
        "cik", "total_assets", "net_income", "goodwill", date="known_at"
    )
    rows = before(before(rows, model, "cik", "35d"), reports.drop_nulls("date"), "cik")
    rows = rows.drop_nulls(["model", "total_assets"])
    miss, count = (pl.col("analyst") - outcome).clip(-1, 1), pl.int_range(1, pl.len() + 1)
    records = (
        rows.drop_nulls("outcome")
        .sort("outcome_known_at", maintain_order=True)
        .select(
            "name",
            date="outcome_known_at",
            past_bias=(miss.cum_sum() / count).over("name"),
            past_error=(miss.abs().cum_sum() / count).over("name"),
        )
    )
    return before(rows, records, "name").with_columns(gap=pl.col("analyst") - pl.col("consensus"))


def _as_forecasts(rows: pl.DataFrame) -> pl.DataFrame:
    """The targets as rows for `predictive`: a question each, with the analyst's forecast and the model's."""
    return (
        rows.with_row_index("question")
        .unpivot(
            ["analyst", "model"],
            index=cs.by_name("question", "name", "outcome", "fiscal_year", require_all=False),
            variable_name="kind",
            value_name="forecast",
        )
        .with_columns(
            forecaster=pl.when(kind="model").then("kind").otherwise("analyst " + pl.col("name")),
            year="fiscal_year",
            scale=1.0,
            trust=1.0,
        )
        .sort("question", "kind")
    )
