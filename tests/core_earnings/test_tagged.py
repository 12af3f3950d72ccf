import polars as pl
import pytest

from corecast.core_earnings.bridge import bridge
from corecast.core_earnings.xbrl.items import adjustments
from corecast.demo.edgar_files import companyfacts
from corecast.demo.market import simulate
from corecast.xbrl.fundamentals import fundamentals
from invented import annual, calendar, facts_from, facts_of, filing

PRETAX = "IncomeLossFromContinuingOperationsBeforeIncomeTaxesExtraordinaryItemsNoncontrollingInterest"
ALLOWANCE = "IncomeTaxReconciliationChangeInDeferredTaxAssetsValuationAllowance"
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


def items_of(*years, year=2022):
    """The items of one 10-K, from its columns: this year's tags first. It earns 1000 and pays 21%."""
    usual = {PRETAX: 1000, "IncomeTaxExpenseBenefit": 210, "NetIncomeLoss": 790, "Assets": 9000}
    periods = {calendar(year - back): usual | tags for back, tags in enumerate(years)}
    facts = facts_of(filing(f"{year + 1}-02-20", periods))
    items = adjustments(fundamentals(facts)[0], facts)
    return {
        category: (amount, tax) for category, amount, tax in items["category", "amount", "tax_effect"].rows()
    }


def test_only_the_excess_of_a_yearly_charge_is_one_off():
    charges = [{"RestructuringCharges": amount} for amount in (300, 100, 200)]
    assert items_of(*charges) == {"restructuring": (200, 42)}
    assert items_of(charges[0], {}, charges[2]) == {"restructuring": (300, 63)}
    assert items_of(charges[1], charges[0], charges[2]) == {}


def test_a_released_allowance_comes_out_of_tax():
    release = {"IncomeTaxExpenseBenefit": -500, ALLOWANCE: -710}
    assert items_of(release, {}, {}) == {"valuation_allowance": (-660, 0)}
    assert items_of({"IncomeTaxExpenseBenefit": 700}, {}, {}) == {"unusual_tax": (440, 0)}
    assert items_of(*[{"IncomeTaxExpenseBenefit": 50}] * 3) == {}  # a low rate that lasts


def test_a_new_tax_law_counts_only_as_far_as_it_moved_the_tax():
    law = {"IncomeTaxReconciliationChangeInEnactedTaxRate": 40}
    assert items_of(law | {"IncomeTaxExpenseBenefit": 250}, {}, {}) == {"tax_law": (40, 0)}
    assert items_of(law | {ALLOWANCE: -40}, {}, {}) == {}
    earlier = {"IncomeTaxExpenseBenefit": 350}
    assert items_of({"IncomeTaxExpenseBenefit": 100}, earlier, earlier, year=2017) == {"tax_law": (-250, 0)}


def test_an_untagged_gain_shows_between_operating_and_pretax_income():
    earlier = {"OperatingIncomeLoss": 1000}
    assert items_of({"OperatingIncomeLoss": 600}, earlier, earlier) == {"non_operating": (-400, -84)}
    tagged = {"OperatingIncomeLoss": 600, "GainsLossesOnExtinguishmentOfDebt": 400}
    assert items_of(tagged, earlier, earlier) == {"debt_extinguishment": (-400, -84)}


def test_a_full_allowance_means_no_tax_and_a_large_minority_bears_its_share():
    allowance = {"DeferredTaxAssetsGross": 100, "DeferredTaxAssetsValuationAllowance": 95}
    assert items_of({"RestructuringCharges": 100} | allowance) == {"restructuring": (100, 0)}
    shared = {"RestructuringCharges": 200, "NetIncomeLossAttributableToNoncontrollingInterest": 790}
    assert items_of(shared) == {"restructuring": (200, 42), "minority_interest": (-79, 0)}


def test_a_later_filing_changes_no_earlier_year():
    first = annual(2020, **TAXPAYER, RestructuringCharges=100)
    later = annual(2021, TAXPAYER | {"RestructuringCharges": 900}, **TAXPAYER, RestructuringCharges=100)
    assert (
        core_of(facts_of(first, later))["core_earnings"][0]
        == core_of(facts_of(first))["core_earnings"].item()
    )
