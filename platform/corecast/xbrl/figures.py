"""Find each annual report's own year among its facts, and the comparative year before it.

Periods are told apart by their dates alone. A 10-K also holds quarters and older years under the same `fy`.
"""

import polars as pl

from corecast.base.forms import is_10k, is_10q
from corecast.base.keys import FILING
from corecast.base.periods import YEAR_DAYS, days

is_us_gaap_total = pl.col("dimensions").is_null() & pl.col("concept").str.starts_with("us-gaap:")

length = days("period_start", "period_end") + 1
is_instant = pl.col("period_start").is_null()


def annual_reports(facts: pl.DataFrame) -> pl.DataFrame:
    """One row a 10-K, with the period that it reports on. `period_start` is null if no fact tells it.

    A report is read from one source: companyfacts where it has the filing, else the document.
    """
    facts = facts.filter(is_10k)
    own = facts.filter(is_us_gaap_total, ~is_instant, pl.col("period_end") == pl.col("report_end"))
    # The fourth quarter can be tagged as fully as the year, so a year wins unless it is plainly a side table.
    weight = pl.col("len") * pl.when(length.is_between(*YEAR_DAYS)).then(3).otherwise(1)
    starts = (
        own.group_by(*FILING, "source", "period_start", "period_end")
        .len()
        .sort(weight, "period_start")
        .unique([*FILING, "source"], keep="last")
        .select(*FILING, "source", "period_start")
    )
    reports = (
        facts.group_by(*FILING, "source")
        .agg(
            pl.max("fiscal_year", "filer_year", "form"),
            period_end=pl.max("report_end"),
            known_at=pl.min("filed"),
        )
        .sort(pl.col("source") != "companyfacts")
        .unique(FILING, keep="first")
    )
    return reports.join(starts, on=[*FILING, "source"], how="left")


def annual_figures(facts: pl.DataFrame, reports: pl.DataFrame) -> pl.DataFrame:
    """One row a report, concept and unit: the year's `value`, and `prior`, its comparative in that report."""
    periods = reports.select(*FILING, "source", start="period_start", end="period_end")
    facts = facts.filter(is_us_gaap_total, is_instant | length.is_between(*YEAR_DAYS))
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


def year_to_date_figures(facts: pl.DataFrame, reports: pl.DataFrame) -> pl.DataFrame:
    """Like `annual_figures`, for the first one, two and three `quarters` of each report's year.

    They come from the first 10-Q that gave them, and only from one filed before the report.
    """
    periods = reports.select(*FILING, "known_at", start="period_start")
    quarters = (length / 91.3).round().cast(pl.Int32)
    spans = facts.filter(is_10q, is_us_gaap_total, quarters.is_between(1, 3)).with_columns(quarters=quarters)
    same = ["cik", "accession", "concept", "unit", "quarters"]
    priors = spans.filter(days("period_end", "report_end").is_between(*YEAR_DAYS)).sort(
        "period_start", "period_end"
    )
    return (
        spans.filter(pl.col("period_end") == pl.col("report_end"))
        .join(priors.unique(same, keep="last").select(*same, prior="value"), on=same, how="left")
        .rename({"accession": "interim"})
        .join(periods, on="cik")
        .filter(days("start", "period_start").abs() <= 7, pl.col("filed") <= pl.col("known_at"))
        .sort("filed", "interim", "period_start")
        .unique(same, keep="first")
        .select(*same, "value", "prior")
    )
