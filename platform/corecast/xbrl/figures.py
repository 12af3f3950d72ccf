"""Find a year's tagged figures among a 10-K's facts, and those of the year before it.

Periods are told apart by their dates alone. A 10-K also holds quarters and older years under the same `fy`.
"""

import polars as pl

from corecast.base.keys import FILING
from corecast.base.periods import YEAR_DAYS, days

COVER_SHARES = "dei:EntityCommonStockSharesOutstanding"
is_us_gaap_total = pl.col("dimensions").is_null() & pl.col("concept").str.starts_with("us-gaap:")

length = days("period_start", "period_end") + 1
is_year = length.is_between(*YEAR_DAYS)
is_instant = pl.col("period_start").is_null()


def annual_figures(facts: pl.DataFrame, reports: pl.DataFrame) -> pl.DataFrame:
    """One row a report, concept and unit: the year's `value`, and `prior`, its comparative in that report."""
    periods = reports.select(*FILING, "source", start="period_start", end="period_end")
    facts = facts.filter(is_us_gaap_total, is_instant | is_year)
    # A year may be dated a few days off. A balance may not: the next day's follows new accounting rules.
    now, before = days("end", "period_end").abs(), (days("start", "period_end") + 1).abs()
    return (
        facts.drop_nulls("value")
        .join(periods, on=[*FILING, "source"])
        .with_columns(is_prior=before < now, off=pl.min_horizontal(now, before))
        .filter(pl.col("off") <= pl.when(is_instant).then(0).otherwise(7))
        .sort("off", (length - 365).abs(), "period_start", "period_end")
        .group_by(*FILING, "concept", "unit")
        .agg(
            value=pl.col("value").filter(~pl.col("is_prior")).first(),
            prior=pl.col("value").filter("is_prior").first(),
        )
    )
