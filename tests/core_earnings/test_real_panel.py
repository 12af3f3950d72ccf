"""The `xbrl` method on real companies, against their filings."""

import csv
from datetime import date

import polars as pl
import pytest

from corecast.sources.archive import open_archive
from corecast.xbrl.facts import read_files
from corecast.xbrl.tables import XBRL_FACTS
from invented import core_tables
from shared_data import DATA, needs_real_data

pytestmark = [needs_real_data, pytest.mark.xdist_group("real core earnings")]
CORE_EPS = {
    ("DIS", 2020): (0.5, 1.3),  # one charge under four tags; its own 2.02 also adds back amortisation
    ("SLB", 2019): (1.2, 1.7),
    ("NEOG", 2024): (-0.2, 0.0),
    ("HPE", 2021): (0.8, 1.4),  # tagged, and between operating and pre-tax income
    ("DAL", 2020): (-11, -8),  # impairments inside restructuring
    ("LOW", 2022): (13, 14),
    ("PAHC", 2025): (1.1, 1.3),  # thousands tagged as millions
    ("BX", 2025): (3.8, 3.9),
    ("JXN", 2024): (11, 19),
    ("XEL", 2024): (3.4, 3.6),
    ("EOG", 2022): (13, 14),  # hedges that were settled in cash
    ("CME", 2023): (8.5, 9.5),  # interest on margin, passed on to its members
    ("KNTK", 2019): (-1, 1),  # a minority with no standard tag
    ("SPGI", 2017): (5.5, 7),  # last year's gain, under another concept
    ("DPZ", 2018): (8, 9),  # a new line of costs, with as much new revenue
    ("AAPL", 2024): (6.6, 6.8),
    ("AMD", 2025): (2.05, 2.2),  # last year's restructuring, under another concept
}


@pytest.fixture(scope="module")
def tables():
    with (DATA / "sec/companies.csv").open() as file:
        ciks = {row["ticker"]: int(row["cik"]) for row in csv.DictReader(file)}
    wanted = {
        ciks[name]: name
        for name in (
            "INTC",
            "LIN",
            "O",
            "VLO",
            "JNJ",
            "FIS",
            "PG",
            "CNP",
            "TROW",
            "LH",
            *dict(CORE_EPS.keys()),
        )
    }
    files = open_archive(DATA / "sec/companyfacts.zip").files
    made = core_tables(XBRL_FACTS.conform(read_files({cik: files[cik] for cik in wanted}, date.max)[0]))
    return {
        name: rows.with_columns(ticker=pl.col("cik").replace_strict(wanted)) for name, rows in made.items()
    }


@pytest.mark.parametrize(("ticker", "year"), CORE_EPS)
def test_core_eps_is_near_what_the_filing_bears_out(tables, ticker, year):
    low, high = CORE_EPS[ticker, year]
    assert low < tables["core_earnings"].filter(ticker=ticker, fiscal_year=year)["core_eps"].item() < high


def test_single_items(tables):
    items = tables["core_adjustments"]
    assert items.filter(ticker="INTC", category="casualty")["fiscal_year"].to_list() == [2022]
    linde = tables["core_earnings"].filter(ticker="LIN", fiscal_year=2018)
    assert linde["core_earnings"].item() == pytest.approx(1400e6, rel=0.1)
    assert set(items.filter(ticker="O")["tax_effect"]) == {0}
    assert (
        items.filter(ticker="VLO", fiscal_year=2010, category="investment_gains")["tax_rate"].item() == 0.35
    )


def test_parts_stay_within_their_total(tables):
    def charges(ticker, year):
        items = tables["core_adjustments"].filter(ticker=ticker, fiscal_year=year)
        return items.filter(pl.col("category").str.contains("impairment|restructuring"))["gross_amount"].sum()

    assert charges("DIS", 2020) == 5735e6
    assert charges("LH", 2016) == 64.7e6  # Its parts are misdated, and so look like last year's total.
    assert tables["core_adjustments"].filter(ticker="TROW", category="investment_gains").is_empty()


@pytest.mark.parametrize(
    ("ticker", "end", "span", "low", "high"),
    [
        ("FIS", date(2024, 3, 31), "ttm", 0, 2000),  # a write-down that became discontinued operations
        ("PG", date(2017, 3, 31), "quarter", 2300, 2900),  # a gain that moved to another concept
        ("INTC", date(2025, 3, 29), "quarter", -1000, 0),  # an earlier quarter's write-down, tagged again
        ("AMD", date(2025, 3, 29), "quarter", 700, 720),  # the 10-K's charge, under another concept
        ("AMD", date(2025, 9, 27), "quarter", 1150, 1250),  # a round write-down of the quarter before
    ],
)
def test_a_period_holds_no_other_periods_item(tables, ticker, end, span, low, high):
    row = tables["core_by_period"].filter(ticker=ticker, period_end=end, span=span)
    assert low < row["core_earnings"].item() / 1e6 < high


def test_a_gain_that_only_the_10k_tags_is_not_put_in_the_fourth_quarter(tables):
    row = tables["core_by_period"].filter(ticker="CNP", period_end=date(2011, 12, 31), span="quarter")
    assert "earlier quarter" in row["reason"].item()


def test_an_item_lands_in_its_quarter(tables):
    """Johnson & Johnson released $7 billion of its talc reserve in the first quarter of 2025."""
    rows = tables["core_by_period"].filter(ticker="JNJ", fiscal_year=2025, span="quarter").sort("period_end")
    first, *others = (rows["core_earnings"] - rows["net_income"]) / 1e9
    assert -6.5 < first < -5 and max(map(abs, others)) < 1
