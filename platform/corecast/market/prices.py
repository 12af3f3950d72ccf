"""The `prices` table: each company's monthly returns and market values."""

from collections import defaultdict
from collections.abc import Iterator
from datetime import date
from pathlib import Path

import polars as pl

from corecast.base.errors import CorecastError
from corecast.base.keys import STOCK_MONTH
from corecast.market import series, vendors
from corecast.market.jumps import without_splits
from corecast.market.links import linked, listed_splits, of_securities, security_links
from corecast.market.months import first_close, month, ordinal
from corecast.market.shares import COUNTS, PRIOR, owning_shares, restatements
from corecast.market.splits import as_traded, with_close
from corecast.market.ticks import ends_on_tick
from corecast.sources.tables import without_absorbed
from corecast.sources.tickers import normalise_ticker
from corecast.store.codes import Code
from corecast.store.problems import flag, flagged, gather, problem, problems_of
from corecast.xbrl.panel import (
    from_companyfacts,
    with_document_lines,
    without_document_lines,
    without_panel_documents,
)

# The columns of `fundamentals`
NEEDS = ["cik", "fiscal_year", "form", "source", "from_document", "known_at", "total_assets", *COUNTS, *PRIOR]
STALE = "550d"  # a 10-K older than this describes the company no longer
NO_VALUES = "market values are withheld: they need reported shares, and a close as traded or --splits"
VALUE_TO_ASSETS = (0.002, 500)  # outside this, the price and the share count are of different classes


def monthly_prices(
    source: Path,
    companies: pl.DataFrame,
    fundamentals: pl.DataFrame,
    splits: Path | None = None,
    links: Path | None = None,
    today: date = date.max,
) -> tuple[pl.DataFrame, pl.DataFrame]:
    """One row a company and finished month, and the problems met."""
    listed = vendors.read_splits(splits) if splits else None
    given = vendors.read_links(links) if links else None
    fundamentals = pl.concat(
        [pl.DataFrame(schema=dict.fromkeys(COUNTS + PRIOR, pl.Float64)), fundamentals], how="diagonal_relaxed"
    )
    reports = without_document_lines(without_panel_documents(fundamentals, companies))
    restated = restatements(reports)
    months, all_splits, problems, securities = [], [], _unused_links(links), set()
    for quotes, files in _by_layout(source):
        securities |= set(files["security"])
        owned = security_links(quotes, companies, given)
        quotes = quotes.join(owned.join(companies, on="cik", how="semi"), on="security", how="semi")
        if quotes.is_empty():
            continue
        columns = set(quotes.columns)
        is_lone = not {"ret", "adj_close", "dividend"} & columns
        quotes = series.in_order(quotes)
        known = listed_splits(quotes, listed, owned, companies)
        quotes, faults = series.with_returns(quotes)
        quotes, their_splits, jumps = without_splits(
            with_close(quotes), known, of_securities(restated, owned), columns
        )
        quotes, withheld = as_traded(quotes, their_splits, files, known is not None)
        rows = linked(series.by_month(quotes), owned)
        shared = rows.filter("shared").select("cik", "security").unique()
        months.append(rows.filter(~pl.col("shared")).with_columns(is_lone=is_lone))
        all_splits.append(their_splits.filter(pl.col("since").is_null()))
        notes = pl.concat([pl.concat([faults, jumps]).filter(pl.col("date") <= today), withheld])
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
    unmatched = 1 - rows["security"].n_unique() / len(securities)
    rows = _one_a_company(rows.filter(month <= today))
    rows = _valued(rows, pl.concat(all_splits), fundamentals, reports)
    companies = without_absorbed(companies)
    without = companies.join(rows, on="cik", how="anti")
    summary = (
        f"{without.height:,} of {companies.height:,} companies ({without.height / companies.height:.1%}) "
        f"have no prices, and {unmatched:.1%} of the {len(securities):,} securities match no company"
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
            rows.filter(ends_on_tick).select("cik", "month", "security"),
            Code.BAD_PRICE,
            pl.format(tick, "month", "security"),
        ),
        problems_of(without, Code.UNPRICED_COMPANY, "no prices match its CIK, links or ticker"),
        problems_of(rows.filter("is_lone").select("cik").unique(), Code.LONE_CLOSE, lone),
        problems_of(rows.select("cik", "reason").unique(), Code.NO_MARKET_VALUE, pl.col("reason")),
    )


def with_latest(months: pl.DataFrame, reports: pl.DataFrame) -> pl.DataFrame:
    """Join to each `cik` and `month` the newest of the yearly reports that its close could act on."""
    year = pl.col("fiscal_year")
    newest = (
        reports.with_columns(month=first_close(pl.col("known_at")))
        .sort("month", "fiscal_year")
        .filter(year == year.cum_max().over("cik"))
        .drop("fiscal_year")
    )
    return months.sort("month", "cik").join_asof(
        newest, on="month", by="cik", tolerance=STALE, check_sortedness=False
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


def _by_layout(source: Path) -> Iterator[tuple[pl.DataFrame, pl.DataFrame]]:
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


def _one_a_company(rows: pl.DataFrame) -> pl.DataFrame:
    """Keep one security a company and month: of several, the main ticker, or else the oldest."""
    is_other = (pl.col("security") != normalise_ticker(pl.col("ticker"))).fill_null(True)
    ranked = rows.sort(is_other, month.min().over("security"), "security", maintain_order=True)
    # A security that changes hands brings its last owner's price into the new owner's first return.
    inherits = (month == month.min().over("cik", "security")) & (month > month.min().over("security"))
    return ranked.with_columns(ret=pl.when(~inherits).then("ret")).unique(STOCK_MONTH, keep="first")


def _valued(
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
    uncounted = pl.col("shares").is_null() & (month >= pl.col("first_report"))
    _, fault = flag(
        (uncounted, Code.NO_MARKET_VALUE, "no recent 10-K gives one count of all its shares"),
        (
            pl.col("is_one_class"),
            Code.NO_MARKET_VALUE,
            "its count seems to be of one class of shares",
        ),
        (is_odd, Code.NO_MARKET_VALUE, "the price and the reported share count do not fit the assets"),
    )
    is_reported = pl.col("close").is_not_null() & pl.col("shrout").is_null()
    return rows.join_asof(since, on="month", by=report, check_sortedness=False).with_columns(
        market_value=pl.coalesce(
            pl.col("close") * pl.col("shrout") * 1000, pl.when(fault.is_null()).then(reported)
        ).round(),
        reason=pl.when(is_reported).then(pl.format("no market value in some months: {}", fault)),
    )
