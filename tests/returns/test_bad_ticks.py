"""Only the next price shows a bad tick, and no forecast may see it."""

from datetime import date

import numpy as np
import polars as pl
from hypothesis import example, given, settings
from hypothesis import strategies as st
from polars.testing import assert_frame_equal

from corecast.demo.market import month_end
from corecast.learning.fits import forecast
from corecast.market import values
from corecast.market.prices import monthly_prices
from corecast.market.securities import security_prices
from corecast.market.tables import MARKET_SERIES, PRICES
from corecast.returns import yearly
from corecast.returns.accounts import NEEDS
from corecast.returns.outcomes import outcomes
from corecast.returns.task import Grid
from stocks import ranks_of, universe

STOCKS, MONTHS = 32, [month_end(2014, n) for n in range(1, 73)]
COMPANIES = pl.DataFrame({"cik": range(1, STOCKS + 1)}).with_columns(
    ticker=pl.format("T{}", "cik"), sic=2834, named=False, panel_from=1993
)
REPORTS = COMPANIES.join(pl.DataFrame({"fiscal_year": range(2012, 2019)}), how="cross").select(
    **dict.fromkeys(NEEDS + values.NEEDS, 1.0)
    | {"cik": "cik", "fiscal_year": "fiscal_year", "form": pl.lit("10-K"), "source": pl.lit("companyfacts")}
    | {"known_at": pl.date(pl.col("fiscal_year") + 1, 2, 10), "from_document": pl.lit(None, pl.String)}
)


def quotes(seed, days):
    """Random walks with a jump in one price in ten. Half of the jumps are ticks, and the rest last."""
    random = np.random.default_rng(seed)
    kind = random.integers(20, size=(len(days), STOCKS))
    jumps = random.choice([-2.5, 2.5], kind.shape)
    logs = (random.normal(0, 0.05, kind.shape) + jumps * (kind == 0)).cumsum(axis=0) + jumps * (kind == 1)
    keys = pl.DataFrame({"date": days}).join(
        COMPANIES["ticker"].to_frame(), how="cross", maintain_order="left_right"
    )
    return keys.with_columns(adj_close=np.exp(logs).ravel())


def forecasts(rows, path, year, is_whole):
    """In the whole market, only a few of the stocks are companies of the home."""
    rows.write_parquet(path)
    companies = COMPANIES.head(5 if is_whole else STOCKS)
    prices = PRICES.conform(monthly_prices(path, companies, REPORTS)[0])
    stocks = universe(
        companies, prices, security_prices(path, companies, REPORTS, prices)[0] if is_whole else None
    )
    ranks = ranks_of(stocks, companies, REPORTS)
    known = outcomes(stocks.scored, MARKET_SERIES.conform(pl.DataFrame()), stocks.stock)
    model = yearly.model(ranks, known, ["pls", "rank_boosting"], Grid(rows=1900, rank_trees=5), stocks.stock)
    return ranks, forecast(model.train, model.split(year)).rows


@settings(max_examples=2)
@example(0, date(2019, 6, 30), False, True)  # the cut is the day of the fit
@example(0, date(2019, 6, 30), True, False)
@given(st.integers(0, 99), st.sampled_from(MONTHS[-7:]), st.booleans(), st.booleans())
def test_cutting_the_prices_at_any_month_changes_nothing_earlier(
    tmp_path_factory, seed, cut, twice_a_month, is_whole
):
    days = sorted(MONTHS + [day.replace(day=15) for day in MONTHS if twice_a_month])
    rows, path = quotes(seed, days), tmp_path_factory.getbasetemp() / "ticks.parquet"
    year = cut.year - (cut.month < 6)
    early, whole = (
        forecasts(each, path, year, is_whole) for each in (rows.filter(pl.col("date") <= cut), rows)
    )
    assert set(early[1]["horizon"]) == {1, 12}
    for ours, theirs in zip(early, whole, strict=True):
        assert_frame_equal(
            ours, theirs.filter(pl.col("known_at") <= cut), check_exact=True, check_row_order=False
        )


def test_a_bad_tick_leaves_the_other_stocks_betas_alone(tmp_path):
    keys = pl.DataFrame({"date": MONTHS}).join(
        COMPANIES.select("ticker"), how="cross", maintain_order="left_right"
    )
    random = np.random.default_rng(0)
    moves = random.normal(0, 0.05, (len(MONTHS), 1)) * np.linspace(0, 2, STOCKS)
    prices = np.exp((moves + random.normal(0, 0.002, moves.shape)).cumsum(axis=0))
    prices[50, 0] *= 100
    keys.with_columns(adj_close=prices.ravel()).write_parquet(path := tmp_path / "a.parquet")
    rows = PRICES.conform(monthly_prices(path, COMPANIES, REPORTS)[0])
    ranks = ranks_of(universe(COMPANIES, rows), COMPANIES, REPORTS)
    others = ranks.filter(pl.col("cik") > 1, month=MONTHS[60]).sort("cik")
    assert others.height == STOCKS - 1
    assert others["beta"].is_sorted()
