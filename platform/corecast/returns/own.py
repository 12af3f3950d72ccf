"""A user's own dated figures about stocks: characteristics for the models, or a signal to backtest."""

import logging
from dataclasses import replace
from pathlib import Path

import polars as pl

from corecast.base.errors import CorecastError
from corecast.market import vendors
from corecast.market.links import linked, security_links
from corecast.returns.characteristics import ranked
from corecast.returns.universe import Universe
from corecast.userfiles import Field, number, open_sheet

OWN = "own_"  # begins the name of a column from the user's file


def with_own(
    rows: pl.DataFrame, source: Path, universe: Universe, companies: pl.DataFrame, links: Path | None
) -> pl.DataFrame:
    """Add the user's characteristics. Each row serves for up to a year from the month after its date."""
    found, _ = read_own(source, universe, companies, links)
    joined = rows.sort("known_at").join_asof(
        found,
        left_on="known_at",
        right_on="date",
        by=universe.stock,
        tolerance="366d",
        check_sortedness=False,
    )
    return ranked(joined.drop("date"), found.columns[2:])


def read_own(
    source: Path, universe: Universe, companies: pl.DataFrame, links: Path | None
) -> tuple[pl.DataFrame, float]:
    """The universe's stock, `date` and each column of numbers, by date; and the share of rows left out."""
    given = pl.concat(map(_read, vendors.files(source)), how="diagonal")
    names = [name for name in given.columns if name.startswith(OWN) and given[name].count()]
    if not names:
        raise CorecastError(f"{source} has no column of numbers. Give ticker or cik, date, and the values.")
    rows, stock = given.select("security", "date", *names, named="security").unique(), universe.stock
    stocks = universe.prices.select("security", "cik").unique()
    known = vendors.read_links(links) if links else None
    # A name that the prices do not use may still be a company's: its CIK, or another of its tickers.
    by_name = (
        rows.join(stocks.select("security").unique(), on="security") if universe.is_whole else rows.clear()
    )
    others = rows.join(by_name, on="security", how="anti")
    by_company = linked(others, security_links(given, companies, known)).filter(~pl.col("shared"))
    by_company = by_company.join(stocks.select("cik").unique(), on="cik")
    matched = by_name.height + by_company.select("security", "date").n_unique()
    if universe.is_whole:
        listings = universe.prices.select("cik", "security", "month").drop_nulls().sort("month")
        by_company = (
            by_company.drop("security")
            .sort("date")
            .join_asof(
                listings,
                left_on="date",
                right_on="month",
                by="cik",
                strategy="nearest",
                check_sortedness=False,
            )
        )
    # Of a company's classes of shares, the one that is priced counts.
    is_priced = pl.col("named").is_in(stocks["security"].implode())
    chosen = pl.col("named").sort_by(~is_priced, "named").first().over(stock, "date")
    found = pl.concat([by_name, by_company], how="diagonal").filter(pl.col("named") == chosen)
    found = found.select(stock, "date", *names).unique()
    if found.is_empty():
        some = ", ".join(given["security"].unique().sort().head(3)) or "it has no rows"
        raise CorecastError(
            f"None of the stocks in {source} ({some}) has prices in this home. Name them as --prices does, "
            "and run with --universe all if they are outside the panel."
        )
    for name, day in (
        found.filter(pl.len().over(stock, "date") > 1).select(stock, "date").sort("*").head(1).rows()
    ):
        which = name if universe.is_whole else f"CIK {name}"
        raise CorecastError(f"{source} has a duplicate date: {which} has two rows for {day}. Remove one.")
    return found.sort("date", stock), 1 - matched / rows.height


def _read(path: Path) -> pl.DataFrame:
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
