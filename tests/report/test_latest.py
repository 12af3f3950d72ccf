"""The `latest` table: one share basis, and no figure from after its day."""

from datetime import date, timedelta

import numpy as np
import polars as pl
import pytest
from polars.testing import assert_frame_equal

from corecast.screen.industries import industry
from corecast.screen.latest import read_latest
from corecast.screen.splits import last_quotes, with_basis
from corecast.screen.tables import LATEST
from homes import command

pytestmark = pytest.mark.xdist_group("report")
MONTHS = pl.date_range(date(2015, 1, 1), date(2020, 12, 1), "1mo", eager=True).dt.month_end().to_list()


def company(cik, rng):
    """The reports and prices of a company that splits twice. One of its first shares always costs 20."""
    days = [date(2016, 6, 1) + timedelta(days=int(n)) for n in np.cumsum(rng.integers(200, 800, 2))]
    ratios = rng.choice([1.5, 2, 4, 25, 0.1], 2)

    def basis(day):
        return float(np.prod([ratio for ratio, when in zip(ratios, days, strict=True) if when <= day]))

    ends = MONTHS[2 : rng.integers(54, 72) : 3]
    counts = 1e8 * np.cumprod(rng.uniform(0.97, 1.05, len(ends)))
    reports = []
    for n, end in enumerate(ends):
        filed = end + timedelta(days=int(rng.integers(20, 60)))
        row = {"cik": cik, "accession": str(end), "span": "quarter", "period_end": end, "known_at": filed}
        for suffix, count in (("", counts[n]), ("_prior", counts[max(n - 4, 0)])):
            shares = count * basis(filed)
            row |= {f"{kind}_shares{suffix}": shares for kind in ("basic", "diluted")}
            row |= {f"eps_diluted{suffix}": round(1e9 / shares, 2)}
        reports.append(row | {"total_assets": 1e9, "true": basis(filed)})
    last = ends[-1] + timedelta(days=int(rng.integers(-120, 300)))
    prices = [
        {"cik": cik, "month": month, "ret": 0.003, "close": 20 / basis(month), "market_value": None}
        for month in MONTHS
        if month <= last
    ]
    return reports, prices


def test_reports_and_prices_are_put_on_one_basis_whichever_is_newer():
    rng = np.random.default_rng(1)
    reports, prices = zip(*(company(cik, rng) for cik in range(200)), strict=True)
    found = with_basis(pl.DataFrame([row for rows in reports for row in rows]))
    assert found["basis"].to_list() == pytest.approx(found["true"].to_list())
    months = pl.DataFrame(
        [row for rows in prices for row in rows], schema_overrides={"market_value": pl.Float64}
    )
    quotes = last_quotes(months, found)
    assert (quotes["price"] * quotes["basis"]).to_list() == pytest.approx([20] * 200)


@pytest.mark.parametrize(
    ("shares", "prior", "basis"),
    [(10.1, 10.3, 0.1), (201, 205, 2), (201, 102, 1), (100_000, 102_000, 1), (137, 140, 1)],
    ids=["1-for-10", "2-for-1", "a merger", "a slip of scale", "an odd ratio"],
)
def test_with_no_report_of_a_year_ago_a_split_shows_in_both_counts(shares, prior, basis):
    ends = [date(2018, 9, 30), date(2018, 12, 31)]
    reports = pl.DataFrame({"period_end": ends, "accession": ["a", "b"]}).with_columns(
        *(pl.Series(f"{kind}_shares", [100.0, shares]) for kind in ("basic", "diluted")),
        *(pl.Series(f"{kind}_shares_prior", [102.0, prior]) for kind in ("basic", "diluted")),
        cik=1,
        span=pl.lit("quarter"),
        eps_diluted=1.0,
        eps_diluted_prior=1.0,
    )
    assert with_basis(reports)["basis"].to_list() == pytest.approx([1, basis])


def test_eps_that_rounds_to_nothing_has_no_pe(copy, change):
    change("UPDATE fundamentals SET eps_diluted = if(cik = 7, 0.004, 0.01)")
    assert read_latest(copy, [7, 8])["pe"].to_list() == [None, pytest.approx(8000)]


def test_a_split_after_the_last_report_moves_every_figure_per_share(filled):
    row = filled["latest"].filter(cik=1).row(0, named=True)
    expected = {"split": 4, "price": 700, "eps_ttm": 35, "pe": 20, "core_pe": 700 / 36.975, "eps_surprise": 2}
    expected |= {"eps_next_12_months": 44, "eps_next_quarter_lo80": 10.25, "net_income_next_quarter": 44e6}
    assert {name: row[name] for name in expected} == pytest.approx(expected)
    dead, empty = filled["latest"].filter(pl.col("cik").is_in([3, 4])).to_dicts()
    assert dead["stale"] and dead["price"] is None and empty["period_end"] is None
    assert filled["latest"].filter(pl.col("eps_ttm") < 0)["pe"].unique().to_list() == [None]


@pytest.mark.parametrize("day", ["2016-03-01", "2018-04-30", "2018-05-31"])
def test_a_past_day_is_what_a_home_without_the_later_rows_gives(filled, copy, change, tmp_path, day):
    dated = {name: "known_at" for name, table in filled.declared.items() if "known_at" in table.columns}
    dated |= {"filings": "filed", "prices": "month"}
    change(";".join(f"DELETE FROM {name} WHERE {column} > '{day}'" for name, column in dated.items()))
    printed = command(
        "export", "latest", "--as-of", day, "--to", tmp_path / "a.parquet", "--home", filled.home
    )
    then = pl.read_parquet(tmp_path / "a.parquet")
    assert_frame_equal(then, read_latest(copy))
    assert f"As it stood on {day}" in printed and then["known_at"].max() <= date.fromisoformat(day)
    assert filled["latest"]["price_date"].max() == date(2018, 6, 30)


def test_a_day_that_cannot_be_given_is_refused(filled, tmp_path):
    for table, day, words in (
        ("latest", "1999-01-01", "no report that was filed by 1999-01-01"),
        ("latest", "30/6/2018", "Give a day such as"),
        ("prices", "2018-01-01", "--as-of is for latest"),
    ):
        arguments = ("--as-of", day, "--to", tmp_path / "a.csv", "--home", filled.home)
        assert words in command("export", table, *arguments, fails=True)
    filled.export("latest", tmp_path / "a.csv", where={"industry": "banks"}, as_of=date(2018, 3, 1))
    assert pl.read_csv(tmp_path / "a.csv").shape == (75, len(LATEST.columns))


def test_industries():
    codes = pl.DataFrame({"sic": [None, 0, 100, 2834, 3674, 3679, 6798, 7372, 9995]})
    assert codes.select(industry(pl.col("sic"))).to_series().to_list() == [
        *(None, None, "Farming", "Drugs and biotechnology", "Semiconductors", "Electronic equipment"),
        *("REITs", "Software and internet", None),
    ]


@pytest.mark.parametrize(
    ("lines", "expected"),
    [
        ("diluted_shares = 1.03e6", {"shares": 4.12e6, "market_value": 2.884e9}),
        ("diluted_shares = 1e9", {"shares": None, "market_value": 2.8e9}),
        ("diluted_shares = NULL", {"shares": None, "market_value": 2.8e9}),
        ("equity = 7e8", {"price_to_book": 4, "return_on_equity": 0.2, "dividend_yield": None}),
        ("equity = 5e6", {"price_to_book": None, "return_on_equity": None}),
        ("dividends_per_share = 56", {"dividend_yield": 0.02}),
        ("dividends_per_share = 14, dividends_paid = 56e6", {"dividend_yield": None}),
        ("dividends_paid = 56e6", {"dividend_yield": None}),  # perhaps on preferred shares
        ("dividends_paid = 56e6, dividends_paid_concept = 'DividendsCommonStock'", {"dividend_yield": 0.02}),
    ],
)
def test_the_valuation_takes_the_newest_reports_sound_figures_across_a_split(copy, change, lines, expected):
    change(f"UPDATE statements SET {lines} WHERE fiscal_year = 2018")
    assert read_latest(copy, [1]).select(*expected).row(0, named=True) == pytest.approx(expected)
