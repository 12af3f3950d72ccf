"""What a company's shares cost against its earnings, and against its peers'."""

from bisect import bisect
from collections import defaultdict
from collections.abc import Iterator
from math import log

import polars as pl

from corecast.report.company import Company
from corecast.report.model import Block, Figures, Grid, Line, Section, Text
from corecast.report.wording import Row, cell, day, label, millions, money, per_share

PEERS = 6
COLUMNS = {
    "revenue_ttm": ("Revenue\n$m", None),
    "revenue_growth": ("Growth\nlast qtr", "+z,.0%"),
    "net_margin": ("Net\nmargin", "z,.0%"),
    "pe": ("P/E", ",.1f"),
    "core_pe": ("Core\nP/E", ",.1f"),
    "forward_pe": ("Forward\nP/E", ",.1f"),
}
MULTIPLES = (
    ("P/E", "pe", "eps_ttm", "reported"),
    ("Core P/E", "core_pe", "core_eps_ttm", "core"),
    ("Forward P/E", "forward_pe", "eps_next_12_months", "forecast"),
)
RATIOS = {
    "price_to_book": ("Price/book", ",.1f", "with any preferred stock in book"),
    "return_on_equity": ("Return on equity", "z,.1%", "12 months, on closing equity"),
    "dividend_yield": ("Dividend yield", ".1%", "last 12 months"),
}
NO_PEERS = "This home has no other current company of its industry. Peers need `--panel` in a run."
NO_PRICE = "There is no price near its last report. Add `--prices` to a run."
NO_BASIS = "The price cannot be set beside EPS, as nothing shows that the two are for the same shares."


class Industries:
    """The current companies of each industry by revenue, from rows of `latest`."""

    def __init__(self, latest: pl.DataFrame) -> None:
        rows = latest.filter(~pl.col("stale"), pl.col("revenue_ttm") > 0).drop_nulls("industry")
        self._members: dict[str, list[Row]] = defaultdict(list)
        for row in (
            rows.sort("revenue_ttm", "cik").select("cik", "ticker", "name", "industry", *COLUMNS).to_dicts()
        ):
            self._members[row["industry"]].append(row)
        medians = rows.group_by("industry").agg(pl.median(*COLUMNS), companies=pl.len())
        self.medians = medians.rows_by_key("industry", named=True, unique=True)

    def peers(self, company: Row) -> list[Row]:
        """Those of its industry that are nearest to it in revenue."""
        members, size = self._members[company["industry"]], max(company["revenue_ttm"] or 0, 1)
        at = bisect(members, size, key=lambda row: row["revenue_ttm"])
        near = (row for row in members[max(at - PEERS - 1, 0) : at + PEERS] if row["cik"] != company["cik"])
        return sorted(near, key=lambda row: abs(log(row["revenue_ttm"] / size)))[:PEERS]


def valuation_section(company: Company) -> Section:
    row, ratios = company.row, _ratios(company.row)
    if row["price"] is None:
        return Section("Valuation", [Figures(ratios), Text(NO_PRICE)] if ratios else [Text(NO_PRICE)])
    items = [
        ("Price", per_share(row["price"]), f"on {day(row['price_date'])}"),
        ("Market value", money(row["market_value"]), _counted(company)),
    ]
    if not row["is_comparable"]:
        return Section("Valuation", [Figures([*items, *ratios]), Text(NO_BASIS)])
    for name, multiple, eps, kind in MULTIPLES:
        items.append(
            (
                name,
                cell(row[multiple], ",.1f"),
                f"{kind} EPS {'is' if row[eps] is None else 'of'} {per_share(row[eps])}",
            )
        )
    about = "Reported and core EPS are of the last 12 months, and forecast EPS of the next 12."
    if any(row[eps] is not None and round(row[eps], 2) <= 0 for _, _, eps, _ in MULTIPLES):
        about += " A loss, or EPS under a cent, has no P/E."
    if row["forward_pe"] is None and round(row["eps_next_12_months"] or 0, 2) > 0:
        about += " The forecast's months had ended by the price's date, so there is no forward P/E."
    if row["price_to_book"] is None and row["return_on_equity"] is None:
        about += " Equity that is unknown, negative or under 1% of assets gives no ratio."
    return Section("Valuation", [Figures([*items, *ratios]), Text(about, "note")])


def _counted(company: Company) -> str:
    """Which shares the market value counts, or why there is none."""
    row = company.row
    if row["shares"]:
        return (
            f"on {millions(row['shares'])}m shares, the average of {label(company.reports[row['accession']])}"
        )
    if row["market_value"]:
        return "on a 10-K's average shares, or the price file's"
    return next((p["reason"].partition(": ")[2] for p in company.problems if p["asset"] == "prices"), "")


def _ratios(row: Row) -> list[tuple[str, str, str]]:
    return [
        (name, cell(row[column], spec), about)
        for column, (name, spec, about) in RATIOS.items()
        if row["price"] is not None or row[column] is not None
    ]


def peers_section(company: Company, industries: Industries) -> Iterator[Section]:
    row = company.row
    if not (peers := industries.peers(row)):
        yield Section("Peers", [Text(NO_PEERS if row["industry"] else "Its industry is unknown.")])
        return
    median = industries.medians[row["industry"]]
    shown = {name: column for name, column in COLUMNS.items() if median[name] is not None}

    def cells(each: Row) -> list[str]:
        return [cell(each[name], spec) if spec else millions(each[name]) for name, (_, spec) in shown.items()]

    lines = [
        Line([name_of(each), *cells(each)], each is row, link=None if each is row else f"#{each['cik']}")
        for each in (row, *sorted(peers, key=lambda each: -each["revenue_ttm"]))
    ]
    lines.append(Line([f"Median of all {median['companies']:,}", *cells(median)]))
    about = (
        "This home's companies in the industry that are nearest to it in revenue, over the last 12 months."
    )
    blocks: list[Block] = [Grid(["", *(header for header, _ in shown.values())], lines), Text(about, "note")]
    yield Section(f"Peers: {row['industry']}", blocks)


def name_of(company: Row) -> str:
    """A company's ticker, with its name as a second line."""
    return "\n".join(filter(None, (company["ticker"] or f"CIK {company['cik']}", company["name"])))
