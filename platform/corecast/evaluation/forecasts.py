"""Scores of the forecasts that are made at every report, each beside the seasonal random walk's."""

from collections.abc import Iterable
from datetime import date

import polars as pl

from corecast.base.keys import FILING
from corecast.base.periods import FIRST_TEST_YEAR
from corecast.evaluation.scores import error_scores, rounded, scaled_error, size_third
from corecast.forecasting.quarterly.horizons import DIGITS, THIS_YEAR
from corecast.forecasting.quarterly.scoring import MODEL
from corecast.learning.quantiles import QUANTILE_LEVELS
from corecast.pooling.model import intervals
from corecast.xbrl.panel import has_joined, without_document_lines

KEY = [*FILING, "horizon", "target"]
NEEDS = [*KEY, "model", *QUANTILE_LEVELS, "chance_up", "year_before"]  # of `forecasts`
FIRST_TEST_DAY = date(FIRST_TEST_YEAR, 7, 1)
OUTCOME_NEEDS = [
    *(*KEY, "fiscal_year", "fiscal_quarter", "forecast_known_at"),
    *("scale", "year_before", "actual", "from_document"),
]
PARTS = [  # SQL for forecasts that can be scored apart from the others, which bounds the memory
    f"known_at >= '{FIRST_TEST_DAY}' AND target = '{target}' AND horizon {sign} 'next_quarter'"
    for target in DIGITS
    for sign in ("=", "<>")
]
SECTORS = {"utilities": (4900, 4999), "banks and insurers": (6000, 6499), "property": (6500, 6799)}
REPORTS = {1: "first 10-Q", 2: "second 10-Q", 3: "third 10-Q", 4: "10-K"}

outcome, filed = pl.col("outcome"), pl.col("forecast_known_at")


def scores(
    forecasts: Iterable[pl.DataFrame], outcomes: pl.DataFrame, companies: pl.DataFrame
) -> pl.DataFrame:
    """For the panel's reports of the test period, by segment, where `corecast` has a forecast.

    The forecasts may come in `PARTS`.
    """
    tested = _tested(outcomes, companies)
    return pl.concat(_scores(part, tested) for part in forecasts)


def _scores(forecasts: pl.DataFrame, tested: pl.DataFrame) -> pl.DataFrame:
    rows = tested.join(forecasts.drop("year_before"), on=KEY).join(_walk(forecasts), on=KEY, how="left")
    ranged = intervals.with_crps(rows.drop_nulls("lo80"))
    rows = rows.join(ranged.select(*KEY, "model", "crps"), on=[*KEY, "model"], how="left")
    has_walk = pl.col("walk").is_not_null()
    walk_error = scaled_error("walk").mean()
    measures = (
        error_scores()
        | intervals.scores(cap=1)
        | {
            "gain": pl.when(walk_error > 0).then(
                1 - scaled_error("estimate").filter(has_walk).mean() / walk_error
            ),
            "auc": _auc(),
        }
    )
    segments = [
        pl.lit("all"),
        *(pl.format(f"{name}: {{}}", name) for name in ("report", "size", "sector", "year")),
    ]
    span = {"first_filed": filed.min(), "last_filed": filed.max(), "n": pl.len()}
    groups = (rows.lazy().group_by("horizon", "target", "model", segment=segment) for segment in segments)
    return pl.concat(each.agg(**span, **rounded(measures)).collect() for each in groups)


def _walk(forecasts: pl.DataFrame) -> pl.DataFrame:
    """Each quarter ahead as it was a year before. For either kind of year, that is the last twelve months."""
    past = forecasts.filter(pl.col("model") == MODEL, pl.col("horizon") != THIS_YEAR).select(
        *KEY, walk="year_before"
    )
    return pl.concat([past, past.filter(horizon="next_12_months").with_columns(horizon=pl.lit(THIS_YEAR))])


def _tested(outcomes: pl.DataFrame, companies: pl.DataFrame) -> pl.DataFrame:
    rows = without_document_lines(outcomes).filter(has_joined(companies), filed >= FIRST_TEST_DAY)
    sizes = (
        rows.filter(target="net_income").group_by(*FILING, "fiscal_year").agg(total_assets=pl.first("scale"))
    )
    sectors = (
        pl.when(pl.col("sic").is_between(low, high)).then(pl.lit(name))
        for name, (low, high) in SECTORS.items()
    )
    return (
        rows.join(sizes.select(*FILING, size=size_third), on=FILING)
        .join(companies.select("cik", "sic"), on="cik")
        .select(
            *(*KEY, "scale", "size", "year_before", "forecast_known_at"),
            outcome="actual",
            report=pl.col("fiscal_quarter").replace_strict(REPORTS, return_dtype=pl.String),
            sector=pl.coalesce(*sectors, pl.lit("the rest")),
            year="fiscal_year",
        )
    )


def _auc() -> pl.Expr:
    """The chance that a rise had a higher `chance_up` than a fall, from the ranks of the rises."""
    is_known = pl.col("chance_up").is_not_null()
    rose, rank = (
        (outcome > pl.col("year_before")).filter(is_known),
        pl.col("chance_up").filter(is_known).rank(),
    )
    rises, falls = rose.sum().cast(pl.Float64), (~rose).sum()
    return pl.when(rises * falls > 0).then(((rank * rose).sum() - rises * (rises + 1) / 2) / (rises * falls))
