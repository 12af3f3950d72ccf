"""Analysts' EPS forecasts and price targets, put on the same basis as the models' forecasts."""

import polars as pl

from corecast.base.keys import COMPANY_YEAR
from corecast.base.periods import days
from corecast.market.months import first_close, months_later
from corecast.store.codes import Code
from corecast.store.problems import flag, flagged, gather, problem

OLDEST = 365  # days
SAME_BASIS = 1.8  # Figures that differ by this factor are taken to be on two sides of a split.
SMALL_SPLIT = 1.35  # A 3-for-2 split puts forecasts at least this far off.
PLAUSIBLE_TARGET = 3  # times the price, or its inverse
OTHER_SHARES = "analysts' EPS is left out, as it seems to be in other shares: add an `actual` column"

made, day = pl.col("made"), pl.col("date")
# The analysts' month after a 10-K: after both the filing and the third month from the year's end
window_opens = pl.max_horizontal("known_at", pl.col("period_end").dt.offset_by("3mo").dt.month_end())
window_closes = window_opens.dt.offset_by("1mo")


def latest(pairs: pl.DataFrame, question: list[str], value: str) -> pl.DataFrame:
    """Each analyst's last forecast by the day the pool is `made`, with its `age`. Nameless ones all count."""
    ordered = pairs.with_columns(age=days(day, made)).filter(pl.col("age").is_between(0, OLDEST))
    last = pl.struct(*question, "analyst").is_last_distinct() | pl.col("analyst").is_null()
    return (
        ordered.sort(*question, "date", "analyst", value)
        .filter(last)
        .with_columns(forecaster=pl.format("analyst {}", pl.col("analyst").fill_null("")))
    )


def with_own_eps(years: pl.DataFrame, core: pl.DataFrame, forecasts: pl.DataFrame) -> pl.DataFrame:
    """Add `core_eps`, and the models' `lowest`, `middle` and `highest` forecasts, in the 10-K's shares."""
    ranges = forecasts.group_by(COMPANY_YEAR).agg(
        lowest=pl.min("eps"), middle=pl.median("eps"), highest=pl.max("eps")
    )
    cores = core.filter(method="xbrl").select(*COMPANY_YEAR, "core_eps")
    return years.join(ranges, on=COMPANY_YEAR, how="left").join(cores, on=COMPANY_YEAR, how="left")


def eps_estimates(years: pl.DataFrame, estimates: pl.DataFrame) -> pl.DataFrame:
    """Each analyst's `latest` forecast of next year's EPS, for years `with_own_eps` and a day `made`.

    A file that `has_actuals` is on its own basis of earnings and shares, which its `last_actual` gives.
    Any other file must be GAAP, in the shares of the 10-K. The one rule for that sets two flags:

    - `in_other_shares`: the new forecasts are far outside the range of the models' forecasts.
      Where there were last ones for the year just reported, those must have been far from both reported and
      core EPS. One miss can be a surprise, so the new ones must also be off the models' in the same way.
    - `predates_split`: the forecast is older than a 10-K that shows a split. A file that `has_actuals` may
      have restated it, so there it must also be nearer its `last_actual` once moved across the split.
    """
    pairs = (
        years.rename({"period_end": "ended"}).join(estimates.drop_nulls("eps"), on="cik").filter(day <= made)
    )
    final = pl.col("eps").filter(days(day, day.max()) <= 90)
    reported = (
        pairs.filter(days("ended", "period_end").abs() <= 15)
        .group_by(COMPANY_YEAR)
        .agg(last_actual=pl.median("actual"), last_consensus=final.median())
    )
    rows = latest(pairs.filter(days("target_period_end", "period_end").abs() <= 15), COMPANY_YEAR, "eps")
    own = pl.min_horizontal("eps_diluted", "core_eps"), pl.max_horizontal("eps_diluted", "core_eps")
    expected = pl.col("lowest"), pl.col("highest")
    old, new = pl.col("last_consensus"), pl.col("eps").median().over(COMPANY_YEAR)
    middle = pl.col("middle")
    is_still_off = _far_outside(new, middle, middle, SMALL_SPLIT) & _is_nearer(
        new, old.clip(*own) / old, middle
    )
    is_off = (
        pl.when(old.is_null())
        .then(_far_outside(new, *expected))
        .otherwise(_far_outside(old, *own, SMALL_SPLIT) & is_still_off)
    )
    rebase = pl.col("rebase")
    is_unmoved = _is_nearer(pl.col("eps"), rebase, pl.col("last_actual"))
    has_actuals = pl.lit(estimates["actual"].count() > 0)
    return rows.join(reported, on=COMPANY_YEAR, how="left").with_columns(
        has_actuals=has_actuals,
        in_other_shares=~has_actuals & is_off.fill_null(False),
        predates_split=((rebase != 1) & (day < pl.col("filed")) & (~has_actuals | is_unmoved)).fill_null(
            False
        ),
    )


def eps_forecasts(years: pl.DataFrame, estimates: pl.DataFrame) -> tuple[pl.DataFrame, pl.DataFrame]:
    """The `eps_estimates` that can stand beside the models' as a `forecast`, and problems for the others.

    Growth is free of any basis, so that of a file with its own is applied to core EPS.
    """
    value, base, core, has_actuals = map(pl.col, ("eps", "last_actual", "core_eps", "has_actuals"))
    no_growth = "analysts' adjusted EPS is left out: it needs their actual, and core EPS, above zero"
    split = "analysts' EPS from before the 10-K is left out, as the shares split during the year"
    rows = eps_estimates(years, estimates).with_columns(
        *flag(
            (has_actuals & ~((base > 0) & (core > 0)).fill_null(False), Code.UNUSED_ESTIMATES, no_growth),
            (pl.col("in_other_shares"), Code.OTHER_SHARE_BASIS, OTHER_SHARES),
            (pl.col("predates_split"), Code.OTHER_SHARE_BASIS, split),
        ),
        forecast=pl.when(has_actuals).then(core * value / base).otherwise(value),
    )
    converted = "the analysts' EPS is on its own basis, so the pool applies its growth to core EPS"
    return rows.filter(pl.col("code").is_null()), gather(
        flagged(rows.select(*COMPANY_YEAR, "code", "reason").unique()),
        *([problem(Code.ADJUSTED_ESTIMATES, converted)] if estimates["actual"].count() else []),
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
        pl.col("price").is_null() & _far_outside(usual, pl.lit(1.0), pl.lit(1.0))
    )
    rows = rows.with_columns(
        *flag(
            (ratio.is_null(), Code.UNUSED_ESTIMATES, "have no price: add a `price` column, or give --prices"),
            (
                is_off,
                Code.OTHER_SHARE_BASIS,
                "are so far from the price that they seem to be in other shares",
            ),
        ),
        forecast=ratio - 1,
    )
    counts = rows.drop_nulls("reason").group_by("cik", "code", "reason").len().sort("cik", "reason")
    left_out = counts.with_columns(reason=pl.format("{} price targets {}", "len", "reason"))
    return rows.filter(pl.col("reason").is_null()), flagged(left_out)


def with_returns(rows: pl.DataFrame, returns: pl.DataFrame, start: pl.Expr) -> pl.DataFrame:
    """Add the `outcome` of the 12 months from the first close after `start`, and when it was known."""
    return (
        rows.with_columns(month=months_later(first_close(start), 1))
        .join(returns, on=["cik", "month"], how="left", maintain_order="left")
        .drop("month")
    )


def _is_nearer(value: pl.Expr, factor: pl.Expr, mark: pl.Expr) -> pl.Expr:
    """Whether a factor brings a value nearer to a mark of the same sign."""
    return (value / mark > 0) & ((value * factor / mark).log().abs() < (value / mark).log().abs())


def _far_outside(value: pl.Expr, low: pl.Expr, high: pl.Expr, factor: float = SAME_BASIS) -> pl.Expr:
    """Whether a value is beyond a range by the factor. Losses and cents say nothing of the share basis."""
    is_outside = ~value.is_between(low / factor, high * factor)
    return ((low >= 0.25) & (value > 0) & is_outside).fill_null(False)
