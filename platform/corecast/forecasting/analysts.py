"""Read `--analysts`, and make its benchmark: the share of their EPS forecasts that call for a rise."""

from datetime import date
from pathlib import Path

import polars as pl

from corecast.errors import CorecastError
from corecast.forecasting.inputs import FEATURE, columns
from corecast.forecasting.models import Fitted
from corecast.forecasting.outcomes import DIRECTIONS
from corecast.periods import days
from corecast.pooling.estimates import apart
from corecast.problems import gather, problem
from corecast.sources.tickers import among
from corecast.userfiles import Field, day, number, read_table, whole_number
from corecast.xbrl.fundamentals import YEAR

FIELDS = {  # the second names are I/B/E/S's
    "cik": Field(whole_number),
    "ticker": Field(str, ("symbol",)),
    "oftic": Field(str),
    "analyst": Field(str, ("analys", "amaskcd", "analyst_id", "forecaster")),
    "date": Field(day, ("anndats",)),
    "period_end": Field(day, ("fpedats", "target_period_end")),
    "eps": Field(number, ("value", "forecast")),
    "actual": Field(number),
    "basis": Field(str),
    "price_target": Field(number, ("target", "target_price")),
    "price": Field(number),
    "price_12m": Field(number),
    "fpi": Field(str),
    "measure": Field(str),
    "horizon": Field(whole_number),
}
SCHEMA = {
    "cik": pl.Int64,
    "analyst": pl.String,
    "date": pl.Date,
    "period_end": pl.Date,
    "eps": pl.Float64,
    "actual": pl.Float64,
    "price_target": pl.Float64,
    "price": pl.Float64,
    "price_12m": pl.Float64,
}
SHARES = columns(f"analysts_{target}" for target in DIRECTIONS)
DOUBTED = FEATURE + "analysts_doubted"
INPUTS = [*SHARES, DOUBTED]
ANNUAL = r"^[1-5]([.,]0+)?$"  # I/B/E/S's other period codes are quarters and long-term growth

# The month after the paper forms its portfolios, which is after both the 10-K and the year's third month.
opens = pl.max_horizontal("known_at", pl.col("period_end").dt.offset_by("3mo").dt.month_end())
closes = opens.dt.offset_by("1mo")


def read_forecasts(path: Path | None, companies: pl.DataFrame) -> tuple[pl.DataFrame, pl.DataFrame]:
    """The forecasts of known companies, and a problem for those left out."""
    if path is None:
        return pl.DataFrame(schema=SCHEMA), gather()
    rows = read_table(path, FIELDS, "date")
    if "horizon" in rows and not {"period_end", "price_target"} & set(rows.columns):
        rows = rows.rename({"eps": "price_target"}, strict=False)  # I/B/E/S calls both `value`
    _check(path, rows)
    tickers = pl.col("oftic" if "oftic" in rows else "ticker")
    kinds = dict.fromkeys(FIELDS, pl.String) | SCHEMA | {"horizon": pl.Int64}
    rows = pl.concat([pl.DataFrame(schema=kinds), rows], how="diagonal_relaxed")
    names = rows.select(tickers.drop_nulls().unique()).to_series().to_list()
    ciks = among(names, companies)
    is_yearly_eps = pl.col("fpi").str.contains(ANNUAL) & (pl.col("measure").str.to_uppercase() == "EPS")
    rows = rows.with_columns(
        cik=pl.coalesce("cik", tickers.replace_strict(ciks, default=None, return_dtype=pl.Int64)),
        eps=pl.when(is_yearly_eps.fill_null(True), pl.col("period_end").is_not_null()).then("eps"),
        price_target=pl.when((pl.col("horizon") == 12).fill_null(True)).then("price_target"),
    )
    faults = {
        "are of no known company": ~pl.col("cik").is_in(companies["cik"].implode()).fill_null(False),
        "hold neither a year's EPS nor a 12-month price target": pl.coalesce("eps", "price_target").is_null(),
    }
    counts = rows.select(**faults).sum().row(0, named=True)
    return rows.filter(~pl.any_horizontal(faults.values())).select(*SCHEMA).unique(
        maintain_order=True
    ), gather(
        *(problem(f"{count:,} rows of {path.name} {fault}") for fault, count in counts.items() if count)
    )


def _check(path: Path, rows: pl.DataFrame) -> None:
    present = set(rows.columns)
    has_eps = {"period_end", "eps"} <= present
    if not (has_eps or "price_target" in present) or not {"cik", "ticker", "oftic"} & present:
        raise CorecastError(
            f"{path} needs date, cik or ticker, and either period_end and eps or price_target."
        )
    bases = set(rows["basis"].drop_nulls().str.to_lowercase()) if "basis" in present else set()
    if len(bases) > 1:
        raise CorecastError(f"{path} mixes the bases {', '.join(map(repr, sorted(bases)))}. Keep one.")
    is_adjusted = bases != {"gaap"} if bases else bool({"fpi", "oftic"} & present)
    if has_eps and is_adjusted and not ("actual" in present and rows["actual"].count()):
        raise CorecastError(
            f"{path} is from I/B/E/S or has a basis other than GAAP, so its EPS is adjusted and cannot be "
            "compared with reported EPS. Include its `actual` column."
        )


def with_consensus(rows: pl.DataFrame, forecasts: pl.DataFrame, today: date) -> pl.DataFrame:
    """Each analyst's last forecast in the month counts.

    A file with `actual` is on its own basis of EPS and of shares. Its forecasts are compared with its own
    actual for the year just reported, and give no answer on drift, which is in reported EPS.
    """
    years = rows.filter(closes <= today).select(
        *YEAR, "eps_diluted", "eps_drift", "target_period_end", ended="period_end", opens=opens, closes=closes
    )
    pairs = years.join(forecasts.drop_nulls("eps"), on="cik")
    of_this_year = (days("ended", "period_end").abs() <= 15) & (pl.col("date") <= pl.col("closes"))
    if forecasts["actual"].is_not_null().any():
        actuals = pairs.filter(of_this_year)
        pairs = pairs.join(actuals.group_by(YEAR).agg(base=pl.median("actual")), on=YEAR).with_columns(
            eps_diluted="base", eps_drift=pl.lit(None, pl.Float64)
        )
    eps, reported = pl.col("eps"), pl.col("eps_diluted")
    change, is_apart = eps - reported, apart(eps.median(), reported.first(), reported.first())
    # One miss can be a surprise. Another share basis shows in last year's forecasts and in the new ones.
    guesses = pairs.filter(of_this_year).group_by(YEAR).agg(was_off=is_apart)
    is_off = is_apart & pl.first("was_off").fill_null(True)
    shares = (
        pairs.filter(
            days("target_period_end", "period_end").abs() <= 15, pl.col("date").is_between("opens", "closes")
        )
        .filter(pl.col("analyst").is_null() | (pl.col("date") == pl.col("date").max().over(*YEAR, "analyst")))
        .join(guesses, on=YEAR, how="left")
        .group_by(YEAR)
        .agg(
            *(
                (rise > 0).mean().alias(name)
                for name, rise in zip(SHARES, (change, change - pl.col("eps_drift")), strict=True)
            ),
            (is_off & (forecasts["actual"].count() == 0)).alias(DOUBTED),
        )
    )
    return rows.join(shares, on=YEAR, how="left")


def covered(rows: pl.DataFrame) -> pl.DataFrame:
    return rows.filter(pl.col(INPUTS[0]).is_not_null())


def consensus(past: pl.DataFrame) -> Fitted:
    """It learns nothing. Its rows are known only once the analysts' month is over."""

    def predict(rows: pl.DataFrame) -> pl.DataFrame:
        doubt = "analysts' EPS is far from reported EPS: if it is in other shares, add an `actual` column"
        rows = rows.with_columns(reason=pl.when(DOUBTED).then(pl.lit(doubt)))
        return pl.concat(
            rows.with_columns(
                target=pl.lit(target), probability=f"{FEATURE}analysts_{target}", known_at=closes
            )
            for target in DIRECTIONS
        ).drop_nulls("probability")

    return Fitted(predict)
