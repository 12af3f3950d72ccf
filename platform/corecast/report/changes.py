"""Who has reported since a day: the surprise, the revision and the special items."""

from collections.abc import Iterator, Sequence
from datetime import date
from typing import NamedTuple

import polars as pl

from corecast.report.bridges import after_tax, marked
from corecast.report.company import read_bridges
from corecast.report.model import Line
from corecast.report.valuation import name_of
from corecast.report.wording import DASH, Row, cell, cents, day, key, label, millions, money, verdict
from corecast.screen.figures import BATCH, REPORT, own_spans, read_figures
from corecast.store.warehouse import Warehouse

HEADERS = ("", "Report", "Revenue\n$m", "EPS", "Surprise", "Year's EPS\nforecast")
ABOUT = (
    "Revenue, its growth on the year, and EPS are the quarter's. The surprise is against corecast's "
    "forecast and 80% range from the report before, not analysts'. A 10-K opens a new fiscal year, so it "
    "has no earlier forecast. Special items are after tax, and those under 1% of net income are left out."
)
ITEMS, SMALL = 3, 0.01


class Change(NamedTuple):
    cik: int
    filed: date
    line: Line
    revenue: float  # which orders a day's reports


def read_changes(warehouse: Warehouse, since: date, ciks: Sequence[int] | None = None) -> list[Change]:
    """A change for each report filed on that day or later, the newest first."""
    filers = warehouse.query(
        "SELECT cik, min(fiscal_year) AS first FROM filings WHERE filed >= ? GROUP BY cik ORDER BY cik",
        [since],
    ).filter(ciks is None or pl.col("cik").is_in(ciks))
    found = [change for batch in filers.iter_slices(BATCH) for change in _changes(warehouse, since, batch)]
    return sorted(found, key=lambda change: (change.filed, change.revenue), reverse=True)


def _changes(warehouse: Warehouse, since: date, filers: pl.DataFrame) -> list[Change]:
    ciks, first = filers.select(pl.col("cik").implode(), pl.min("first")).row(0)
    with warehouse.reading():
        figures = read_figures(warehouse, ciks)
        bridges = read_bridges(warehouse, ciks, first).unique(REPORT, keep="first")
    reports = own_spans(figures.periods)
    best = bridges.rows_by_key(REPORT, named=True, unique=True)
    quarters = figures.periods.filter(span="quarter").select(
        *REPORT, quarter=pl.struct("revenue", "revenue_growth", "eps_diluted")
    )
    surprises = figures.outcomes.filter(horizon="next_quarter", target="eps").select(
        "cik",
        accession="outcome_accession",
        outcome=pl.struct("estimate", "actual", "surprise", "lo80", "hi80"),
    )
    estimate = pl.col("estimate")
    years = figures.forecasts.filter(horizon="this_year", target="eps").select(
        *REPORT,
        "estimate",
        was=estimate.shift().over("cik", pl.col("fiscal_year") + (pl.col("fiscal_quarter") == 4)),
    )
    earlier = pl.col("accession").implode().over("cik", "fiscal_year")
    rows = reports.with_columns(of_year=earlier).filter(pl.col("known_at") >= since)
    for more in (quarters, surprises, years):
        rows = rows.join(more.unique(REPORT, keep="last"), on=REPORT, how="left")
    rows = rows.join(figures.companies.select("cik", "ticker", "name"), on="cik")
    rows = rows.sort("cik", "period_end", "accession", descending=True)
    return [
        Change(row["cik"], row["known_at"], _line(row, best), row["revenue"] or 0) for row in rows.to_dicts()
    ]


def _line(row: Row, bridges: dict[tuple[int, str], Row]) -> Line:
    quarter, outcome = (
        row["quarter"] or dict.fromkeys(("revenue", "revenue_growth", "eps_diluted")),
        row["outcome"],
    )
    eps = outcome["actual"] if outcome else quarter["eps_diluted"]
    cells = (
        name_of(row),
        f"{label(row | {'span': 'quarter'})}\n{day(row['known_at'])}",
        f"{millions(quarter['revenue'])}\n{cell(quarter['revenue_growth'], '+z,.1%')}",
        f"{cents(eps)}\nvs {cents(outcome['estimate'])}" if outcome else cents(eps),
        f"{outcome['surprise']:+z,.2f}\n{verdict(outcome)} range" if outcome else DASH,
        cents(row["estimate"]) + ("" if row["was"] is None else f"\nwas {cents(row['was'])}"),
    )
    return Line(cells, details=list(_new_items(row, bridges)), link=f"#{row['cik']}/{key(row)}")


def _new_items(row: Row, bridges: dict[tuple[int, str], Row]) -> Iterator[str]:
    """The report's largest items. Of a 10-K's, only the kinds that have grown since the year's 10-Qs."""

    def items(accession: str) -> list[Row]:
        return bridges.get((row["cik"], accession), {}).get("items") or []

    own, is_year = items(row["accession"]), row["span"] == "year"
    earlier = [
        item for each in row["of_year"] if is_year and each != row["accession"] for item in items(each)
    ]
    least = SMALL * abs(row["net_income"] or 0)

    def is_new(item: Row) -> bool:
        now, before = (
            sum(after_tax(i) for i in rows if i["category"] == item["category"]) for rows in (own, earlier)
        )
        growth = now - before if now > 0 else before - now
        return abs(after_tax(item)) > least and growth > least

    for item in sorted(filter(is_new, own), key=lambda item: -abs(after_tax(item)))[:ITEMS]:
        what = "charge" if after_tax(item) > 0 else "gain"
        yield f"{marked(item)}: a {what} of {money(abs(after_tax(item)))}{' for the year' * is_year}"
