"""The one reader of `--analysts`: dated EPS forecasts and price targets."""

from pathlib import Path

import polars as pl

from corecast.base.errors import CorecastError
from corecast.sources.tables import absorbed
from corecast.sources.tickers import ciks_of_tickers
from corecast.store.codes import Code
from corecast.store.problems import gather, problem
from corecast.userfiles import Field, day, number, read_table, whole_number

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
ANNUAL = r"^[1-5]([.,]0+)?$"  # I/B/E/S's other period codes are quarters and long-term growth


def read_estimates(path: Path | None, companies: pl.DataFrame) -> tuple[pl.DataFrame, pl.DataFrame]:
    """The estimates for known companies, and a problem for those left out."""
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
    ciks = ciks_of_tickers(names, companies)
    is_yearly_eps = pl.col("fpi").str.contains(ANNUAL) & (pl.col("measure").str.to_uppercase() == "EPS")
    cik = pl.coalesce("cik", tickers.replace_strict(ciks, default=None, return_dtype=pl.Int64))
    rows = rows.with_columns(
        cik=cik.replace(absorbed(companies)),
        eps=pl.when(is_yearly_eps.fill_null(True), pl.col("period_end").is_not_null()).then("eps"),
        price_target=pl.when((pl.col("horizon") == 12).fill_null(True)).then("price_target"),
    )
    faults = {
        "are of no known company": ~pl.col("cik").is_in(companies["cik"].implode()).fill_null(False),
        "hold neither a year's EPS nor a 12-month price target": pl.coalesce("eps", "price_target").is_null(),
    }
    counts = rows.select(**faults).sum().row(0, named=True)
    reasons = (f"{count:,} rows of {path.name} {fault}" for fault, count in counts.items() if count)
    usable = rows.filter(~pl.any_horizontal(faults.values())).select(*SCHEMA).unique(maintain_order=True)
    return usable, gather(*(problem(Code.UNUSED_ESTIMATES, reason) for reason in reasons))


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
