"""The calendar: which fiscal year a date belongs to, and what a year's models may know."""

from datetime import date, timedelta

import polars as pl

FIRST_YEAR = 1993  # EDGAR begins
FIRST_XBRL_YEAR = 2008  # the first filings with facts came in spring 2009
FIRST_TEST_YEAR = 2015  # features and settings were chosen on earlier years alone
YEAR_DAYS = (350, 380)  # a full year, of 52 or 53 weeks too
QUARTER_DAYS = 365.25 / 4
MAX_INTERIM_DAYS = 300  # the first three quarters, of 40 weeks too
DAY, WEEK = timedelta(days=1), timedelta(days=7)


def fiscal_year(period_end: pl.Expr) -> pl.Expr:
    """The fiscal year of a period end: year t runs from June t to May t+1.

    A month's first week counts as the month before.
    """
    day = period_end - WEEK
    return (day.dt.year() - (day.dt.month() < 6)).cast(pl.Int32)


def fiscal_year_of(period_end: date) -> int:
    """`fiscal_year`, for one date."""
    return int(pl.select(fiscal_year(pl.lit(period_end))).item())


def training_cutoff(year: int) -> date:
    """The last day whose filings may train, tune or calibrate the models of this fiscal year."""
    return date(year, 6, 30)


def days(start: str | pl.Expr, end: str | pl.Expr) -> pl.Expr:
    """The number of days from `start` to `end`. A string names a column."""
    start, end = (pl.col(day) if isinstance(day, str) else day for day in (start, end))
    return (end - start).dt.total_days()
