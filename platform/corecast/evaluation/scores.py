"""One table a question, by fiscal year. A year's rivals are scored on the rows that they all cover."""

import polars as pl

from corecast.forecasting.outcomes import DIRECTIONS, LEVELS, SCALES
from corecast.xbrl.fundamentals import YEAR

outcome = pl.col("outcome")
is_common = pl.len().over(*YEAR, "target") == pl.col("rival").n_unique().over("fiscal_year", "target")


def auc(score: pl.Expr, is_up: pl.Expr) -> pl.Expr:
    """The chance that a rise scores above a fall, ties counting half. Null without both."""
    ups = is_up.cast(pl.Float64).sum()
    pairs = ups * (pl.len() - ups)
    return pl.when(pairs > 0).then((score.rank().filter(is_up).sum() - ups * (ups + 1) / 2) / pairs)


def direction(years: pl.DataFrame, predictions: pl.DataFrame) -> pl.DataFrame:
    chance = pl.col("probability")
    scored = _scored(years, predictions, "model", "probability")
    return _by_year(
        scored,
        "model",
        share_up=outcome.mean(),
        auc=auc(chance, outcome == 1),
        brier=((chance - outcome) ** 2).mean(),
    )


def levels(years: pl.DataFrame, forecasts: pl.DataFrame) -> pl.DataFrame:
    long = forecasts.unpivot(LEVELS, index=[*YEAR, "model"], variable_name="target", value_name="estimate")
    return _by_year(_scored(years, long, "model", "estimate"), "model", **_errors())


def core_earnings(years: pl.DataFrame, core: pl.DataFrame) -> pl.DataFrame:
    """Each method's core earnings, and reported net income, as guesses of next year's net income."""
    measures = pl.concat(
        [
            core.select(*YEAR, "method", estimate="core_earnings"),
            core.unique(YEAR).select(*YEAR, method=pl.lit("net_income"), estimate="net_income"),
        ]
    ).with_columns(target=pl.lit("net_income"))
    return _by_year(_scored(years, measures, "method", "estimate"), "method", **_errors())


def pooling(years: pl.DataFrame, pooled: pl.DataFrame) -> pl.DataFrame:
    intervals = {}
    for level in (80, 95):
        low, high = pl.col(f"lo{level}"), pl.col(f"hi{level}")
        intervals[f"coverage{level}"] = outcome.is_between(low, high).mean()
        intervals[f"width{level}"] = ((high - low) / pl.col("scale")).median()
    return _by_year(_scored(years, pooled, "method", "estimate"), "method", **_errors(), **intervals)


def _errors() -> dict[str, pl.Expr]:
    error = ((pl.col("estimate") - outcome).abs() / pl.col("scale")).clip(upper_bound=1)
    return {"mae": error.mean(), "median_error": error.median()}


def _scored(years: pl.DataFrame, forecasts: pl.DataFrame, rival: str, value: str) -> pl.DataFrame:
    panel = years.filter("in_panel", pl.col("total_assets") > 0)
    outcomes = pl.concat(
        panel.select(
            *YEAR,
            target=pl.lit(target),
            outcome=pl.col(f"next_{target}").cast(pl.Float64),
            scale=SCALES.get(target, pl.lit(1.0)),
        )
        for target in (*DIRECTIONS, *LEVELS)
    )
    scored = forecasts.drop_nulls(value).join(outcomes.drop_nulls(), on=[*YEAR, "target"])
    return scored.with_columns(rival=rival).filter(is_common).sort(YEAR)


def _by_year(scored: pl.DataFrame, rival: str, **scores: pl.Expr) -> pl.DataFrame:
    # Rounding hides the order in which threads added the rows up, so that a rerun changes no digit.
    rounded = {name: score.round(10) for name, score in scores.items()}
    return scored.group_by("fiscal_year", "target", rival).agg(n=pl.len(), **rounded)
