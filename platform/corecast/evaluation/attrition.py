"""Account for every company-year, from its 10-K to the test sample of the `corecast` model."""

from typing import NamedTuple

import polars as pl

from corecast.base.forms import is_10k
from corecast.base.keys import COMPANY_YEAR
from corecast.base.periods import FIRST_TEST_YEAR
from corecast.evaluation import scores
from corecast.forecasting.sample import can_forecast
from corecast.forecasting.targets import DIRECTIONS, LEVELS
from corecast.sources.tables import without_absorbed
from corecast.xbrl.panel import is_trainable

MODEL = "corecast"
ROW = [*COMPANY_YEAR, "target"]
TARGETS = pl.DataFrame({"target": [*DIRECTIONS, *LEVELS]})


class SampleFilter(NamedTuple):
    """One filter of the sample: why rows leave, and which stay."""

    reason: str
    stays: pl.Expr
    explained_by: tuple[str, ...] = ()  # the assets whose problems give the detail


FILTERS = [
    SampleFilter("All companies, and their years with a 10-K", pl.lit(True)),
    SampleFilter(
        "The company has no 10-K, or its file could not be read",
        pl.col("fiscal_year").is_not_null(),
        ("companies", "documents", "fact_files", "xbrl_facts"),
    ),
    SampleFilter("No XBRL figures for a full year", pl.col("has_figures"), ("fundamentals",)),
    SampleFilter("Figures only from an amendment or a document", is_trainable),
    SampleFilter("Not in that year's panel", pl.col("in_panel")),
    # A forecast from an earlier run is scored until a run replaces it.
    SampleFilter("No net income, positive assets or filing date", can_forecast | pl.col("forecast")),
    SampleFilter(
        "No forecast: too little to train on, or not asked for",
        pl.col("forecast"),
        ("direction_predictions", "earnings_forecasts"),
    ),
    SampleFilter("No 10-K for the following full year", pl.col("outcome_year").is_not_null()),
    SampleFilter("The outcome or its scale cannot be measured", pl.col("scored")),
    SampleFilter(f"Before the test years, which start in {FIRST_TEST_YEAR}", pl.col("tested")),
]
REASON = pl.col("step").replace_strict(
    {number: step.reason for number, step in enumerate(FILTERS)}, return_dtype=pl.String
)


def sample(
    companies: pl.DataFrame,
    filings: pl.DataFrame,
    years: pl.DataFrame,
    predictions: pl.DataFrame,
    forecasts: pl.DataFrame,
    problems: pl.DataFrame,
) -> pl.DataFrame:
    """The step at which each company-year left. A company with no known year has one row, of a null year."""
    made = pl.concat(
        [predictions.filter(model=MODEL).select(ROW)]
        + [
            forecasts.filter(model=MODEL).drop_nulls(t).select(*COMPANY_YEAR, target=pl.lit(t))
            for t in LEVELS
        ]
    )
    scored = scores.with_outcomes(years, made)
    tested = scores.by_segment(scored).filter(segment="all")
    reported = (
        pl.concat([filings.filter(is_10k).select(COMPANY_YEAR), years.select(COMPANY_YEAR)])
        .drop_nulls()
        .unique()
    )
    unlisted = problems.filter(asset="companies")  # candidates for the panel that could not be looked up
    rows = (
        pl.concat(each.select("cik") for each in (without_absorbed(companies), unlisted, reported))
        .drop_nulls()
        .unique()
        .join(reported, on="cik", how="left")
        .join(years.with_columns(has_figures=True), on=COMPANY_YEAR, how="left")
        .join(TARGETS, how="cross")
    )
    # A company-year that has any forecast, but none per share, leaves as one that cannot be measured.
    forecast = made.select(COMPANY_YEAR).unique().join(TARGETS, how="cross")
    for name, reached in {"forecast": forecast, "scored": scored, "tested": tested}.items():
        rows = rows.join(reached.select(*ROW, pl.lit(True).alias(name)), on=ROW, how="left")
    first_failed = pl.coalesce(
        pl.when(~step.stays.fill_null(False)).then(n) for n, step in enumerate(FILTERS)
    )
    rows = rows.select(*ROW, step=first_failed).with_columns(reason=REASON)
    return rows.join(_details(rows, problems), on=ROW, how="left", nulls_equal=True)


def _details(rows: pl.DataFrame, problems: pl.DataFrame) -> pl.DataFrame:
    explains = pl.DataFrame(
        [(n, asset) for n, step in enumerate(FILTERS) for asset in step.explained_by],
        {"step": pl.Int32, "asset": pl.String},
        orient="row",
    )
    explained = problems.filter(pl.col("model").fill_null(MODEL) == MODEL).join(explains, on="asset")
    # A problem is about a company's year, or about a whole year.
    found = pl.concat(
        rows.select(*ROW, "step").join(part, on=on, nulls_equal=True).select(*ROW, "reason")
        for part, on in (
            (explained, [*COMPANY_YEAR, "step"]),
            (explained.filter(pl.col("cik").is_null()), ["fiscal_year", "step"]),
        )
    )
    return found.group_by(ROW).agg(detail=pl.col("reason").unique().sort().str.join("; "))


def attrition(rows: pl.DataFrame) -> pl.DataFrame:
    """The counts of a `sample`, by fiscal year and overall."""
    left_at, step, dated = pl.col("left_at"), pl.col("step"), pl.col("fiscal_year").is_not_null()
    stays = (left_at > step).fill_null(True)
    counts = {
        "dropped": (dated & (left_at == step)).sum(),
        "remaining": (dated & stays).sum(),
        "companies": pl.col("cik").filter(stays).n_unique(),
    }
    steps = pl.DataFrame({"step": range(len(FILTERS))})
    rows = rows.select(*ROW, left_at="step").join(steps, how="cross")
    overall = rows.group_by("target", "step").agg(**counts)
    yearly = rows.filter(dated).group_by("target", "fiscal_year", "step").agg(**counts)
    return pl.concat([overall, yearly], how="diagonal").with_columns(reason=REASON)
