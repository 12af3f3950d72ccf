import polars as pl
import pytest

from corecast.core_earnings.bridge import bridge
from corecast.core_earnings.tagged import adjustments
from corecast.demo.edgar_files import companyfacts
from corecast.demo.market import simulate
from corecast.xbrl.fundamentals import fundamentals
from invented import annual, facts_from, facts_of, filing

TAXPAYER = {
    "NetIncomeLoss": 1000,
    "IncomeTaxExpenseBenefit": 300,
    "EarningsPerShareDiluted": 9.8,
    "WeightedAverageNumberOfDilutedSharesOutstanding": 100,
}


def core_of(facts):
    rows, _ = fundamentals(facts)
    return bridge(rows, adjustments(rows, facts), "xbrl").sort("cik", "fiscal_year")


@pytest.mark.parametrize(
    ("year", "tags", "core"),
    [
        (2020, {}, 1000),
        (2020, {"RestructuringCharges": 100}, 1079),
        (2015, {"RestructuringCharges": 100}, 1065),
        (2020, {"RestructuringCharges": 100, "SeveranceCosts1": 60}, 1079),
        (2020, {"RestructuringCharges": 100, "IncomeTaxExpenseBenefit": 2}, 1100),
        (2020, {"GainLossOnSaleOfBusiness": 100}, 921),
        (2020, {"GoodwillImpairmentLoss": 100}, 1100),
        (2020, {"GoodwillImpairmentLoss": 100, "AssetImpairmentCharges": 100}, 1100),
        (2020, {"GoodwillImpairmentLoss": 100, "AssetImpairmentCharges": 300}, 1258),
        (2020, {"IncomeLossFromDiscontinuedOperationsNetOfTax": 200}, 800),
    ],
)
def test_items_come_out_once_and_after_tax(year, tags, core):
    assert core_of(facts_of(annual(year, **TAXPAYER | tags)))["core_earnings"].item() == core


def test_a_year_that_spans_the_rate_cut_blends_the_rates():
    year = {("2017-07-01", "2018-06-30"): TAXPAYER | {"RestructuringCharges": 1000}}
    rate = (184 * 0.35 + 181 * 0.21) / 365
    assert core_of(facts_of(filing("2018-08-20", year)))["core_earnings"].item() == round(2000 - 1000 * rate)


def test_core_eps_starts_from_reported_eps():
    core = core_of(facts_of(annual(2020, **TAXPAYER, GoodwillImpairmentLoss=50)))
    assert core["core_eps"].item() == pytest.approx(9.8 + 0.5)


def test_the_planted_core_earnings_are_recovered():
    market = simulate(companies=20)
    core = core_of(pl.concat(facts_from(company.cik, companyfacts(company)) for company in market))
    planted = [year.core_earnings for company in market for year in company.years[1:]]
    assert core["core_earnings"].to_list() == pytest.approx(
        planted, abs=1000
    )  # the accounts are in thousands
    assert (core["core_earnings"] != core["net_income"]).mean() > 0.2
