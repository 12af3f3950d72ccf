"""Each stock's characteristics as a month begins, ranked against the panel's."""

import logging
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
import polars as pl

from corecast.base.errors import CorecastError
from corecast.base.keys import COMPANY_YEAR, STOCK_MONTH
from corecast.market import vendors
from corecast.market.links import linked, security_links
from corecast.market.months import fill_months, month, months_later
from corecast.market.prices import with_latest
from corecast.market.ticks import ends_on_tick, is_jump
from corecast.returns.definitions import ACCOUNTS, CHARACTERISTICS, RELATIVE, TRADING, Formulas
from corecast.userfiles import Field, number, open_sheet
from corecast.xbrl.panel import ever_in_panel, gets_forecasts, has_joined, without_panel_documents

OWN = "own_"  # begins the name of a characteristic from the user's file
_READ = {name for _, formula in ACCOUNTS.values() for name in formula.meta.root_names()}
_OTHERS = {"market_value", "core_earnings", "forecast", "forecast_gain"}
NEEDS = [*COMPANY_YEAR, "form", "source", "from_document", "known_at", *sorted(_READ - _OTHERS)]


def for_next_month(rows: pl.DataFrame) -> pl.DataFrame:
    """Date what a month's close knew by the month that it predicts. Year t predicts July t to June t+1."""
    year = (month.dt.year() - (month.dt.month() < 6)).cast(pl.Int32)
    return rows.with_columns(months_later(month, 1), known_at=month, fiscal_year=year)


def characteristics(
    prices: pl.DataFrame,
    companies: pl.DataFrame,
    fundamentals: pl.DataFrame,
    core_earnings: pl.DataFrame,
    forecasts: pl.DataFrame,
) -> pl.DataFrame:
    """A row for each stock that has a price and a current 10-K as a month begins."""
    reports = without_panel_documents(fundamentals.select(NEEDS), companies)
    core = core_earnings.filter(method="xbrl").select(*COMPANY_YEAR, "core_earnings")
    # Before a company joins the panel, it has forecasts only if it is named. Those must move no ranks.
    outlook = (
        forecasts.filter(has_joined(companies) | ~ever_in_panel(companies), model="corecast")
        .select(*COMPANY_YEAR, "known_at", forecast="net_income")
        .join(reports.select(*COMPANY_YEAR, "net_income"), on=COMPANY_YEAR)
        .select(
            *COMPANY_YEAR, "known_at", "forecast", forecast_gain=pl.col("forecast") - pl.col("net_income")
        )
    )
    rows = fill_months(prices.with_columns(is_priced=True))
    membership = for_next_month(rows.select(STOCK_MONTH)).select(
        in_panel=has_joined(companies), wanted=gets_forecasts(companies)
    )
    # As a month closes, any jump may be a bad tick. The way back from one is known by then.
    is_sound = ~is_jump & ~ends_on_tick.shift(fill_value=False)
    rows = (
        rows.with_columns(*membership, is_sound=is_sound)
        .with_columns(market=pl.col("ret").filter("in_panel", "is_sound").mean().over("month").round(10))
        .with_columns(formula.over("cik").alias(name) for name, (_, formula) in TRADING.items())
        .filter("is_priced")
        .join(companies.select("cik", industry=pl.col("sic") // 100), on="cik")
        .filter("wanted")
        .pipe(with_latest, reports.join(core, on=COMPANY_YEAR, how="left"))
        .drop_nulls("known_at")
        .pipe(with_latest, outlook)
        .pipe(_with, ACCOUNTS)
        .pipe(_with, RELATIVE)
        .select(*STOCK_MONTH, "in_panel", "industry", *CHARACTERISTICS)
    )
    return for_next_month(ranked(rows, list(CHARACTERISTICS)))


def ranked(rows: pl.DataFrame, names: Sequence[str]) -> pl.DataFrame:
    """Replace each of these columns by its rank in the month's cross-section, from -1 to 1.

    That is 2 rank / (n + 1) - 1 among the `in_panel` rows. Other rows fall in between them.
    """
    rows = rows.sort("month", "cik")
    values = rows.select(pl.col(names).cast(pl.Float64)).to_numpy(writable=True)
    values[~np.isfinite(values)] = np.nan
    starts = np.flatnonzero(rows["month"].is_first_distinct().to_numpy())[1:]
    is_member = rows["in_panel"].to_numpy()
    for section, members in zip(np.split(values, starts), np.split(is_member, starts), strict=True):
        for column in section.T:
            known = ~np.isnan(column)
            peers = np.sort(column[known & members])
            twice = peers.searchsorted(column[known], "left") + peers.searchsorted(column[known], "right") + 1
            column[known] = twice / (len(peers) + 1) - 1 if len(peers) else np.nan
    return rows.with_columns(pl.DataFrame(values, list(names), orient="row").fill_nan(None))


def with_own(rows: pl.DataFrame, source: Path, companies: pl.DataFrame, links: Path | None) -> pl.DataFrame:
    """Add the user's characteristics. Each row serves for up to a year from the month after its date."""
    given = pl.concat(map(_read_own, vendors.files(source)), how="diagonal")
    names = [name for name in given.columns if name.startswith(OWN)]
    owned = security_links(given, companies, vendors.read_links(links) if links else None)
    found = linked(given.select("security", "date", *names), owned).filter(~pl.col("shared"))
    found = found.join(companies, on="cik", how="semi").select("cik", "date", *names).unique()
    if not names or found.is_empty():
        raise CorecastError(
            f"{source} has no characteristics of these companies. Give cik or ticker, date, and numbers."
        )
    for cik, day in found.filter(pl.len().over("cik", "date") > 1).select("cik", "date").head(1).rows():
        raise CorecastError(f"{source} has a duplicate date: CIK {cik} has two rows for {day}. Remove one.")
    joined = rows.sort("known_at").join_asof(
        found.sort("date"),
        left_on="known_at",
        right_on="date",
        by="cik",
        tolerance="366d",
        check_sortedness=False,
    )
    return ranked(joined.drop("date"), names)


def _read_own(path: Path) -> pl.DataFrame:
    fields = vendors.IDS | vendors.DATE
    sheet = open_sheet(path, fields, "date")
    others = {
        OWN + name: at for at, name in enumerate(sheet.header) if name and at not in sheet.positions.values()
    }
    own = {
        name: sheet.header.index(sheet.header[at]) for name, at in others.items() if not sheet.is_words(at)
    }
    for name in sorted(others.keys() - own):
        logging.getLogger("corecast").warning(
            "%s: %r holds no numbers, so it is not used.", path, name.removeprefix(OWN)
        )
    sheet = replace(sheet, positions={**sheet.positions, **own})
    return vendors.with_security(sheet.parse(fields | dict.fromkeys(own, Field(number)), "date"), path)


def _with(rows: pl.DataFrame, formulas: Formulas) -> pl.DataFrame:
    return rows.with_columns(formula.alias(name) for name, (_, formula) in formulas.items())
