"""The lines of the income statement."""

from corecast.xbrl.formulas import any_of, line

PRETAX = "IncomeLossFromContinuingOperationsBeforeIncomeTaxes"
CONTINUING_WITH_MINORITY = (
    "IncomeLossFromContinuingOperationsIncludingPortionAttributableToNoncontrollingInterest"
)
FROM_COMMON = (
    "NetIncomeLossAvailableToCommonStockholdersBasic + PreferredStockDividendsIncomeStatementImpact?"
)
CONTRACTS = "RevenueFromContractWithCustomerExcludingAssessedTax"
WITH_EXCISE = (
    "SalesRevenueNet",
    "SalesRevenueGoodsNet",
    "RevenueFromContractWithCustomerIncludingAssessedTax",
)
# Each is the whole revenue of some filers, and one stream of others.
INDUSTRY_REVENUES = """
    RegulatedAndUnregulatedOperatingRevenue RegulatedOperatingRevenue ElectricUtilityRevenue UtilityRevenue
    RealEstateRevenueNet RevenueFromLeasedAndOwnedHotels HomeBuildingRevenue HealthCareOrganizationRevenue
    HealthCareOrganizationPatientServiceRevenueLessProvisionForBadDebts OilAndGasRevenue OilAndGasSalesRevenue
    GasGatheringTransportationMarketingAndProcessingRevenue RefiningAndMarketingRevenue RevenueMineralSales
    SalesRevenueEnergyServices ContractsRevenue FoodAndBeverageRevenue InvestmentAdvisoryFees
    InvestmentBankingRevenue RevenuesExcludingInterestAndDividends FinancialServicesRevenue
    TechnologyServicesRevenue LicenseAndServicesRevenue LicensesRevenue
"""

LINES = {
    "revenue": line(
        "Total revenue; for a bank, net interest income plus non-interest income",
        largest=(
            "Revenues",
            CONTRACTS,
            "RevenueFromContractWithCustomerIncludingAssessedTax",
            "SalesRevenueNet",
            "SalesRevenueGoodsNet + SalesRevenueServicesNet?",
            "SalesRevenueGoodsNet",
            "SalesRevenueServicesNet",
            "RevenuesNetOfInterestExpense",
            "InterestIncomeExpenseNet + NoninterestIncome",
            *(f"{gross} - ExciseAndSalesTaxes" for gross in WITH_EXCISE),
            "OperatingLeaseLeaseIncome",
            "OperatingLeasesIncomeStatementLeaseRevenue + TenantReimbursements? + OtherRealEstateRevenue?",
            *INDUSTRY_REVENUES.split(),
        ),
    ),
    "cost_of_revenue": line(
        "Cost of goods and services sold; where the filer prints none, an estimate of its direct costs",
        "CostOfRevenue",
        "CostOfGoodsAndServicesSold",
        "CostOfGoodsSold + CostOfServices",
        "CostOfGoodsAndServiceExcludingDepreciationDepletionAndAmortization",
        "CostOfGoodsSold",
        any_of(
            "CostOfGoodsSoldExcludingDepreciationDepletionAndAmortization",
            "CostOfServicesExcludingDepreciationDepletionAndAmortization",
        ),
        largest=["CostOfServices"],
        positive=True,
    ),
    "gross_profit": line("Revenue less its cost", "GrossProfit"),
    "research": line(
        "Research and development",
        "ResearchAndDevelopmentExpense",
        "ResearchAndDevelopmentExpenseExcludingAcquiredInProcessCost",
        "ResearchAndDevelopmentExpenseSoftwareExcludingAcquiredInProcessCost",
    ),
    "selling_and_admin": line(
        "Selling, general and administrative expense",
        "SellingGeneralAndAdministrativeExpense",
        "GeneralAndAdministrativeExpense + SellingAndMarketingExpense",
        "GeneralAndAdministrativeExpense + SellingExpense? + MarketingExpense?",
        positive=True,
    ),
    "advertising": line("Advertising", "AdvertisingExpense", "MarketingAndAdvertisingExpense", positive=True),
    "operating_income": line("Operating income", "OperatingIncomeLoss"),
    "interest_expense": line(
        "Interest expense",
        "InterestExpense",
        "InterestExpenseNonoperating",
        "InterestExpenseOperating",
        "InterestAndDebtExpense",
        "InterestExpenseDebt",
    ),
    "other_income": line("Other non-operating income, net", "OtherNonoperatingIncomeExpense"),
    "equity_method_income": line("Share of associates' income", "IncomeLossFromEquityMethodInvestments"),
    "pretax_income": line(
        "Income from continuing operations before tax",
        f"{PRETAX}ExtraordinaryItemsNoncontrollingInterest",
        f"{PRETAX}MinorityInterestAndIncomeLossFromEquityMethodInvestments",
        f"{CONTINUING_WITH_MINORITY} + IncomeTaxExpenseBenefit",
        f"{PRETAX}Domestic + {PRETAX}Foreign",
    ),
    "income_tax": line(
        "Income tax expense",
        "IncomeTaxExpenseBenefit",
        "IncomeTaxExpenseBenefitContinuingOperations",
        "CurrentIncomeTaxExpenseBenefit + DeferredIncomeTaxExpenseBenefit",
    ),
    "deferred_tax": line(
        "Deferred income tax expense", "DeferredIncomeTaxExpenseBenefit", "DeferredIncomeTaxesAndTaxCredits"
    ),
    "continuing_income": line(
        "Income from continuing operations", "IncomeLossFromContinuingOperations", CONTINUING_WITH_MINORITY
    ),
    "discontinued_income": line(
        "Income from discontinued operations, after tax",
        "IncomeLossFromDiscontinuedOperationsNetOfTaxAttributableToReportingEntity",
        "IncomeLossFromDiscontinuedOperationsNetOfTax "
        "- IncomeLossFromDiscontinuedOperationsNetOfTaxAttributableToNoncontrollingInterest?",
    ),
    "minority_income": line(
        "Net income of non-controlling interests",
        "NetIncomeLossAttributableToNoncontrollingInterest",
        "NetIncomeLossAttributableToNoncontrollingInterest "
        "+ NetIncomeLossAttributableToRedeemableNoncontrollingInterest",
        any_of(
            "NetIncomeLossAttributableToNonredeemableNoncontrollingInterest",
            "NetIncomeLossAttributableToRedeemableNoncontrollingInterest",
        ),
        "MinorityInterestInNetIncomeLossOfConsolidatedEntities",
        "IncomeLossFromContinuingOperationsAttributableToNoncontrollingEntity",
    ),
    "parent_income": line(
        "Consolidated profit less the non-controlling interests' share: a check on `net_income`",
        "ProfitLoss - NetIncomeLossAttributableToNoncontrollingInterest",
    ),
    "net_income": line(
        "Net income attributable to the parent",
        "NetIncomeLoss",
        "ProfitLoss - NetIncomeLossAttributableToNoncontrollingInterest",
        FROM_COMMON,
        "ProfitLoss",
        "IncomeLossAttributableToParent",
        "IncomeLossFromContinuingOperations + IncomeLossFromDiscontinuedOperationsNetOfTax?",
        f"{CONTINUING_WITH_MINORITY} + IncomeLossFromDiscontinuedOperationsNetOfTax? "
        "- NetIncomeLossAttributableToNoncontrollingInterest?",
    ),
    "preferred_dividends": line(
        "Preferred dividends",
        "PreferredStockDividendsIncomeStatementImpact",
        "PreferredStockDividendsAndOtherAdjustments",
        "DividendsPreferredStock",
    ),
    "common_income": line(
        "Net income available to common shareholders",
        "NetIncomeLossAvailableToCommonStockholdersDiluted",
        "NetIncomeLossAvailableToCommonStockholdersBasic",
    ),
    "comprehensive_income": line("Comprehensive income", "ComprehensiveIncomeNetOfTax"),
    "eps_basic": line(
        "Basic earnings per share",
        "EarningsPerShareBasic",
        "EarningsPerShareBasicAndDiluted",
        unit="USD/shares",
    ),
    "eps_diluted": line(
        "Diluted earnings per share or unit; basic where the filer reports no other",
        "EarningsPerShareDiluted",
        "EarningsPerShareBasicAndDiluted",
        "EarningsPerShareBasic",
        "IncomeLossFromContinuingOperationsPerDilutedShare "
        "+ IncomeLossFromDiscontinuedOperationsNetOfTaxPerDilutedShare?",
        "IncomeLossFromContinuingOperationsPerBasicAndDilutedShare "
        "+ IncomeLossFromDiscontinuedOperationsNetOfTaxPerBasicAndDilutedShare?",
        "NetIncomeLossNetOfTaxPerOutstandingLimitedPartnershipUnitDiluted",
        "NetIncomeLossPerOutstandingLimitedPartnershipUnitBasicNetOfTax",
        unit="USD/shares",
    ),
    "dividends_per_share": line(
        "Dividends per common share",
        "CommonStockDividendsPerShareDeclared",
        "CommonStockDividendsPerShareCashPaid",
        unit="USD/shares",
    ),
    "basic_shares": line(
        "Weighted average basic shares, tied to `eps_basic`",
        "WeightedAverageNumberOfSharesOutstandingBasic",
        "WeightedAverageNumberOfShareOutstandingBasicAndDiluted",
        "WeightedAverageLimitedPartnershipUnitsOutstanding",
        unit="shares",
    ),
    "diluted_shares": line(
        "Weighted average diluted shares, tied to `eps_diluted`",
        "WeightedAverageNumberOfDilutedSharesOutstanding",
        "WeightedAverageNumberOfShareOutstandingBasicAndDiluted",
        "WeightedAverageNumberOfSharesOutstandingBasic",
        "WeightedAverageLimitedPartnershipUnitsOutstandingDiluted",
        "WeightedAverageLimitedPartnershipUnitsOutstanding",
        unit="shares",
    ),
}
