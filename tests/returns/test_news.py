"""Surprises, revisions and trailing core earnings, and the returns that follow them."""

from datetime import date

import numpy as np
import polars as pl
import pytest

from corecast.demo.market import month_end
from corecast.forecasting.tables import FORECAST_OUTCOMES, FORECASTS
from corecast.market.tables import MARKET_SERIES, PRICES
from corecast.returns.accounts import NEEDS
from corecast.returns.drift import drift
from corecast.returns.news import news
from corecast.returns.portfolios import Terms
from stocks import filled, ranks_of, universe

COMPANIES = pl.DataFrame({"cik": [1, 2], "sic": 2834, "named": False, "panel_from": 1993})


def test_a_revision_is_the_change_since_the_last_quarter_over_its_range():
    """The third quarter has no forecast. The last two reports come on one day, and an older one after."""
    reports = {
        "period_end": [month_end(2020, n) for n in (3, 6, 12, 15, 18, 9)],
        "known_at": [month_end(2020, n) for n in (4, 7, 14, 19, 19, 20)],
        "estimate": [10.0, 12, 20, 24, 16, 99],
        "hi80": [8.0, 4, 4, 16, 4, 4],
    }
    forecasts = filled(FORECASTS, pl.DataFrame(reports | {"cik": 1, "fiscal_year": 2020, "lo80": 0.0}))
    found = news(COMPANIES, forecasts, filled(FORECAST_OUTCOMES))["revision"]
    assert found.select("known_at", "revision").rows() == [
        (date(2020, 7, 31), 2 / 8),
        (date(2021, 7, 31), -8 / 16),
    ]


def test_a_10_q_counts_from_the_month_after_the_first_close_that_could_act_on_it():
    """Company 1 leads, until a 10-Q that is filed on a month's last trading day."""
    days = [date(2020, 5, 5), date(2020, 5, 5), date(2020, 7, 31)]
    filed = pl.DataFrame({"cik": [1, 2, 1], "fiscal_year": 2020, "known_at": days, "period_end": days})
    figure = pl.Series([2.0, 1, 0])
    core = filed.with_columns(core_earnings=figure, net_income=1.0)
    outcomes = filed.with_columns(standardised_surprise=figure, target=pl.lit("net_income"))
    years = {"cik": [1, 2], "fiscal_year": 2019, "known_at": date(2020, 2, 10)}
    reports = pl.DataFrame(dict.fromkeys(NEEDS, 1.0) | years | {"form": "10-K", "source": "companyfacts"})
    prices = pl.DataFrame({"month": [month_end(2020, n) for n in range(4, 10)], "market_value": 1.0})
    stocks = universe(COMPANIES, prices.join(COMPANIES.select("cik"), how="cross"))
    rows = ranks_of(stocks, COMPANIES, reports, core, outcomes=outcomes).filter(cik=1).sort("month")
    for name in ("surprise", "core_ep", "core_gap"):
        assert rows[name].sign().to_list() == [None, 1, 1, 1, -1, -1]  # May to October
    assert not rows["revenue_surprise"].count()


@pytest.mark.parametrize("monthly_drift", [0, 0.004])
def test_a_planted_drift_is_told_from_the_filings_own_month(monthly_drift):
    """Each stock reports twice a year. Its price jumps at once, and may then drift for three months."""
    random, stocks, months = np.random.default_rng(0), 300, 36
    reports = (np.arange(months)[:, None] - np.arange(stocks)) % 6 == 0
    surprises = random.normal(size=reports.shape) * reports
    recent = sum(np.pad(surprises, ((n, 0), (0, 0)))[:months] for n in (1, 2, 3))
    returns = 0.03 * surprises + monthly_drift * recent + random.normal(0, 0.01, reports.shape)
    keys = pl.DataFrame({"month": [month_end(2015, n + 1) for n in range(months)]}).join(
        pl.DataFrame({"cik": range(stocks)}), how="cross", maintain_order="left_right"
    )
    filed = keys.select("cik", known_at=pl.col("month").dt.month_start(), surprise=surprises.ravel())
    prices = filled(PRICES, keys.with_columns(ret=returns.ravel()))
    found = drift({"surprise": filed.filter(reports.ravel())}, prices, filled(MARKET_SERIES), Terms())
    earned = dict(found.filter(sample="all").select("months_after", "mean_return").rows())
    spread = 3.5  # standard deviations, between the mean of a normal's top decile and its bottom one's
    expected = {"0": 0.03, "1": monthly_drift, "1-3": monthly_drift, "4-6": 0}
    for window, slope in expected.items():
        # A stock reports again in its sixth month, which adds noise.
        assert earned[window] == pytest.approx(spread * slope, abs=0.006 if window in ("0", "4-6") else 0.003)


def test_no_news_has_no_drift():
    nothing = news(COMPANIES, filled(FORECASTS), filled(FORECAST_OUTCOMES))
    prices = filled(PRICES, COMPANIES.select("cik", month=date(2020, 1, 31), ret=0.0))
    assert drift(nothing, prices, filled(MARKET_SERIES), Terms()).is_empty()
