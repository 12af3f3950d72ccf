"""Market values: the close times the shares last reported, or null with the reason."""

import polars as pl

from corecast.base.keys import STOCK_MONTH
from corecast.base.periods import WEEK
from corecast.market.months import first_close, month, ordinal
from corecast.market.shares import COUNTS, PRIOR, owning_shares
from corecast.store.codes import Code
from corecast.store.problems import flag
from corecast.xbrl.panel import (
    from_companyfacts,
    with_document_lines,
)

# The columns of `fundamentals`
NEEDS = ["cik", "fiscal_year", "form", "source", "from_document", "known_at", "total_assets", *COUNTS, *PRIOR]
STALE = "550d"  # a 10-K older than this describes the company no longer
VALUE_TO_ASSETS = (0.002, 500)  # outside this, the price and the share count are of different classes
FLOATS = "concept = 'dei:EntityPublicFloat' AND form = '10-K' AND source = 'companyfacts' AND value > 0"
RECEIPT_TO_FLOAT = (8, 100)  # Insiders seldom hold seven eighths. Beyond this, the float's scale has slipped.
RECEIPT = "its value would be over eight times its public float, as when the price is of depositary shares"


def with_latest(months: pl.DataFrame, reports: pl.DataFrame, by: str = "cik") -> pl.DataFrame:
    """Join to each `month` its company's newest report that its close could act on. `by` holds the CIK."""
    year = pl.col("fiscal_year")
    newest = (
        reports.with_columns(month=first_close(pl.col("known_at")))
        .sort("month", "fiscal_year", "known_at")
        .filter(year == year.cum_max().over("cik"))
        .drop("fiscal_year")
        .rename({"cik": by})
    )
    return months.sort("month", by).join_asof(
        newest, on="month", by=by, tolerance=STALE, check_sortedness=False
    )


def with_floats(rows: pl.DataFrame, floats: pl.DataFrame | None) -> pl.DataFrame:
    """Add the latest 10-K's `public_float`, carried from its own day by the stock's return since."""
    if floats is None:
        return rows.with_columns(public_float=pl.lit(None, pl.Float64))
    level = pl.col("ret").clip(-0.9999).log1p().fill_null(0).cum_sum().exp().over("cik")
    rows = rows.sort(STOCK_MONTH).with_columns(level=level)
    units = (
        floats.filter(pl.col("period_end") <= pl.col("filed"))
        .with_columns(month=(pl.col("period_end") - WEEK).dt.month_end())
        .join(rows.select(*STOCK_MONTH, "level"), on=STOCK_MONTH)
        .group_by("cik", "fiscal_year", known_at="filed")
        .agg(units=(pl.col("value") / pl.col("level")).max())
    )
    carried = with_latest(rows, units).with_columns(public_float=pl.col("units") * pl.col("level"))
    return carried.drop("known_at", "units", "level")


def valued(
    rows: pl.DataFrame, splits: pl.DataFrame, fundamentals: pl.DataFrame, reports: pl.DataFrame
) -> pl.DataFrame:
    """Add the market values of unnamed companies, and then those that only documents give."""
    read = fundamentals.filter(~from_companyfacts | pl.col("from_document").is_not_null())
    full = _with_market_values(
        rows.join(read, on="cik", how="semi"), splits, fundamentals.drop_nulls("known_at")
    )
    found = with_document_lines(
        _with_market_values(rows, splits, reports), full, STOCK_MONTH, ["market_value"]
    )
    return found.update(full.select(*STOCK_MONTH, "reason"), on=STOCK_MONTH).with_columns(
        reason=pl.when(pl.col("market_value").is_null()).then("reason")
    )


def _with_market_values(rows: pl.DataFrame, splits: pl.DataFrame, reports: pl.DataFrame) -> pl.DataFrame:
    """Add `market_value`: the close times the last reported shares, moved across each split since."""
    first = reports.group_by("cik").agg(first_report=first_close(pl.min("known_at")))
    rows = with_latest(rows.join(first, on="cik", how="left"), owning_shares(reports.select(NEEDS)))
    splits = (
        splits.with_columns(nth_month=ordinal(pl.col("date")))
        .sort("date", maintain_order=True)
        .unique(["security", "nth_month", "split"], keep="first", maintain_order=True)
    )
    report = ["cik", "security", "known_at"]
    since = (
        rows.drop_nulls("known_at")
        .group_by(report)
        .agg(last=month.max())
        .select(*report, nth_month=pl.int_ranges(ordinal(pl.col("known_at")), ordinal(pl.col("last")) + 1))
        .explode("nth_month")
        .join(splits, on=["security", "nth_month"], maintain_order="right")
        .filter(pl.col("date") > pl.col("known_at"))
        .select(*report, pl.col("split").cum_prod().over(report), month="date")
    )
    reported = pl.col("close") * pl.col("shares") * pl.col("split").fill_null(1)
    is_odd = ~(reported / pl.col("total_assets")).is_between(*VALUE_TO_ASSETS).fill_null(True)
    is_receipt = (reported / pl.col("public_float")).is_between(*RECEIPT_TO_FLOAT).fill_null(False)
    uncounted = pl.col("shares").is_null() & (month >= pl.col("first_report"))
    _, fault = flag(
        (uncounted, Code.NO_MARKET_VALUE, "no recent 10-K gives one count of all its shares"),
        (
            pl.col("is_one_class"),
            Code.NO_MARKET_VALUE,
            "its count seems to be of one class of shares",
        ),
        (is_receipt, Code.NO_MARKET_VALUE, RECEIPT),
        (is_odd, Code.NO_MARKET_VALUE, "the price and the reported share count do not fit the assets"),
    )
    is_reported = pl.col("close").is_not_null() & pl.col("shrout").is_null()
    return rows.join_asof(since, on="month", by=report, check_sortedness=False).with_columns(
        market_value=pl.coalesce(
            pl.col("close") * pl.col("shrout") * 1000, pl.when(fault.is_null()).then(reported)
        ).round(),
        reason=pl.when(is_reported).then(pl.format("no market value in some months: {}", fault)),
    )
