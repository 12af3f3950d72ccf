from datetime import date

import numpy as np
import polars as pl
import pytest
import statsmodels.api as sm

from corecast.demo.market import month_end
from corecast.evaluation.hedge import hedge_portfolios, opening_month
from corecast.learning.newey_west import intercept
from corecast.market.tables import MARKET_SERIES
from corecast.returns.portfolios import Terms, decile, monthly_returns, openings, performance

NO_SERIES = pl.DataFrame(schema=MARKET_SERIES.schema)
MONTHS = [month_end(2020, n) for n in range(1, 61)]


def test_deciles_are_even_and_keep_ties_together():
    assert pl.select(decile(pl.int_range(20))).to_series().to_list() == [n // 2 + 1 for n in range(20)]
    assert pl.select(decile(pl.repeat(1, 20))).to_series().n_unique() == 1


def test_returns_and_turnover_by_hand():
    members = pl.DataFrame(
        [
            (MONTHS[0], 1, "a", 1.0, 0.5),
            (MONTHS[0], 2, "a", 3.0, -0.5),
            (MONTHS[0], 3, "b", 1.0, 0.1),
            (MONTHS[1], 1, "a", 1.5, 0.2),
            (MONTHS[1], 2, "a", 1.5, 0.0),
            (MONTHS[1], 4, "b", 1.0, 0.3),
        ],
        ["month", "cik", "portfolio", "size", "ret"],
        orient="row",
    ).with_columns(cost=pl.col("cik") / 1000)
    hedge = monthly_returns(members, [], "a", "b").filter(portfolio="long_short")
    # In the second month, a quarter of one side moves to stock 2, and all of the other to stock 4.
    assert hedge.filter(weighting="equal")["cost"][1] == pytest.approx(2 * (0.25 * 0.002 + 0.004))
    assert hedge.filter(weighting="equal").select("ret", "turnover").rows() == [(-0.1, 2), (-0.2, 1.25)]
    assert hedge.filter(weighting="value").select("ret", "turnover").rows() == [(-0.35, 2), (-0.2, 1)]


def test_what_is_investable_and_its_cost_are_known_as_the_month_begins():
    stocks = {"close": [50, 4.99, None, 50, 50, 50], "dollar_volume": [8e9, 1e9, 1.25e8, 1e6, 0, None]}
    first = pl.DataFrame(stocks, strict=False).with_row_index("cik").with_columns(month=MONTHS[0])
    later = first.with_columns(month=MONTHS[1], close=1.0, dollar_volume=1.0)
    prices = pl.concat([first, later]).with_columns(ret=0.0, market_value=1.0)
    found = openings(prices, Terms()).filter(month=MONTHS[1]).sort("cik")
    assert found["is_investable"].to_list() == [True, False, True, False, False, False]
    assert found["cost"].to_list() == pytest.approx([0.001, 0.001, 0.002, 0.01, 0.05, 0.002])
    bare = openings(prices.drop("close", "dollar_volume"), Terms(20))
    assert set(bare.select("is_investable", "cost").rows()) == {(True, 0.002)}


def test_performance_matches_statsmodels_and_numpy():
    random = np.random.default_rng(0)
    factors = random.normal(0, 0.04, (60, 2))
    returns = 0.01 + factors @ [0.5, -0.3] + random.normal(0, 0.02, 60)
    series = pl.DataFrame({"month": MONTHS, "mkt_rf": factors[:, 0], "hml": factors[:, 1]})
    monthly = pl.DataFrame(
        {"model": "m", "month": MONTHS, "ret": returns, "stocks": 5, "turnover": 0.5, "cost": 0.002}
    )
    found = performance(monthly, ["model"], series.unpivot(index="month", variable_name="series"))
    fit = sm.OLS(returns, sm.add_constant(factors)).fit(cov_type="HAC", cov_kwds={"maxlags": 3})
    wealth = np.r_[1, np.cumprod(1 + returns)]
    assert found.select("alpha", "alpha_t", "sharpe", "drawdown", "net_return", "net_growth").row(
        0
    ) == pytest.approx(
        (
            fit.params[0],
            fit.tvalues[0],
            12**0.5 * returns.mean() / returns.std(ddof=1),
            (1 - wealth / np.maximum.accumulate(wealth)).max(),
            returns.mean() - 0.002,
            np.prod(0.998 + returns) ** 0.2 - 1,
        )
    )
    assert intercept(returns[:5]) == (None, None)


@pytest.mark.parametrize(
    ("period_end", "known_at", "opens"),
    [
        (date(2019, 12, 31), date(2020, 2, 10), date(2020, 4, 30)),
        (date(2020, 1, 3), date(2020, 2, 10), date(2020, 4, 30)),  # a 53-week year
        (date(2019, 12, 31), date(2020, 4, 15), date(2020, 5, 31)),  # a late filer
        (date(2019, 12, 31), date(2020, 5, 29), date(2020, 7, 31)),  # perhaps after May's last close
    ],
)
def test_a_position_waits_for_the_filing_and_the_third_month(period_end, known_at, opens):
    assert (
        pl.DataFrame({"period_end": period_end, "known_at": known_at}).select(opening_month()).item() == opens
    )


def test_the_hedge_by_hand():
    """Stock 1 gains 1% a month, 2 is flat, 3 halves and leaves in its second month, and 4 has no prices."""
    paths = {1: [9, 9, 9] + [0.01] * 12 + [9], 2: [0] * 16, 3: [0, 0, 0, 0, -0.5]}
    prices = pl.concat(
        pl.DataFrame(
            {"cik": cik, "month": MONTHS[: len(path)], "ret": np.array(path, float), "market_value": 1e9}
        )
        for cik, path in paths.items()
    )
    predictions = pl.DataFrame(
        {"cik": [1, 2, 3, 4], "probability": [0.7, 0.55, 0.2, 0.9], "target": "eps_up", "model": "m"}
        | {"fiscal_year": 2019, "period_end": date(2019, 12, 31), "known_at": date(2020, 2, 20)}
    ).cast({"cik": prices["cik"].dtype})
    deciles = {"size_1": 0.5, "mean_size_1": 1e7, "size_2": 0.002, "mean_size_2": 2e9}
    series = pl.DataFrame({"month": MONTHS, **deciles}).unpivot(index="month", variable_name="series")
    scores, monthly = hedge_portfolios(predictions, prices, series, 0)
    gain, flat, loss = 1.01**12 - 1.002**12, 1 - 1.002**12, 0.5 - 1.002**2
    found = dict(scores.filter(weighting="equal").select("rule", "size_adjusted_return").rows())
    assert found == pytest.approx({"0.5": (gain + flat) / 2 - loss, "0.6/0.4": gain - loss})
    assert set(scores["unmatched"]) == {0.25} and scores["p_value"].max() < 0.2
    assert monthly.filter(portfolio="long", rule="0.6/0.4", weighting="equal")["ret"].to_list() == [0.01] * 12

    no_sizes = prices.with_columns(market_value=pl.lit(None, pl.Float64))
    scores, _ = hedge_portfolios(predictions, no_sizes, NO_SERIES, 0)
    assert set(scores.select("weighting", "benchmark", "alpha").rows()) == {
        ("equal", "the panel's mean", None)
    }
    for nothing in ((predictions.clear(), prices), (predictions, prices.clear())):
        assert hedge_portfolios(*nothing, NO_SERIES, 0)[0].is_empty()
