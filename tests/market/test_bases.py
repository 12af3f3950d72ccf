"""Prices, share counts and analysts' EPS on one share basis, whatever basis they came on."""

from datetime import date

import numpy as np
import polars as pl
import pytest
from polars.testing import assert_frame_equal

from corecast.base.errors import CorecastError
from corecast.demo.market import month_end
from corecast.market.analysts import SCHEMA
from corecast.market.estimates import eps_estimates
from corecast.market.prices import monthly_prices

COMPANIES = pl.DataFrame({"cik": [1, 2], "ticker": ["A", "B"], "panel_from": 1993})
NO_SPLITS = "ticker,date,ratio"


def reports(*years):
    """Both companies' 10-Ks, one each January from 2020: 100 shares that earn 2 each, unless changed."""
    usual = {"form": "10-K", "source": "companyfacts", "total_assets": 1e4, "net_income": 200.0}
    usual |= {"diluted_shares": 100.0, "basic_shares": 100.0, "eps_diluted": 2.0}
    usual |= {"diluted_shares_prior": 100.0, "eps_diluted_prior": 2.0}
    return pl.DataFrame(
        usual | {"cik": cik, "fiscal_year": 2019 + n, "known_at": date(2020 + n, 1, 15)} | year
        for cik in (1, 2)
        for n, year in enumerate(years or [{}])
    ).with_columns(from_document=pl.lit(None, pl.String))


SPLIT_YEAR = {"diluted_shares": 200, "eps_diluted": 1, "diluted_shares_prior": 200, "eps_diluted_prior": 1}
DOUBLED = reports({}, SPLIT_YEAR)


def monthly(columns, **stocks):
    rows = (f"{name},{month_end(2020, n)},{x}" for name, xs in stocks.items() for n, x in enumerate(xs, 1))
    return "\n".join([f"ticker,date,{columns}", *rows])


@pytest.fixture
def read(tmp_path):
    def read(content, years=None, **others):
        for name, text in {"prices": content, **others}.items():
            (tmp_path / name).write_text(text)
        paths = {name: tmp_path / name for name in others}
        filed = reports() if years is None else years
        rows, problems = monthly_prices(tmp_path / "prices", COMPANIES, filed, **paths)
        return rows.with_columns(pl.col("ret").round(6)), " ".join(problems["reason"])

    return read


@pytest.mark.parametrize(
    ("columns", "last", "expected"),
    [
        ("MthRet,DelRet", "-0.46,-0.4", -0.46),
        ("MthRet,DelRet", ",-0.4", -0.4),
        ("ret,dlret", "-0.4,-0.4", -0.4),
    ],
)
def test_a_delisting_return_counts_once(read, columns, last, expected):
    rows, _ = read(monthly(columns, A=["0.1,", last]))
    assert rows.select("ret", "delisting_return").rows() == [(0.1, None), (expected, -0.4)]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (monthly("raw_close", A=[100, 101]), "as traded.*Give --splits"),
        (monthly("close", A=[100, 52]), "A moves by -48% on 2020-02-29.*Give --splits"),
        (monthly("close", **{"A": [1], " ": [1, 2]}), "no stock in 2 of its rows.*2020-01-31"),
        ("ticker,date,ret\n" + "".join(f"A,2020-01-0{n},0.3\n" for n in range(1, 9)), "like percent"),
        (monthly("ret", A=[0.01] * 400, B=[-2, 1, -3, -4]), "for B, look like percent"),
    ],
    ids=["raw", "jump", "blank", "daily percent", "one stock's percent"],
)
def test_prices_that_could_be_misread_are_refused(read, content, message):
    with pytest.raises(CorecastError, match=message):
        read(content)


@pytest.mark.parametrize(
    ("column", "evidence"),
    [
        ("close", {"years": DOUBLED}),
        ("adj_close", {"years": DOUBLED}),
        ("adj_close", {"splits": "ticker,date,ratio\nA,2020-02-10,2"}),
    ],
)
def test_a_jump_that_is_shown_to_be_a_split_is_no_return(read, column, evidence):
    rows, problems = read(monthly(column, A=[100, 52, 52]), **evidence)
    assert rows["ret"].to_list() == [None, 0.04, 0]
    assert "on 2020-02-29, A has a split in its return" in problems
    assert column != "close" or rows["market_value"].to_list() == [10_000, 10_400, 10_400]


@pytest.mark.parametrize(
    ("column", "evidence"),
    [("close", {"years": reports({}, {})}), ("close", {"splits": NO_SPLITS}), ("Close/Last", {})],
)
def test_a_crash_counts_and_is_reported(read, column, evidence):
    rows, problems = read(monthly(column, A=[100, 50]), **evidence)
    assert rows["ret"][1] == -0.5 and "on 2020-02-29, A has a jump that nothing shows" in problems


MIXED = monthly("close,adj_close", A=["100,50", "55,55"], B=["50,50", "55,55"])


@pytest.mark.parametrize(
    "splits",
    ["ticker,date,ratio\nA,2020-02-10,2\nB,2020-02-10,2", "cik,date,ratio\n2,2020-02-10,2"],
)
def test_each_stock_is_judged_by_its_own_splits(read, splits):
    assert read(MIXED, splits=splits)[0]["market_value"].to_list() == [10_000, 11_000] * 2


def test_share_counts_show_a_split_that_the_list_and_the_close_both_hide(read):
    years = pl.concat(
        [reports({}).with_columns(fiscal_year=2018, known_at=date(2019, 1, 15)), DOUBLED],
        how="vertical_relaxed",
    )
    prices = "ticker,date,close,adj_close\nA,2019-12-31,50,50\nA,2020-06-30,50,50\nA,2021-01-31,50,50"
    rows, problems = read(prices, years, splits=NO_SPLITS)
    assert rows["market_value"].to_list() == [10_000, None, 10_000] and "add it to --splits" in problems


@pytest.mark.parametrize("columns", [["raw_close"], ["close"], ["close", "adj_close"], ["close", "ret"]])
def test_cutting_the_prices_changes_no_earlier_row(read, columns):
    random = np.random.default_rng(len(columns[-1]))
    ratios, moves = random.choice([1, 1, 2, 3, 0.2], 10), np.exp(random.normal(0, 0.05, 10))
    ratios[:2], moves[6], ratios[6] = (1, 2), 0.4, 1
    total = 100 * moves.cumprod()
    quotes = pl.DataFrame(
        {"date": [month_end(2020, n) for n in range(1, 11)], "ticker": "A", "ratio": ratios}
    )
    quotes = quotes.with_columns(close=total / ratios.cumprod(), adj_close=total, ret=moves - 1)
    splits = quotes.select("ticker", "date", "ratio").write_csv()
    quotes = quotes.with_columns(raw_close="close").select("ticker", "date", *columns)
    whole, _ = read(quotes.write_csv(), splits=splits)
    assert whole["ret"].to_list()[1:] == pytest.approx(moves[1:] - 1, abs=1e-6)
    assert whole["market_value"].to_list() == pytest.approx(100 * total, abs=1)
    for cut in (2, 5, 7):
        assert_frame_equal(read(quotes.head(cut).write_csv(), splits=splits)[0], whole.head(cut))


@pytest.mark.parametrize(
    ("year", "value", "reason"),
    [
        ({"diluted_shares": 190, "eps_diluted": 1.9}, 1000, ""),  # with a partnership's units
        ({"diluted_shares": 125, "eps_diluted": 1.6}, 1250, ""),  # with options
        ({"diluted_shares": None}, 1000, ""),
        ({"diluted_shares": 30, "basic_shares": None, "eps_diluted": None}, None, "one class of shares"),
    ],
)
def test_a_market_value_is_of_the_shares_that_own_the_earnings(read, year, value, reason):
    rows, problems = read("ticker,date,prc,ret\nA,2021-12-31,10,0", reports({}, year))
    assert rows["market_value"].to_list() == [value] and reason in problems


def test_links_with_no_cik_are_reported(read):
    _, problems = read(monthly("ret", X=[0.1]), links="ticker,cik\nX,1\nY,\nZ,n/a")
    assert "links has no CIK in 2 of its rows, first on line 3" in problems


@pytest.mark.parametrize(
    ("old", "new", "actual", "rebase", "is_left_out"),
    [
        (3.0, 3.3, None, 1.0, True),  # in the shares from before a 3-for-2 split
        (1.33, 1.47, None, 1.0, True),  # restated for a later one
        (3.0, 2.2, None, 1.0, False),  # Last year was a surprise.
        (2.0, 3.3, None, 1.0, False),  # Analysts expect growth.
        (3.0, 3.3, 2.0, 2 / 3, True),
        (2.0, 2.2, 2.0, 2 / 3, False),  # The file restated its forecasts with its actuals.
    ],
)
def test_analysts_eps_across_a_3_for_2_split_is_left_out(old, new, actual, rebase, is_left_out):
    ends, filed = [date(2019, 12, 31), date(2020, 12, 31)], date(2020, 2, 15)
    year = {"cik": 1, "fiscal_year": 2019, "period_end": ends[0], "target_period_end": ends[1]}
    year |= {"filed": filed, "made": filed, "rebase": rebase, "eps_diluted": 2.0, "core_eps": 2.0}
    said = {"cik": 1, "analyst": "X", "date": date(2019, 12, 1), "period_end": ends, "eps": [old, new]}
    estimates = pl.DataFrame(said | {"actual": [actual, None]}, schema_overrides=SCHEMA)
    rows = eps_estimates(pl.DataFrame(year | {"lowest": 1.8, "middle": 2.2, "highest": 2.7}), estimates)
    assert (rows["in_other_shares"] | rows["predates_split"]).to_list() == [is_left_out]


def test_a_value_far_above_the_public_float_is_withheld(tmp_path):
    """A's price is of ten shares. Insiders hold most of B, which then rises twentyfold."""
    (path := tmp_path / "prices.csv").write_text(
        monthly("ret,raw_close", A=["0,100"] * 3, B=["0,10", "0,10", "19,200"])
    )
    floats = pl.DataFrame({"cik": [1, 2], "value": [900.0, 200.0], "fiscal_year": 2019}).with_columns(
        period_end=date(2020, 1, 31), filed=date(2020, 2, 15)
    )
    rows, problems = monthly_prices(path, COMPANIES, reports(), floats=floats)
    assert rows["market_value"].to_list() == [10_000, None, None, 1000, 1000, 20_000]
    assert problems.filter(pl.col("reason").str.contains("depositary"))["cik"].to_list() == [1]
