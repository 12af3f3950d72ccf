import polars as pl
import pytest

from corecast.demo.edgar_files import companyfacts
from corecast.demo.market import simulate
from invented import annual, calendar, core_tables, facts_from, facts_of, filing

PRETAX = "IncomeLossFromContinuingOperationsBeforeIncomeTaxesExtraordinaryItemsNoncontrollingInterest"
TAX = "IncomeTaxExpenseBenefit"
ALLOWANCE = "IncomeTaxReconciliationChangeInDeferredTaxAssetsValuationAllowance"
TAXPAYER = {
    "NetIncomeLoss": 1000,
    "IncomeTaxExpenseBenefit": 300,
    "EarningsPerShareDiluted": 9.8,
    "WeightedAverageNumberOfDilutedSharesOutstanding": 100,
}


def core_of(facts):
    return core_tables(facts)["core_earnings"].sort("cik", "fiscal_year")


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


def tables_of(*years, year=2022, before=()):
    """The tables of one 10-K, from its columns: this year's tags first. It earns 1000 and pays 21%."""
    periods = {}
    for back, tags in enumerate(years):
        tags = {PRETAX: 1000, TAX: 210, "Assets": 9000} | tags
        periods[calendar(year - back)] = {"NetIncomeLoss": tags[PRETAX] - tags[TAX]} | tags
    made = core_tables(facts_of(*before, filing(f"{year + 1}-02-20", periods)))
    return {name: rows.filter(fiscal_year=year) for name, rows in made.items()}


def items_of(*years, **more):
    items = tables_of(*years, **more)["core_adjustments"]
    return {
        category: (amount, tax) for category, amount, tax in items["category", "amount", "tax_effect"].rows()
    }


def rejected_of(*years, **more):
    return dict(tables_of(*years, **more)["core_rejections"]["category", "reason"].rows())


def test_only_the_excess_of_a_yearly_charge_is_one_off():
    charges = [{"RestructuringCharges": amount} for amount in (300, 100, 200)]
    assert items_of(*charges) == {"restructuring": (200, 42)}
    assert items_of(charges[0], {}, charges[2]) == {"restructuring": (300, 63)}
    assert items_of(charges[1], charges[0], charges[2]) == {}


def test_a_released_allowance_comes_out_of_tax():
    release = {"IncomeTaxExpenseBenefit": -500, ALLOWANCE: -710}
    assert items_of(release, {}, {}) == {"valuation_allowance": (-710, 0)}
    assert items_of({"IncomeTaxExpenseBenefit": 700}, {}, {}) == {"unusual_tax": (490, 0)}
    assert items_of(*[{"IncomeTaxExpenseBenefit": 50}] * 3) == {}  # a low rate that lasts


def test_a_new_tax_law_counts_only_as_far_as_it_moved_the_tax():
    law = {"IncomeTaxReconciliationChangeInEnactedTaxRate": 40}
    assert items_of(law | {"IncomeTaxExpenseBenefit": 250}, {}, {}) == {"tax_law": (40, 0)}
    assert items_of(law | {ALLOWANCE: -40}, {}, {}) == {}
    earlier = {"IncomeTaxExpenseBenefit": 350}
    assert items_of({"IncomeTaxExpenseBenefit": 100}, earlier, earlier, year=2017) == {"tax_law": (-250, 0)}


def test_an_untagged_gain_shows_between_operating_and_pretax_income():
    earlier = {"OperatingIncomeLoss": 1000}
    gain = earlier | {PRETAX: 1400, TAX: 294}
    assert items_of({"OperatingIncomeLoss": 600}, earlier, earlier) == {}  # Costs only changed lines.
    assert items_of(gain, earlier, earlier) == {"non_operating": (-400, -84)}
    tagged = gain | {"GainsLossesOnExtinguishmentOfDebt": 400}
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


def test_an_item_keeps_its_printed_amount_and_says_if_it_is_inferred():
    charges = [{"RestructuringCharges": amount, "OperatingIncomeLoss": 1000} for amount in (300, 100, 200)]
    charges[0] |= {PRETAX: 1500, TAX: 315, "OperatingIncomeLoss": 1000}
    items = tables_of(*charges)["core_adjustments"]
    assert items["category", "basis", "gross_amount", "amount"].rows() == [
        ("restructuring", "disclosed", 300, 200),
        ("non_operating", "inferred", -500, -500),
    ]


def business(revenue=10_000, **tags):
    """A year of a company whose running costs are nine tenths of its revenue."""
    return {
        "Revenues": revenue,
        "CostOfRevenue": 0.7 * revenue,
        "SellingGeneralAndAdministrativeExpense": 0.2 * revenue,
    } | tags


def test_a_total_and_its_parts_count_once():
    loss = {PRETAX: -4000, TAX: -210, "GoodwillImpairmentLoss": 3000}
    for total in ("OtherAssetImpairmentCharges", "AssetImpairmentCharges"):
        assert items_of(business(**loss, **{total: 5000}), business(), business()) == {
            "goodwill_impairment": (3000, 0),
            "asset_impairment": (2000, 420),
        }
    both = loss | {PRETAX: -7000, TAX: -840, "OtherAssetImpairmentCharges": 5000}  # The costs show both.
    assert items_of(business(**both), business(), business())["asset_impairment"] == (5000, 1050)


def test_an_inferred_amount_is_net_of_what_is_tagged():
    usual = business(OperatingIncomeLoss=1000)
    now = usual | {PRETAX: 3400, TAX: 714, "GainLossRelatedToLitigationSettlement": 2400}
    assert items_of(now, usual, usual) == {"litigation": (-2400, -504)}


def test_a_write_down_that_the_cash_flows_cannot_hold_is_rejected():
    cash = {
        "NetCashProvidedByUsedInOperatingActivities": 800,
        "ImpairmentOfIntangibleAssetsFinitelived": 5000,
    }
    assert "the cash flows hold" in rejected_of(business(**cash), business())["asset_impairment"]


def test_an_old_amount_that_is_tagged_again_counts_once():
    receipt = {"GainOnBusinessInterruptionInsuranceRecovery": 484}
    first = annual(2021, **TAXPAYER, **receipt)
    assert "an earlier period" in rejected_of(receipt, {}, before=[first])["casualty"]
    assert items_of(receipt, {}) == {"casualty": (-484, -102)}
    first = annual(2021, **TAXPAYER, RestructuringCharges=186)
    assert not items_of({"RestructuringAndRelatedCostIncurredCost": 186}, before=[first])


def test_small_discontinued_operations_do_not_swallow_a_large_sale():
    tags = {"IncomeLossFromDiscontinuedOperationsNetOfTax": 20, "NetIncomeLoss": 810}
    assert set(items_of(tags | {"GainLossOnSaleOfBusiness": 600})) == {
        "discontinued_operations",
        "business_sale",
    }
    assert set(items_of(tags | {"GainLossOnSaleOfBusiness": 25})) == {"discontinued_operations"}


def test_a_charge_and_a_gain_of_equal_size_both_count_unless_they_are_one_sale():
    assert set(items_of({"RestructuringCharges": 100, "GainLossOnSaleOfBusiness": 100})) == {
        "restructuring",
        "business_sale",
    }
    assert set(items_of({"GainLossOnDispositionOfAssets": -100, "GainLossOnSaleOfBusiness": 100})) == {
        "business_sale"
    }


@pytest.mark.parametrize(
    ("accounts", "item"),
    [
        ({"Liabilities": 5000, "Investments": 6000}, "GainLossOnInvestments"),
        ({"Revenues": 5000, "PremiumsEarnedNet": 4000}, "UnrealizedGainLossOnDerivatives"),
        ({"RegulatoryAssets": 900}, "UnrealizedGainLossOnDerivatives"),
    ],
)
def test_a_companys_own_business_stays_in(accounts, item):
    assert len(items_of({item: 300})) == 1
    (reason,) = rejected_of(accounts | {item: 300}).values()
    assert "part of the business" in reason


def test_yearly_tax_credits_stay_in():
    assert items_of({TAX: -260}, {TAX: -90}, {TAX: -80}) == {}


def test_a_reit_is_untaxed_and_a_missing_tax_tag_makes_no_reit():
    sale = {"GainLossOnSaleOfProperties": 100}
    assert items_of(sale | {TAX: 70, "RealEstateInvestmentPropertyNet": 7000}) == {"asset_sale": (-100, 0)}
    untagged = core_tables(facts_of(annual(2020, NetIncomeLoss=1000, **sale)))["core_adjustments"]
    assert untagged["tax_effect"].to_list() == [-21]


def test_a_round_amount_that_the_report_shows_for_both_years_is_new():
    for amount, counts in ((400, True), (484, False)):
        loss = {"GainLossOnInvestments": -amount}
        assert bool(items_of(loss, loss, before=[annual(2021, **TAXPAYER, **loss)])) == counts
