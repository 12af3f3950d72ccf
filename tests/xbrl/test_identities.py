"""The identities choose among tags, repair them, and fill what they imply. Dollars are in millions."""

import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from corecast.xbrl.statements.table import statements
from invented import annual, facts_of, features_of, lines_of

CONTRACTS = "RevenueFromContractWithCustomerExcludingAssessedTax"
WITH_EXCISE = "RevenueFromContractWithCustomerIncludingAssessedTax"
PRETAX = "IncomeLossFromContinuingOperationsBeforeIncomeTaxesExtraordinaryItemsNoncontrollingInterest"
WITH_MINORITY = "StockholdersEquityIncludingPortionAttributableToNoncontrollingInterest"
CLAIMS = "PolicyholderBenefitsAndClaimsIncurredNet"
MINORITY = "NetIncomeLossAttributableToNoncontrollingInterest"
OPERATING, INVESTING, FINANCING = (
    f"NetCashProvidedByUsedIn{section}Activities" for section in ("Operating", "Investing", "Financing")
)
EPS, SHARES = "EarningsPerShareBasic", "WeightedAverageNumberOfSharesOutstandingBasic"


def report(**tags):
    scaled = {
        tag: value if "PerShare" in tag else value * 1e6
        for tag, value in ({"Assets": 9001, "AdvertisingExpense": 1} | tags).items()
    }
    return annual(2020, **scaled)


def lines(**tags):
    rows, problems = lines_of(report(**tags))
    row = rows.row(0, named=True)
    return {name: value / 1e6 if isinstance(value, float) else value for name, value in row.items()}, problems


@pytest.mark.parametrize(
    ("tags", "expected"),
    [
        # Revenue less costs
        (
            {"Revenues": 810, CONTRACTS: 1300, "CostsAndExpenses": 670, "OperatingIncomeLoss": 140},
            {"revenue": 810},
        ),
        (
            {"Revenues": 410, CONTRACTS: 900, "CostsAndExpenses": 700, "OperatingIncomeLoss": 200},
            {"revenue": 900},
        ),
        ({CONTRACTS: 710, WITH_EXCISE: 1500, "CostOfRevenue": 300, "GrossProfit": 410}, {"revenue": 710}),
        (
            {"SalesRevenueNet": 1500, "ExciseAndSalesTaxes": 790, "CostOfGoodsSold": 300, "GrossProfit": 410},
            {"revenue": 710},
        ),
        ({"OperatingLeaseLeaseIncome": 530, CONTRACTS: 7}, {"revenue": 537, "rental_revenue": 530}),
        ({"OperatingLeaseLeaseIncome": 30, CONTRACTS: 700}, {"revenue": 700}),
        ({"OilAndGasRevenue": 20, "CostsAndExpenses": 700, "OperatingIncomeLoss": 200}, {"revenue": 900}),
        ({"Revenues": 900, "CostOfRevenue": 610}, {"gross_profit": 290}),
        ({"Revenues": 900, "GrossProfit": 290}, {"cost_of_revenue": 610}),
        (
            {"Revenues": 900, "OperatingIncomeLoss": 100, "FuelCosts": 250, "LaborAndRelatedExpense": 300},
            {"cost_of_revenue": 550, "gross_profit": 350},
        ),
        (
            {
                "Revenues": 900,
                "InterestIncomeExpenseNet": 700,
                "NoninterestIncome": 200,
                "LaborAndRelatedExpense": 300,
            },
            {"cost_of_revenue": None, "gross_profit": None},
        ),
        ({"Revenues": 1200, CONTRACTS: 1700}, {"revenue": 1200}),
        ({"Revenues": 1200, CONTRACTS: 2200, "OperatingExpenses": 1800, PRETAX: 500}, {"revenue": 2200}),
        ({"Revenues": 1200, "CostsAndExpenses": 1000, "OperatingIncomeLoss": 1500}, {"revenue": 1200}),
        (
            {"Revenues": 900, "CostsAndExpenses": 850, "CostOfRevenue": 200, CLAIMS: 500},
            {"cost_of_revenue": 700},
        ),
        # Net income
        ({"ProfitLoss": 1200, MINORITY: 16, EPS: 12, SHARES: 100}, {"net_income": 1200}),
        ({"ProfitLoss": 1216, MINORITY: 16, EPS: 12, SHARES: 100}, {"net_income": 1200}),
        (
            {PRETAX: 150, "IncomeTaxExpenseBenefit": 30, "ProfitLoss": 120, "NetIncomeLoss": 95},
            {"net_income": 95, "minority_income": 25},
        ),
        (
            {PRETAX: 150, "IncomeTaxExpenseBenefit": 30, "NetIncomeLoss": 120},
            {"minority_income": 0, "discontinued_income": 0},
        ),
        (
            {"IncomeTaxExpenseBenefit": 30, "NetIncomeLoss": 120},
            {"pretax_income": 150, "minority_income": None},
        ),
        # Parts within totals
        ({"Depreciation": 70, "OtherDepreciationAndAmortization": 420}, {"depreciation": 420}),
        (
            {"DepreciationDepletionAndAmortization": 40, "DepreciationAndAmortization": 360},
            {"depreciation": 360},
        ),
        ({"AssetsCurrent": 500, "InventoryNet": 8000, "InventoryFinishedGoods": 90}, {"inventory": 90}),
        ({"PaymentsToAcquireOtherProductiveAssets": 180, OPERATING: 400}, {"free_cash_flow": 220}),
        ({OPERATING: 400}, {"capital_expenditure": None, "free_cash_flow": None}),
        # The balance sheet
        ({"LongTermDebtNoncurrent": 0, "ConvertibleDebtNoncurrent": 580}, {"long_term_debt": 580}),
        ({"LineOfCredit": 0, "ConvertibleDebtNoncurrent": 0}, {"total_debt": None}),
        ({"FinanceLeaseLiabilityNoncurrent": 13}, {"total_debt": None}),
        (
            {
                "StockholdersEquity": -14,
                "AccumulatedOtherComprehensiveIncomeLossNetOfTax": -14,
                WITH_MINORITY: 3001,
            },
            {"equity": 3001, "total_liabilities": 6000},
        ),
        ({"StockholdersEquity": -400, WITH_MINORITY: 3001}, {"equity": -400, "total_liabilities": 6000}),
        (
            {
                "LiabilitiesCurrent": 960,
                "AccountsPayableCurrent": 900,
                "DebtCurrent": 500,
                "CommercialPaper": 60,
            },
            {"short_term_debt": 500},
        ),
        ({"StockholdersEquity": 4000, "MinorityInterest": 1}, {"total_liabilities": 5000}),
        ({"LongTermNotesAndLoans": 2500, "NotesPayableCurrent": 300}, {"total_debt": 2800}),
        ({"LongTermDebtCurrent": 80, "CommercialPaper": 320}, {"short_term_debt": 400, "total_debt": None}),
        ({"NotesPayableCurrent": 320, "CommercialPaper": 320}, {"short_term_debt": 320}),
        ({"LongTermDebtNoncurrent": 50, "DebtCurrent": 50}, {"total_debt": 100}),
        ({"LongTermDebt": 900, "LongTermDebtCurrent": 100}, {"long_term_debt": 800}),
        (
            {"Liabilities": 700, "LiabilitiesCurrent": 610, "OtherLiabilitiesNoncurrent": 90},
            {"total_debt": 0},
        ),
        (
            {"Liabilities": 700, "LiabilitiesCurrent": 310, "OtherLiabilitiesNoncurrent": 90},
            {"total_debt": None},
        ),
    ],
)
def test_lines(tags, expected):
    found, _ = lines(**tags)
    assert {name: found[name] for name in expected} == expected


@pytest.mark.parametrize(("real_estate", "ffo"), [(7000, 430), (1000, None)])
def test_only_a_landlord_has_ffo(real_estate, ffo):
    tags = {
        "DepreciationAndAmortization": 300,
        "GainLossOnSaleOfProperties": 90,
        "ImpairmentOfRealEstate": 20,
    }
    assert lines(NetIncomeLoss=200, RealEstateInvestmentPropertyNet=real_estate, **tags)[0]["ffo"] == ffo


@pytest.mark.parametrize(
    ("tags", "name", "value"),
    [
        ({"PaymentsToAcquirePropertyPlantAndEquipment": -75}, "capital_expenditure", 75),
        ({"NetIncomeLoss": -119, "ProfitLoss": 121, EPS: 1.19, SHARES: 100}, "net_income", 119),
        ({"StockholdersEquity": 825, "MinorityInterest": 124, WITH_MINORITY: -701}, "equity", -825),
        ({PRETAX: 1501, "IncomeTaxExpenseBenefit": -300, "NetIncomeLoss": 1201}, "income_tax", 300),
        ({"Revenues": 900_000, "CostOfRevenue": 610, "GrossProfit": 290}, "revenue", 900),
        (
            {
                OPERATING: -410,
                INVESTING: -150,
                FINANCING: -95,
                "CashAndCashEquivalentsPeriodIncreaseDecrease": 165,
            },
            "operating_cash_flow",
            410,
        ),
    ],
)
def test_a_wrong_sign_or_scale_is_corrected_traced_and_reported(tags, name, value):
    found, problems = lines(**tags)
    assert found[name] == value and ") * " in found[f"{name}_concept"] and f"{name} is tagged" in problems


def test_a_failure_that_either_of_two_figures_explains_changes_neither():
    found, _ = lines(**{PRETAX: -120, "NetIncomeLoss": 120})
    assert (found["pretax_income"], found["net_income"]) == (-120, 120)


def test_a_part_that_exceeds_its_total_is_null_with_a_reason():
    found, problems = lines(AssetsCurrent=500, InventoryNet=8000)
    assert found["inventory"] is None and "inventory is tagged as larger than current_assets" in problems


def test_a_filing_in_unscaled_millions_is_rescaled_by_its_cover():
    facts = facts_of(annual(2020, NetIncomeLoss=380, EarningsPerShareDiluted=0.95))
    cover = facts.head(1).with_columns(concept=pl.lit("dei:EntityCommonStockSharesOutstanding"), value=4.1e8)
    rows = statements(pl.concat([facts, cover]))[0].filter(span="year")
    assert rows.select("net_income", "total_assets", "diluted_shares").row(0) == (380e6, 1e9, 4e8)


def test_a_share_count_tagged_as_a_dividend_is_refused():
    rows, problems = lines_of(report(NetIncomeLoss=200, CommonStockDividendsPerShareDeclared=1e8, **{EPS: 2}))
    assert rows["dividends_per_share"].item() is None and "dividends_per_share is far beyond" in problems


def test_equity_is_unknown_where_only_its_sum_with_a_minoritys_is_tagged():
    def split(**tags):
        row, problems = lines(NetIncomeLoss=500, **{WITH_MINORITY: 4001} | tags)
        return row["equity"], row["minority_interest"], "only their sum" in problems

    assert split(Liabilities=5000, **{MINORITY: -18}) == (None, None, True)
    assert split(Liabilities=5000) == (4001, 0, False)
    assert split(Liabilities=5000, MinorityInterest=300, **{MINORITY: -18}) == (3701, 300, False)
    redeemable = {"RedeemableNoncontrollingInterestEquityCarryingAmount": 300, MINORITY: -18}
    assert split(Liabilities=4700, **redeemable) == (4001, 0, False)


def test_a_check_is_of_the_figures_as_tagged():
    tags = {"Revenues": 900, "CostOfRevenue": 610, PRETAX: 1501, "IncomeTaxExpenseBenefit": -300}
    checks = statements(facts_of(report(NetIncomeLoss=1201, **tags)))[1]
    assert dict(checks.select("identity", "holds").rows()) == {"net_income": False}


def test_a_ratio_does_not_read_unknown_debt_as_zero():
    def leverage(**tags):
        facts = facts_of(
            report(NetIncomeLoss=50, StockholdersEquity=4000, CashAndCashEquivalentsAtCarryingValue=1, **tags)
        )
        return features_of(facts).filter(feature="dupont.financial_leverage")["value"].to_list()

    assert leverage() == []
    assert leverage(LongTermDebtNoncurrent=2001) == [0.5]


@settings(max_examples=25, derandomize=True, deadline=None)
@given(st.integers(100, 5000), st.integers(100, 5000), st.integers(50, 5000), st.permutations(range(3)))
def test_the_revenue_that_adds_up_wins_under_any_tag(cost, profit, excess, order):
    amounts = [cost + profit, cost + profit + excess, profit // 2]
    tags = dict(zip(("Revenues", CONTRACTS, "SalesRevenueNet"), (amounts[n] for n in order), strict=True))
    assert lines(CostOfRevenue=cost, GrossProfit=profit, **tags)[0]["revenue"] == cost + profit
