"""Errors of level forecasts, and the outcomes and segments that every score uses."""

import polars as pl

from corecast.base.keys import COMPANY_YEAR
from corecast.base.periods import FIRST_TEST_YEAR
from corecast.forecasting.targets import DIRECTIONS, LEVELS, SCALES

SIZES = ("small", "middle", "large")
DIVISIONS = {  # each ends before this SIC code
    "farming, mining and building": 2000,
    "manufacturing": 4000,
    "transport and utilities": 5000,
    "trade": 6000,
    "finance": 7000,
    "services": 9000,
}
SPAN = {"first_year": pl.min("fiscal_year"), "last_year": pl.max("fiscal_year"), "n": pl.len()}

outcome = pl.col("outcome")
# A year with no EPS is not scored on EPS. If the company is named, its document changes those forecasts.
has_eps = pl.col("eps_diluted").is_not_null()
_third = 3 * (pl.col("total_assets").rank("min") - 1) // pl.len()
size_third = _third.over("fiscal_year").replace_strict(dict(enumerate(SIZES)), return_dtype=pl.String)


def levels(years: pl.DataFrame, forecasts: pl.DataFrame) -> tuple[pl.DataFrame, pl.DataFrame]:
    """Each model's errors and coverage: by year, and over the test years by segment."""
    long = pl.concat(
        forecasts.select(
            *COMPANY_YEAR, "model", target=pl.lit(t), estimate=t, low=f"{t}_q10", high=f"{t}_q90"
        )
        for t in LEVELS
    )
    walk = long.filter(model="random_walk").select(*COMPANY_YEAR, "target", walk="estimate")
    rows = with_outcomes(
        years, long.drop_nulls("estimate").join(walk, on=[*COMPANY_YEAR, "target"], how="left")
    )
    walk_error = scaled_error("walk").mean()
    scores = error_scores() | {
        "gain": pl.when(walk_error > 0).then(1 - scaled_error("estimate").mean() / walk_error),
        "coverage80": outcome.is_between("low", "high").mean(),
    }
    overall = by_segment(rows).group_by("target", "model", "segment").agg(**SPAN, **rounded(scores))
    return rows.group_by("fiscal_year", "target", "model").agg(n=pl.len(), **rounded(scores)), overall


def with_outcomes(years: pl.DataFrame, forecasts: pl.DataFrame) -> pl.DataFrame:
    """The panel's forecasts whose `outcome` is known, with its `scale`, and the size and industry."""
    panel = years.filter("in_panel", pl.col("total_assets") > 0)
    outcomes = pl.concat(
        panel.select(
            *COMPANY_YEAR,
            target=pl.lit(target),
            outcome=pl.when(has_eps | (target == "net_income")).then(f"next_{target}").cast(pl.Float64),
            scale=SCALES.get(target, pl.lit(1.0)),
            size=size_third,
            industry=pl.coalesce(
                *(pl.when(pl.col("sic") < end).then(pl.lit(name)) for name, end in DIVISIONS.items()),
                pl.lit("other"),
            ),
        )
        for target in (*DIRECTIONS, *LEVELS)
    )
    return forecasts.join(outcomes.drop_nulls(), on=[*COMPANY_YEAR, "target"]).sort(COMPANY_YEAR)


def by_segment(rows: pl.DataFrame) -> pl.DataFrame:
    """The test years' rows, once under each `segment` that they belong to."""
    rows = rows.filter(pl.col("fiscal_year") >= FIRST_TEST_YEAR)
    segments = (pl.lit("all"), "size: " + pl.col("size"), "industry: " + pl.col("industry"))
    return pl.concat(rows.with_columns(segment=segment) for segment in segments)


def scaled_error(estimate: str) -> pl.Expr:
    return ((pl.col(estimate) - outcome).abs() / pl.col("scale")).clip(upper_bound=1)


def error_scores() -> dict[str, pl.Expr]:
    """The mean and the median absolute error of `estimate`, each error scaled and capped at 1."""
    return {"mae": scaled_error("estimate").mean(), "median_error": scaled_error("estimate").median()}


def rounded(scores: dict[str, pl.Expr]) -> dict[str, pl.Expr]:
    """The scores, rounded.

    That hides the order in which threads added the rows up, so that a rerun changes no digit.
    """
    return {name: score.round(10) for name, score in scores.items()}
