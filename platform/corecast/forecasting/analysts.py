"""The analysts' benchmark: the share of their forecasts that call for a rise."""

from datetime import date
from pathlib import Path

import polars as pl

from corecast.errors import CorecastError
from corecast.forecasting.inputs import FEATURE, columns
from corecast.forecasting.models import Fitted
from corecast.forecasting.outcomes import DIRECTIONS
from corecast.periods import days
from corecast.problems import gather, problem
from corecast.sources.names import look_up
from corecast.userfiles import Field, day, find_header, number, read_rows, read_text, whole_number
from corecast.xbrl.fundamentals import YEAR

FIELDS = {  # the second names are I/B/E/S's
    "cik": Field(whole_number),
    "ticker": Field(str, ("symbol",)),
    "oftic": Field(str),
    "analyst": Field(str, ("analys", "analyst_id", "forecaster")),
    "date": Field(day, ("anndats",)),
    "period_end": Field(day, ("fpedats", "target_period_end")),
    "eps": Field(number, ("value", "forecast")),
    "actual": Field(number),
    "fpi": Field(str),
}
SCHEMA = {
    "cik": pl.Int64,
    "analyst": pl.String,
    "date": pl.Date,
    "period_end": pl.Date,
    "eps": pl.Float64,
    "actual": pl.Float64,
}
INPUTS = columns(f"analysts_{target}" for target in DIRECTIONS)
ANNUAL = (None, "1", "2", "3", "4", "5")  # I/B/E/S's other period codes are quarters and long-term growth

# The month after the paper forms its portfolios, which is after both the 10-K and the year's third month.
opens = pl.max_horizontal("known_at", pl.col("period_end").dt.offset_by("3mo").dt.month_end())
closes = opens.dt.offset_by("1mo")


def read_forecasts(path: Path | None, companies: pl.DataFrame) -> tuple[pl.DataFrame, pl.DataFrame]:
    """The forecasts of known companies, and a problem for those left out."""
    if path is None:
        return pl.DataFrame(schema=SCHEMA), gather()
    header = find_header(read_text(path), FIELDS, "eps")
    rows = [row for row in read_rows(path, FIELDS, "eps") if row["fpi"] in ANNUAL]
    present = set(header[2]) if header else set()
    if not {"date", "period_end"} <= present or not {"cik", "ticker", "oftic"} & present:
        raise CorecastError(f"{path} needs the columns date, period_end and eps, with cik or ticker.")
    if {"fpi", "oftic"} & present and "actual" not in present:
        raise CorecastError(
            f"{path} looks like I/B/E/S, whose EPS is adjusted and cannot be compared with reported EPS. "
            "Include its `actual` column."
        )
    tickers = [(row["oftic"] if "oftic" in present else row["ticker"]) or "" for row in rows]
    ciks = look_up(list(set(tickers)), dict(companies.select("ticker", "cik").drop_nulls().rows()))
    linked = [
        row | {"cik": row["cik"] or ciks.get(ticker)} for row, ticker in zip(rows, tickers, strict=True)
    ]
    found = (
        pl.DataFrame(linked, SCHEMA).drop_nulls(["date", "period_end"]).join(companies, on="cik", how="semi")
    )
    reason = f"{len(rows) - found.height} forecasts in {path.name} have no date or no known company"
    return found, problem(reason) if found.height < len(rows) else gather()


def with_consensus(rows: pl.DataFrame, forecasts: pl.DataFrame, today: date) -> pl.DataFrame:
    """Each analyst's last forecast in the month counts.

    A file with `actual` is on its own basis of EPS and of shares. Its forecasts are compared with its own
    actual for the year just reported, and give no answer on drift, which is in reported EPS.
    """
    years = rows.filter(closes <= today).select(
        *YEAR, "eps_diluted", "eps_drift", "target_period_end", ended="period_end", opens=opens, closes=closes
    )
    pairs = years.join(forecasts, on="cik")
    if forecasts["actual"].is_not_null().any():
        actuals = pairs.filter(days("ended", "period_end").abs() <= 15, pl.col("date") <= pl.col("closes"))
        pairs = pairs.join(actuals.group_by(YEAR).agg(base=pl.median("actual")), on=YEAR).with_columns(
            eps_diluted="base", eps_drift=pl.lit(None, pl.Float64)
        )
    change = pl.col("eps") - pl.col("eps_diluted")
    shares = (
        pairs.filter(
            days("target_period_end", "period_end").abs() <= 15, pl.col("date").is_between("opens", "closes")
        )
        .filter(pl.col("analyst").is_null() | (pl.col("date") == pl.col("date").max().over(*YEAR, "analyst")))
        .group_by(YEAR)
        .agg(
            (rise > 0).mean().alias(name)
            for name, rise in zip(INPUTS, (change, change - pl.col("eps_drift")), strict=True)
        )
    )
    return rows.join(shares, on=YEAR, how="left")


def covered(rows: pl.DataFrame) -> pl.DataFrame:
    return rows.filter(pl.col(INPUTS[0]).is_not_null())


def consensus(past: pl.DataFrame) -> Fitted:
    """It learns nothing. Its rows are known only once the analysts' month is over."""

    def predict(rows: pl.DataFrame) -> pl.DataFrame:
        return pl.concat(
            rows.with_columns(
                target=pl.lit(target), probability=f"{FEATURE}analysts_{target}", known_at=closes
            )
            for target in DIRECTIONS
        ).drop_nulls("probability")

    return Fitted(predict)
