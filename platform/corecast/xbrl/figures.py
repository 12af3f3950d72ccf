"""Find a year's tagged figures among a 10-K's facts, and those of the year before it.

Periods are told apart by their dates alone. A 10-K also holds quarters and older years under the same `fy`.
"""

import polars as pl

from corecast.base.keys import FILING
from corecast.base.periods import YEAR_DAYS, days

DATES, FIGURE = ["period_start", "period_end"], ["concept", "unit", "value"]
FACT_COLUMNS = [*FILING, "fiscal_year", "source", "dimensions", *DATES, *FIGURE]  # enough for `by_dates`
COVER_SHARES = "dei:EntityCommonStockSharesOutstanding"
is_us_gaap_total = pl.col("dimensions").is_null() & pl.col("concept").str.starts_with("us-gaap:")

length = days("period_start", "period_end") + 1
is_year = length.is_between(*YEAR_DAYS)
is_instant = pl.col("period_start").is_null()


def by_dates(facts: pl.DataFrame, *conditions: pl.Expr) -> pl.DataFrame:
    """One row a filing, source and period, with lists of the `FIGURE` columns of its standard totals.

    A period has dozens of facts, so it is placed once for them all.
    """
    return (
        facts.lazy()
        .filter(is_us_gaap_total, pl.col("value").is_not_null(), *conditions)
        .cast({"concept": pl.Categorical, "unit": pl.Categorical})
        .group_by(*FILING, "source", *DATES)
        .agg(FIGURE)
        .collect()
    )


def annual_figures(facts: pl.DataFrame, reports: pl.DataFrame) -> pl.DataFrame:
    """One row a `report`, concept and unit: the year's `value`, and `prior`, its comparative there."""
    periods = reports.select(*FILING, "source", "report", start="period_start", end="period_end")
    # A year may be dated a few days off. A balance may not: the next day's follows new accounting rules.
    now, before = days("end", "period_end").abs(), (days("start", "period_end") + 1).abs()
    is_prior, off = pl.col("is_prior"), pl.min_horizontal(now, before)
    return (
        by_dates(facts, is_instant | is_year)
        .join(periods, on=[*FILING, "source"])
        .filter(off <= pl.when(is_instant).then(0).otherwise(7))
        .sort(off, (length - 365).abs(), *DATES)
        .select("report", *FIGURE, is_prior=before < now)
        .explode(FIGURE)
        .with_columns(value=pl.when(~is_prior).then("value"), prior=pl.when(is_prior).then("value"))
        .group_by("report", "concept", "unit")
        .agg(pl.col("value", "prior").first(ignore_nulls=True))
    )
