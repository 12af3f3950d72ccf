"""Each security's monthly prices, whichever company it belongs to."""

from collections import defaultdict
from collections.abc import Iterator
from datetime import date
from pathlib import Path

import polars as pl

from corecast.market import series, vendors
from corecast.market.jumps import without_splits
from corecast.market.links import listed_splits, of_securities, security_links
from corecast.market.months import month
from corecast.market.shares import restatements
from corecast.market.splits import as_traded, with_close
from corecast.store.problems import flagged
from corecast.xbrl.panel import ever_in_panel, of_panel, without_document_lines, without_panel_documents

SECURITY_MONTH = ["security", "month"]


def security_prices(
    source: Path,
    companies: pl.DataFrame,
    fundamentals: pl.DataFrame,
    prices: pl.DataFrame,
    splits: Path | None = None,
    links: Path | None = None,
    today: date = date.max,
) -> tuple[pl.DataFrame, pl.DataFrame]:
    """One row a security and finished month, and the problems of the securities that `prices` lacks.

    Only the panel's share counts repair a return or give a market value, so naming a company moves nothing.
    """
    listed = vendors.read_splits(splits) if splits else None
    given = vendors.read_links(links) if links else None
    restated = restatements(of_panel(without_panel_documents(fundamentals, companies), companies))
    months, notes = [], []
    for quotes, files in by_layout(source):
        owned = security_links(quotes, companies, given)
        rows, _, noted = cleaned(quotes, files, listed, owned, companies, restated, today)
        months.append(rows.filter(month <= today))
        notes.append(noted.join(prices, on="security", how="anti"))
    is_member = ever_in_panel(companies)
    owners = (
        without_document_lines(prices)
        .sort(~is_member, "cik")
        .unique(SECURITY_MONTH, keep="first")
        .select(*SECURITY_MONTH, "cik", pl.when(is_member).then("market_value"))
    )
    rows = pl.concat(months, how="diagonal").unique(SECURITY_MONTH, keep="first")
    value = pl.coalesce("market_value", (pl.col("close") * pl.col("shrout") * 1000).round())
    rows = rows.join(owners, on=SECURITY_MONTH, how="left").with_columns(market_value=value)
    return rows.sort(SECURITY_MONTH), flagged(pl.concat(notes))


def cleaned(
    quotes: pl.DataFrame,
    files: pl.DataFrame,
    listed: pl.DataFrame | None,
    links: pl.DataFrame,
    companies: pl.DataFrame,
    restated: pl.DataFrame,
    today: date,
) -> tuple[pl.DataFrame, pl.DataFrame, pl.DataFrame]:
    """One layout's quotes by security and month, their splits, and notes on what was repaired or left."""
    columns = set(quotes.columns)
    quotes = series.in_order(quotes)
    known = listed_splits(quotes, listed, links, companies)
    quotes, faults = series.with_returns(quotes)
    quotes, splits, jumps = without_splits(with_close(quotes), known, of_securities(restated, links), columns)
    quotes, withheld = as_traded(quotes, splits, files, known is not None)
    notes = pl.concat([pl.concat([faults, jumps]).filter(pl.col("date") <= today), withheld])
    return series.by_month(quotes), splits, notes


def by_layout(source: Path) -> Iterator[tuple[pl.DataFrame, pl.DataFrame]]:
    """The quotes, in a frame for each set of columns, and the first `file` of each security.

    A series may run on from one file to the next that has the same columns.
    """
    layouts = defaultdict(list)
    for path in vendors.files(source):
        for quotes in vendors.read_quotes(path):
            layouts[frozenset(quotes.columns)].append(quotes)
    for layout in sorted(layouts, key=lambda columns: (-len(columns), sorted(columns))):
        parts = layouts.pop(layout)
        files = pl.concat(part.select(pl.col("security").unique(), file=n) for n, part in enumerate(parts))
        yield pl.concat(parts, how="diagonal"), files.unique("security", keep="first")
