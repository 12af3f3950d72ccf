"""The `prices` table: each company's monthly returns and market values."""

from datetime import date
from pathlib import Path

import polars as pl

from corecast.base.errors import CorecastError
from corecast.base.keys import STOCK_MONTH
from corecast.market import vendors
from corecast.market.links import linked, security_links
from corecast.market.months import month
from corecast.market.securities import by_layout, cleaned
from corecast.market.shares import COUNTS, PRIOR, restatements
from corecast.market.ticks import ends_on_tick
from corecast.market.values import valued, with_floats
from corecast.sources.tables import without_absorbed
from corecast.sources.tickers import normalise_ticker
from corecast.store.codes import Code
from corecast.store.problems import flagged, gather, problem, problems_of
from corecast.xbrl.panel import (
    without_document_lines,
    without_panel_documents,
)

NO_VALUES = "market values are withheld: they need reported shares, and a close as traded or --splits"


def monthly_prices(
    source: Path,
    companies: pl.DataFrame,
    fundamentals: pl.DataFrame,
    splits: Path | None = None,
    links: Path | None = None,
    today: date = date.max,
    floats: pl.DataFrame | None = None,
) -> tuple[pl.DataFrame, pl.DataFrame]:
    """One row a company and finished month, and the problems met. `floats` are `FLOATS`' facts."""
    listed = vendors.read_splits(splits) if splits else None
    given = vendors.read_links(links) if links else None
    fundamentals = pl.concat(
        [pl.DataFrame(schema=dict.fromkeys(COUNTS + PRIOR, pl.Float64)), fundamentals], how="diagonal_relaxed"
    )
    reports = without_document_lines(without_panel_documents(fundamentals, companies))
    restated = restatements(reports)
    months, all_splits, problems, securities = [], [], _unused_links(links), set()
    for quotes, files in by_layout(source):
        securities |= set(files["security"])
        owned = security_links(quotes, companies, given)
        quotes = quotes.join(owned.join(companies, on="cik", how="semi"), on="security", how="semi")
        if quotes.is_empty():
            continue
        is_lone = not {"ret", "adj_close", "dividend"} & set(quotes.columns)
        rows, their_splits, notes = cleaned(quotes, files, listed, owned, companies, restated, today)
        rows = linked(rows, owned)
        shared = rows.filter("shared").select("cik", "security").unique()
        months.append(rows.filter(~pl.col("shared")).with_columns(is_lone=is_lone))
        all_splits.append(their_splits.filter(pl.col("since").is_null()))
        problems += [
            flagged(linked(notes, owned)),
            problems_of(
                shared,
                Code.REUSED_TICKER,
                pl.format("{} is a reused ticker or id: give dated --links", "security"),
            ),
        ]
    if not months:
        raise CorecastError(
            f"None of the securities in {source} ({', '.join(sorted(securities)[:5]) or 'it has no rows'}) "
            "matches a company. Add a cik column, give --links, or give tickers in --companies."
        )
    rows = pl.concat(months, how="diagonal").join(companies.select("cik", "ticker"), on="cik")
    matched = rows["security"].n_unique()
    rows = _one_a_company(rows.filter(month <= today))
    rows = valued(with_floats(rows, floats), pl.concat(all_splits), fundamentals, reports)
    companies = without_absorbed(companies)
    without = companies.join(rows, on="cik", how="anti")
    summary = (
        f"{companies.height - without.height:,} of {companies.height:,} companies have prices, "
        f"from {matched:,} of the {len(securities):,} securities given"
    )
    lone = (
        "its prices are a lone close: either its returns omit dividends or its market values allow for them"
    )
    tick = "on {}, {} has a bad tick, which the next month undoes: neither month counts as an outcome"
    rows = rows.sort(STOCK_MONTH)
    return rows, gather(
        problem(Code.PRICE_COVERAGE, summary),
        *([] if rows["market_value"].count() else [problem(Code.NO_MARKET_VALUE, NO_VALUES)]),
        *problems,
        problems_of(
            rows.filter(ends_on_tick()).select("cik", "month", "security"),
            Code.BAD_PRICE,
            pl.format(tick, "month", "security"),
        ),
        problems_of(without, Code.UNPRICED_COMPANY, "no prices match its CIK, links or ticker"),
        problems_of(rows.filter("is_lone").select("cik").unique(), Code.LONE_CLOSE, lone),
        problems_of(rows.select("cik", "reason").unique(), Code.NO_MARKET_VALUE, pl.col("reason")),
    )


def _unused_links(links: Path | None) -> list[pl.DataFrame]:
    """A problem for the rows of `--links` that have no CIK, if there are any."""
    if not links or not (lines := vendors.lines_without_cik(links)):
        return []
    reason = (
        f"{links.name} has no CIK in {len(lines):,} of its rows, first on line {lines[0]}: their "
        "securities go to whichever company has the ticker today, or to none"
    )
    return [problem(Code.UNUSED_LINKS, reason)]


def _one_a_company(rows: pl.DataFrame) -> pl.DataFrame:
    """Keep one security a company and month: of several, the main ticker, or else the oldest."""
    is_other = (pl.col("security") != normalise_ticker(pl.col("ticker"))).fill_null(True)
    ranked = rows.sort(is_other, month.min().over("security"), "security", maintain_order=True)
    # A security that changes hands brings its last owner's price into the new owner's first return.
    inherits = (month == month.min().over("cik", "security")) & (month > month.min().over("security"))
    return ranked.with_columns(ret=pl.when(~inherits).then("ret")).unique(STOCK_MONTH, keep="first")
