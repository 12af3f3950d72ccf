"""The market's calendar. A month is named by its last day."""

import polars as pl

month = pl.col("month")


def months_later(day: pl.Expr, months: int | pl.Expr) -> pl.Expr:
    """The month that many after the day's own."""
    by = f"{months}mo" if isinstance(months, int) else pl.format("{}mo", months)
    return day.dt.offset_by(by).dt.month_end()


def ordinal(day: pl.Expr) -> pl.Expr:
    """The month as a number, so that a difference counts months."""
    return day.dt.year() * 12 + day.dt.month()


def first_close(known_at: pl.Expr) -> pl.Expr:
    """The first month whose close can act on a filing, which may have come after its own day's close."""
    return known_at.dt.add_business_days(1, roll="backward").dt.month_end()


def fill_months(rows: pl.DataFrame, stock: str = "cik") -> pl.DataFrame:
    """The rows, sorted, with one for each month from a stock's first to its last. So a shift is a month."""
    spans = rows.group_by(stock).agg(first=month.min(), last=month.max())
    every = pl.date_ranges(pl.col("first").dt.month_start(), "last", "1mo")
    months = spans.select(stock, month=every).explode("month").with_columns(month.dt.month_end())
    return months.join(rows, on=[stock, "month"], how="left").sort(stock, "month")
