"""Analysts' EPS forecasts and price targets, put on the same basis as the models' forecasts."""

import polars as pl

from corecast.market.months import first_close, later
from corecast.periods import days
from corecast.problems import gather, problem, problems_of
from corecast.xbrl.fundamentals import YEAR

OLDEST = 365  # days
SAME_BASIS = 1.8  # Figures that differ by this factor are taken to be on two sides of a split.
PLAUSIBLE_TARGET = 3  # times the price, or its inverse

made, day = pl.col("made"), pl.col("date")


def latest(pairs: pl.DataFrame, question: list[str], value: str) -> pl.DataFrame:
    """Each analyst's last forecast by the day the pool is `made`, with its `age`. Nameless ones all count."""
    ordered = pairs.with_columns(age=days(day, made)).filter(pl.col("age").is_between(0, OLDEST))
    last = pl.struct(*question, "analyst").is_last_distinct() | pl.col("analyst").is_null()
    return (
        ordered.sort(*question, "date", "analyst", value)
        .filter(last)
        .with_columns(forecaster=pl.format("analyst {}", pl.col("analyst").fill_null("")))
    )


def eps(years: pl.DataFrame, estimates: pl.DataFrame) -> tuple[pl.DataFrame, pl.DataFrame]:
    """The `forecast` of each analyst for company-years with `made`, `core_eps`, `lowest` and `highest`.

    A file with `actual` is on its own basis of earnings and shares. Growth is free of both, so its forecast
    growth is applied to core EPS. Any other file must be GAAP, in the shares of the 10-K.
    """
    pairs = (
        years.rename({"period_end": "ended"}).join(estimates.drop_nulls("eps"), on="cik").filter(day <= made)
    )
    reported = pairs.filter(days("ended", "period_end").abs() <= 15)
    last_guesses = pl.col("eps").filter(days(day, day.max()) <= 90)
    bases = reported.group_by(YEAR).agg(base=pl.median("actual"), guessed=last_guesses.median())
    rows = latest(pairs.filter(days("target_period_end", "period_end").abs() <= 15), YEAR, "eps")
    value, base, core = pl.col("eps"), pl.col("base"), pl.col("core_eps")
    is_own = pl.lit(estimates["actual"].count() > 0)
    was_off = apart(
        pl.col("guessed"), pl.min_horizontal("eps_diluted", core), pl.max_horizontal("eps_diluted", core)
    )
    # One miss can be a surprise. Another basis shows in the last forecasts and in the new ones.
    new = value.median().over(YEAR), pl.col("lowest"), pl.col("highest")
    is_off = pl.when(pl.col("guessed").is_null()).then(apart(*new)).otherwise(was_off & apart(*new, 1.3))
    rows = rows.join(bases, on=YEAR, how="left").with_columns(
        forecast=pl.when(is_own).then(core * value / base).otherwise(value),
        reason=pl.when(is_own & ~((base > 0) & (core > 0)).fill_null(False))
        .then(pl.lit("analysts' adjusted EPS is left out: it needs their actual, and core EPS, above zero"))
        .when(~is_own & is_off)
        .then(pl.lit("analysts' EPS is left out, as it seems to be in other shares: add an `actual` column"))
        .when(~is_own & (pl.col("rebase") != 1) & (day < pl.col("filed")))
        .then(pl.lit("analysts' EPS from before the 10-K is left out, as the shares split during the year")),
    )
    converted = "the analysts' EPS is on its own basis, so the pool applies its growth to core EPS"
    return rows.filter(pl.col("reason").is_null()), gather(
        problems_of(rows.select(*YEAR, "reason").unique(), pl.col("reason")),
        *([problem(converted)] if estimates["actual"].count() else []),
    )


def targets(estimates: pl.DataFrame, prices: pl.DataFrame) -> tuple[pl.DataFrame, pl.DataFrame]:
    """Price targets with the return that each implies, as `forecast`.

    The price is the file's own, or else the last month-end close as traded before the target's day.
    """
    closes = prices.drop_nulls("close").select("cik", "close", date="month").sort("date")
    rows = (
        estimates.drop_nulls("price_target")
        .sort("date", "cik", "analyst", "price_target")
        .join_asof(
            closes, on="date", by="cik", tolerance="35d", allow_exact_matches=False, check_sortedness=False
        )
        .with_columns(ratio=pl.col("price_target") / pl.coalesce("price", "close"))
    )
    ratio = pl.col("ratio")
    usual = ratio.fill_null(1).rolling_median_by("date", "180d").over("cik")
    is_off = ~ratio.is_between(1 / PLAUSIBLE_TARGET, PLAUSIBLE_TARGET) | (
        pl.col("price").is_null() & apart(usual, pl.lit(1.0), pl.lit(1.0))
    )
    rows = rows.with_columns(
        forecast=ratio - 1,
        reason=pl.when(ratio.is_null())
        .then(pl.lit("have no price: add a `price` column, or give --prices"))
        .when(is_off)
        .then(pl.lit("are so far from the price that they seem to be in other shares")),
    )
    counts = rows.drop_nulls("reason").group_by("cik", "reason").len().sort("cik", "reason")
    return rows.filter(pl.col("reason").is_null()), problems_of(
        counts, pl.format("{} price targets {}", "len", "reason")
    )


def with_returns(rows: pl.DataFrame, returns: pl.DataFrame, start: pl.Expr) -> pl.DataFrame:
    """Add the `outcome` of the 12 months from the first close after `start`, and when it was known."""
    return (
        rows.with_columns(month=later(first_close(start), 1))
        .join(returns, on=["cik", "month"], how="left", maintain_order="left")
        .drop("month")
    )


def apart(value: pl.Expr, low: pl.Expr, high: pl.Expr, factor: float = SAME_BASIS) -> pl.Expr:
    """Cents say nothing about the share basis."""
    is_outside = ~value.is_between(low / factor, high * factor)
    return ((low >= 0.25) & (value > 0) & is_outside).fill_null(False)
