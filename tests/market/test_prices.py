from datetime import date

import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from corecast.base.errors import CorecastError
from corecast.demo.market import month_end
from corecast.market.prices import monthly_prices
from corecast.market.ticks import in_hindsight
from corecast.returns.portfolios import Terms, openings
from shared_data import DATA, needs_real_data

COMPANIES = pl.DataFrame({"cik": [1, 2], "ticker": ["BRK-B", "NA"], "panel_from": 1993})
REPORTS = pl.DataFrame(
    {"cik": 1, "fiscal_year": 2019, "form": "10-K", "source": "companyfacts", "known_at": date(2020, 1, 15)}
    | {"diluted_shares": 100.0, "total_assets": 1e4}
).with_columns(from_document=pl.lit(None, pl.String))
SPLITS = "ticker,date,ratio\nBRK.B,2020-03-10,2:1"


@pytest.fixture
def read(tmp_path):
    def read(content, name="prices.csv", today=date.max, **others):
        for each, text in {name: content, **others}.items():
            (tmp_path / each).write_text(text)
        paths = {each: tmp_path / each for each in others}
        rows, problems = monthly_prices(tmp_path / name, COMPANIES, REPORTS, today=today, **paths)
        return rows, " ".join(problems["reason"])

    return read


def monthly(column, values, ticker="BRK-B"):
    rows = (f"{ticker},{month_end(2020, n)},{value}\n" for n, value in enumerate(values, 1) if value != "gap")
    return f"ticker,date,{column}\n" + "".join(rows)


# One stock, which traded at 100, 110 and then, after splitting in two, at 66.
@pytest.mark.parametrize(
    ("name", "content", "splits"),
    [
        ("BRK-B.csv", "Date,Close,Adj Close\n2020-01-31,50,5\n2020-02-28,55,5.5\n2020-03-31,66,6.6", SPLITS),
        (
            "old_BRK-B.csv",
            "Date,Close,Adj Close\n2020-03-31,66,66\n2020-02-28,110,55\n2020-01-31,100,50",
            SPLITS,
        ),
        ("brk-b_us_d.csv", "Date;Close\n31.01.2020;50,0\n28.02.2020;55,0\n31.03.2020;66,0", SPLITS),
        (
            "x.txt",
            "<TICKER>,<DATE>,<CLOSE>\nBRK-B.US,20200131,50\nBRK-B.US,20200228,55\nBRK-B.US,20200331,66",
            SPLITS,
        ),
        (
            "CIK1.csv",
            "Date,Close/Last\n03/31/2020,$66\n02/28/2020,$55\n01/31/2020,$50",
            "cik,date,ratio\n1,20200310,2",
        ),
        ("BRK-B.csv", "Date,Close,Stock Splits\n2020-01-31,50,0\n2020-02-28,55,0\n2020-03-31,66,2", None),
        ("BRK-B.csv", "Date,Close,Adj Close\n2020-01-01,50,5\n2020-02-01,55,5.5\n2020-03-01,66,6.6", SPLITS),
        ("BRK-B.csv", "date,close\n2020-01-31,100\n2020-02-28,110\n2020-03-31,66", SPLITS),
        ("BRK-B.csv", "date,raw_close\n2020-01-31,100\n2020-02-28,110\n2020-03-31,66", SPLITS),
        ("BRK-B.csv", "date,close,split\n2020-01-31,100,1\n2020-02-28,110,1\n2020-03-31,66,2", None),
        ("BRK-B.csv", "date,raw_close,split\n2020-01-31,100,\n2020-02-28,110,\n2020-03-31,66,2", None),
        (
            "many.csv",
            "Price,Close,Close\nTicker,X,BRK-B\nDate,,\n2020-01-31,,50\n2020-02-28,1,55\n2020-03-31,2,66",
            SPLITS,
        ),
        (
            "crsp.csv",
            "PERMNO,date,TICKER,PRC,RET\n7,20200131,OLD,100,C\n7,20200228,OLD,-110,.1\n7,20200331,BRK.B,66,.2",
            None,
        ),
    ],
)
def test_every_vendor_gives_the_same_returns_and_market_values(read, name, content, splits):
    rows, _ = read(content, name, **{"splits": splits} if splits else {})
    assert rows["month"].to_list() == [month_end(2020, n) for n in (1, 2, 3)]
    assert rows["ret"].to_list() == [None, pytest.approx(0.1), pytest.approx(0.2)]
    assert rows["close"].to_list() == [100, 110, 66]
    assert rows["market_value"].to_list() == [10_000, 11_000, 13_200]


@pytest.mark.parametrize(("splits", "why"), [({}, "give --splits"), ({"splits": SPLITS}, "newer prices")])
def test_a_close_that_may_hide_splits_gives_no_market_value(read, splits, why):
    rows, problems = read(monthly("close", [50, 55]), **splits)
    assert rows["market_value"].count() == 0 and rows["ret"].count() == 1
    assert why in problems and "market values are withheld" in problems


def test_dividends_that_yfinance_took_out_are_put_back(read):
    rows, _ = read(monthly("close,dividends,stock splits", ["98,0,0", "98,2,0"]))
    assert rows["close"].to_list() == [100, 98] and rows["ret"][1] == 0


@given(st.lists(st.sampled_from([1, 1, 2, 3, 0.1]), min_size=2, max_size=8))
def test_later_splits_never_move_a_market_value(tmp_path_factory, ratios):
    folder = tmp_path_factory.getbasetemp()
    (folder / "p.csv").write_text(monthly("close", [100 / pl.Series(ratios, dtype=float).product()] * 10))
    (folder / "s.csv").write_text(monthly("ratio", ["gap", *ratios]))
    rows, _ = monthly_prices(folder / "p.csv", COMPANIES, REPORTS, folder / "s.csv")
    assert rows["market_value"].to_list() == [10_000] * 10


def test_gaps_and_bad_ticks_are_unknown_and_named(read):
    rows, problems = read(monthly("adj_close", [10, 11, "gap", 12, 1200, 12, 6, 60]))
    assert rows["ret"].round(6).to_list() == [None, 0.1, None, 99, -0.99, -0.5, 9]
    assert in_hindsight(rows)["ret"].round(6).to_list() == [None, 0.1, None, None, None, -0.5, 9]
    assert month_end(2020, 6) not in openings(rows, Terms())["month"]  # nobody buys at the tick
    assert "on 2020-04-30, BRK-B resumes after a gap" in problems
    assert "on 2020-05-31, BRK-B has a bad tick" in problems


def test_daily_quotes_make_finished_months(read):
    days = pl.date_range(date(2020, 1, 31), date(2020, 3, 10), eager=True)
    quotes = pl.DataFrame({"date": days, "close": [1.01**n for n in range(len(days))], "volume": 0})
    quotes[10, "close"] = 500
    rows, _ = read(quotes.write_csv(), "NA.csv")
    assert rows["ret"].to_list() == [None, pytest.approx(1.01**29 - 1)]
    assert rows["max_return"][1] == pytest.approx(1.01**2 - 1)


def test_a_daily_tick_on_a_months_last_day_is_no_outcome(read):
    days = pl.date_range(date(2020, 1, 31), date(2020, 4, 30), eager=True)
    quotes = pl.DataFrame({"date": days, "close": [1.01**n for n in range(len(days))]})
    quotes[29, "close"] = 500
    rows, problems = read(quotes.write_csv(), "NA.csv")
    assert in_hindsight(rows)["ret"].to_list() == [None, None, None, pytest.approx(1.01**30 - 1)]
    assert "on 2020-02-29, NA has a bad tick" in problems


def test_a_delisting_return_ends_the_series(read):
    rows, _ = read(monthly("ret,dlret", ["0.1,", "-0.2,-0.5"]))
    assert rows["ret"].to_list() == [0.1, pytest.approx(-0.6)]


def test_as_of_ends_the_prices_but_still_undoes_later_splits(read):
    rows, _ = read(monthly("close", [50, 55, 66]), today=date(2020, 3, 5), splits=SPLITS)
    assert rows["close"].to_list() == [100, 110]


def test_a_reused_ticker_needs_dated_links(read):
    prices = monthly("adj_close", [10, 11, 30, 33], "X")
    rows, _ = read(prices, links="ticker,cik,start,end\nX,1,,2020-02-29\nX,2,2020-03-01,")
    assert rows.select("cik", pl.col("ret").round(6)).rows() == [(1, None), (1, 0.1), (2, None), (2, 0.1)]
    rows, problems = read(prices, links="ticker,cik\nX,1\nX,2")
    assert rows.is_empty() and "X is a reused ticker" in problems


def test_the_unmatched_share_is_reported(read):
    _, problems = read(monthly("ret", [0.1]) + "".join(f"{name},2020-01-31,0\n" for name in "XYZ"))
    assert "1 of 2 companies have prices, from 1 of the 4 securities given" in problems


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (monthly("ret", [0.1]) + "BRK-B,2020-01-31,0.2", "duplicate date: BRK-B .* 2020-01-31"),
        (monthly("ret", [2.5, 1.2, 0.8, 4.0]), "look like percent"),
        (monthly("ret", [0.1], "OTHER"), r"None of the securities .*\(OTHER\)"),
        (monthly("open", [1]), "no column named close"),
        (monthly("close", ["1", "ten"]), "line 3: the close 'ten' is not a number"),
    ],
)
def test_bad_prices_are_refused_by_name(read, content, message):
    with pytest.raises(CorecastError, match=message):
        read(content)


def test_a_series_runs_on_through_a_folder_and_may_repeat_rows(tmp_path):
    (tmp_path / "a.csv").write_text(monthly("adj_close", [10, 20]))
    (tmp_path / "b.csv").write_text(monthly("adj_close", ["gap", 20, 30]))
    assert monthly_prices(tmp_path, COMPANIES, REPORTS)[0]["ret"].to_list() == [None, 1, 0.5]


@needs_real_data
@pytest.mark.parametrize("name", ["nasdaq_ABNB", "yahoo_ABNB", "yfinance_history_TTD", "stooq_aapl_us_d"])
def test_real_daily_files_agree_with_an_independent_monthly_one(name):
    market = DATA / "market"
    companies = pl.DataFrame({"cik": [1, 2, 3], "ticker": ["ABNB", "TTD", "AAPL"], "panel_from": 1993})
    rows, _ = monthly_prices(market / "native" / f"{name}.csv", companies, REPORTS, market / "splits.csv")
    known = pl.read_parquet(market / "prices_monthly.parquet").cast({"date": pl.Date})
    both = rows.join(known, left_on=["security", "month"], right_on=["ticker", "date"])
    assert both.height > 30
    assert (both["ret"] - both["ret_right"]).abs().max() < 0.002
    assert (both["close"] / both["close_right"] - 1).abs().max() < 0.02


def test_reported_shares_cross_each_later_split_once(read):
    splits = "ticker,date,ratio\n" + "".join(
        f"BRK-B,2020-{day},{ratio}\n"
        for day, ratio in {"01-15": 7, "01-16": 2, "03-02": 3, "03-31": 0.5}.items()
    )
    rows, _ = read(monthly("prc", [10] * 4), splits=splits)
    assert rows["market_value"].to_list() == [2000, 2000, 3000, 3000]
