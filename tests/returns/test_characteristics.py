from datetime import date

import numpy as np
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from polars.testing import assert_frame_equal
from scipy.stats import rankdata

from corecast.base.errors import CorecastError
from corecast.demo.market import month_end
from corecast.market.tables import MARKET_SERIES
from corecast.returns.accounts import NEEDS
from corecast.returns.characteristics import ranked
from corecast.returns.definitions import ACCOUNTS, TRADING
from corecast.returns.outcomes import outcomes
from corecast.returns.own import with_own
from stocks import ranks_of, universe

MONTHS = [month_end(2020, n) for n in range(1, 25)]
COMPANIES = pl.DataFrame(
    {"cik": [1, 2], "ticker": ["A", "B"], "sic": 2834, "named": False, "panel_from": 1993}
)


@given(st.lists(st.integers(0, 5), min_size=1), st.integers(-1, 6))
def test_ranks_match_scipy_whatever_an_outsider_holds(values, outsider):
    rows = pl.DataFrame({"x": [*values, None, outsider], "in_panel": [True] * (len(values) + 1) + [False]})
    *found, unknown, placed = ranked(rows.with_row_index("cik").with_columns(month=1), ["x"])["x"]
    assert found == pytest.approx(2 * rankdata(values) / (len(values) + 1) - 1)
    assert unknown is None and all(
        (placed > rank) == (outsider > x) for rank, x in zip(found, values, strict=True)
    )


def test_momentum_and_beta_by_hand():
    ret, market = np.random.default_rng(0).normal(0, 0.05, (2, 40))
    last = pl.DataFrame({"ret": ret, "market": market}).select(
        TRADING[n][1].alias(n) for n in ("mom12m", "mom36m", "beta")
    )
    expected = (
        np.log1p(ret[-12:-1]).sum(),
        np.log1p(ret[-36:-12]).sum(),
        np.polyfit(market[-36:], ret[-36:], 1)[0],
    )
    assert last.row(-1) == pytest.approx(expected)


def test_a_groups_sales_are_set_over_the_groups_value():
    """The parent has all, a quarter, a quarter with a loss, and nine tenths despite its buybacks."""
    figures = {"net_income": [1, 1, -1, 9], "minority_income": [None, 3, -3, 1], "equity": [5, 5, 5, 1]}
    rows = pl.DataFrame(figures | {"minority_interest": [None, 15, 15, 3], "revenue": 8, "market_value": 2})
    assert rows.select(ACCOUNTS["sp"][1]).to_series().to_list() == pytest.approx([4, 1, 1, 3.6])


@pytest.fixture(scope="module")
def rows():
    """Company 1 is the cheaper, until its second 10-K. Company 2 files once."""
    filings = {"cik": [1, 1, 2], "fiscal_year": [2019, 2020, 2019], "equity": [9.0, 1, 5], "net_income": 1.0}
    filings["known_at"] = [date(2020, 2, 10), date(2021, 3, 10), date(2020, 2, 10)]
    reports = pl.DataFrame(dict.fromkeys(NEEDS, 1.0) | filings | {"form": "10-K", "source": "companyfacts"})
    trading = dict.fromkeys(["ret", "market_value", "dollar_volume", "volatility", "max_return"], 0.1)
    prices = pl.DataFrame({"month": MONTHS, **trading}).join(COMPANIES.select("cik"), how="cross")
    forecasts = reports.with_columns(
        estimate=1.0, period_end="known_at", known_at=pl.col("known_at").dt.offset_by("1mo")
    )
    return ranks_of(universe(COMPANIES, prices), COMPANIES, reports, None, forecasts)


def test_a_filing_counts_from_the_next_month_until_it_is_stale(rows):
    first = rows.filter(cik=1).sort("month")
    assert first.select("month", "known_at", "fiscal_year").row(0) == (MONTHS[2], MONTHS[1], 2019)
    assert first.filter(pl.col("bm") < 0)["month"].min() == date(2021, 4, 30)
    assert first.drop_nulls("forecast_ep")["month"].min() == MONTHS[3]
    assert first.filter(fiscal_year=2020)["month"].min() == date(2020, 7, 31)
    assert rows.filter(cik=2)["month"].max() == date(2021, 9, 30)


def test_naming_a_company_before_it_joins_the_panel_moves_no_rank():
    filings = {"cik": [1, 2], "fiscal_year": 2019, "known_at": date(2020, 2, 10), "net_income": [1.0, 2]}
    reports = pl.DataFrame(dict.fromkeys(NEEDS, 1.0) | filings | {"form": "10-K", "source": "companyfacts"})
    trading = dict.fromkeys(["ret", "market_value", "dollar_volume", "volatility", "max_return"], 0.1)
    prices = pl.DataFrame({"month": MONTHS, **trading}).join(COMPANIES.select("cik"), how="cross")
    forecasts = reports.with_columns(estimate="net_income", period_end="known_at")
    companies = COMPANIES.with_columns(panel_from=pl.Series([1993, 2020]))
    unnamed = ranks_of(universe(companies, prices), companies, reports, None, forecasts.filter(cik=1))
    companies = companies.with_columns(named=True)
    named = ranks_of(universe(companies, prices), companies, reports, None, forecasts)
    assert_frame_equal(named.filter("in_panel"), unnamed.filter("in_panel"))


def test_an_outsiders_newer_prices_finish_no_outcome_of_the_panel():
    prices = pl.concat(pl.DataFrame({"cik": cik, "month": MONTHS[: 12 * cik], "ret": 0.1}) for cik in (1, 2))
    companies = COMPANIES.with_columns(panel_from=pl.Series([1993, None]))
    found = outcomes(universe(companies, prices).scored, pl.DataFrame(schema=MARKET_SERIES.schema))
    assert found.filter(horizon=12)["month"].to_list() == MONTHS[:1]


def test_a_users_characteristics_count_from_the_next_month(rows, tmp_path):
    stocks = universe(COMPANIES, COMPANIES.select("cik", month=MONTHS[0]))
    (path := tmp_path / "own.csv").write_text("Ticker;Date;Mood\na;2020-05-15;1,5\nB;2020-05-15;0,2")
    found = with_own(rows, path, stocks, COMPANIES, None).drop_nulls("own_Mood")
    assert (found["month"].min(), found["month"].max()) == (date(2020, 6, 30), date(2021, 5, 31))
    assert found.filter(cik=1)["own_Mood"].min() > 0
    path.write_text("cik,date,mood\n1,2020-05-15,1\n1,2020-05-15,2")
    with pytest.raises(CorecastError, match="duplicate date: CIK 1"):
        with_own(rows, path, stocks, COMPANIES, None)


def test_no_rows_rank_to_no_rows(rows):
    assert ranked(rows.clear(), ["bm"]).is_empty()
