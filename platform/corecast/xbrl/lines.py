"""The standard statement lines, and the US GAAP concepts that filers use for each.

A line lists formulas in order of preference. A formula adds and subtracts concepts; a term that ends in
`?` may be absent. The first formula that a filing can answer gives the line, for that filing alone.
"""

from dataclasses import dataclass


@dataclass(frozen=True)
class Line:
    """A standard statement line, with the formulas that can give it."""

    description: str
    formulas: tuple[str, ...]
    unit: str = "USD"
    largest: bool = False  # Take the largest answer, not the first: each formula may cover only a part.


def line(description: str, *formulas: str, unit: str = "USD", largest: bool = False) -> Line:
    return Line(description, formulas, unit, largest)


PRETAX = "IncomeLossFromContinuingOperationsBeforeIncomeTaxes"
CONTINUING_WITH_MINORITY = (
    "IncomeLossFromContinuingOperationsIncludingPortionAttributableToNoncontrollingInterest"
)
EQUITY_WITH_MINORITY = "StockholdersEquityIncludingPortionAttributableToNoncontrollingInterest"
PARTNERS_WITH_MINORITY = "PartnersCapitalIncludingPortionAttributableToNoncontrollingInterest"
TEMPORARY_EQUITY = (
    "TemporaryEquityCarryingAmountAttributableToParent? "
    "- RedeemableNoncontrollingInterestEquityCarryingAmount?"
)

INCOME = {
    "revenue": line(
        "Total revenue; for a bank, net interest income plus non-interest income",
        "Revenues",
        "RevenueFromContractWithCustomerExcludingAssessedTax",
        "RevenueFromContractWithCustomerIncludingAssessedTax",
        "SalesRevenueNet",
        "SalesRevenueGoodsNet + SalesRevenueServicesNet?",
        "SalesRevenueServicesNet",
        "RevenuesNetOfInterestExpense",
        "InterestIncomeExpenseNet + NoninterestIncome",
        "RegulatedAndUnregulatedOperatingRevenue",
        "ElectricUtilityRevenue",
        "UtilityRevenue",
        "RealEstateRevenueNet",
        "HealthCareOrganizationRevenue",
        "HealthCareOrganizationPatientServiceRevenueLessProvisionForBadDebts",
        "OilAndGasRevenue",
        "ContractsRevenue",
        "FoodAndBeverageRevenue",
        "RevenueMineralSales",
        "RefiningAndMarketingRevenue",
        largest=True,
    ),
    "cost_of_revenue": line(
        "Cost of goods and services sold",
        "CostOfRevenue",
        "CostOfGoodsAndServicesSold",
        "CostOfGoodsSold + CostOfServices?",
        "CostOfServices",
        "CostOfGoodsAndServiceExcludingDepreciationDepletionAndAmortization",
        "CostOfGoodsSoldExcludingDepreciationDepletionAndAmortization",
    ),
    "gross_profit": line("Gross profit", "GrossProfit"),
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
    ),
    "advertising": line("Advertising", "AdvertisingExpense", "MarketingAndAdvertisingExpense"),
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
        "Net income of non-controlling interests", "NetIncomeLossAttributableToNoncontrollingInterest"
    ),
    "parent_income": line(
        "Consolidated profit less the non-controlling interests' share: a check on `net_income`",
        "ProfitLoss - NetIncomeLossAttributableToNoncontrollingInterest",
    ),
    "net_income": line(
        "Net income attributable to the parent",
        "NetIncomeLoss",
        "ProfitLoss - NetIncomeLossAttributableToNoncontrollingInterest",
        "NetIncomeLossAvailableToCommonStockholdersBasic + PreferredStockDividendsIncomeStatementImpact?",
        "ProfitLoss",
        "IncomeLossAttributableToParent",
        "IncomeLossFromContinuingOperations + IncomeLossFromDiscontinuedOperationsNetOfTax?",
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

BANKS_AND_INSURERS = {
    "net_interest_income": line("Net interest income", "InterestIncomeExpenseNet"),
    "noninterest_income": line("Non-interest income", "NoninterestIncome"),
    "noninterest_expense": line("Non-interest expense", "NoninterestExpense"),
    "loan_loss_provision": line(
        "Provision for credit losses",
        "ProvisionForLoanLeaseAndOtherLosses",
        "ProvisionForLoanAndLeaseLosses",
        "FinancingReceivableExcludingAccruedInterestCreditLossExpenseReversal",
        "ProvisionForLoanLossesExpensed",
    ),
    "loans": line(
        "Loans, net",
        "LoansAndLeasesReceivableNetReportedAmount",
        "FinancingReceivableExcludingAccruedInterestAfterAllowanceForCreditLoss",
        "NotesReceivableNet",
    ),
    "deposits": line("Customer deposits", "Deposits"),
    "premiums_earned": line("Insurance premiums earned", "PremiumsEarnedNet"),
    "claims_incurred": line(
        "Insurance claims and benefits",
        "PolicyholderBenefitsAndClaimsIncurredNet",
        "IncurredClaimsPropertyCasualtyAndLiability",
    ),
    "investment_income": line("Net investment income", "NetInvestmentIncome"),
}

BALANCE_SHEET = {
    "cash": line(
        "Cash and equivalents",
        "CashAndCashEquivalentsAtCarryingValue",
        "CashCashEquivalentsRestrictedCashAndRestrictedCashEquivalents",
        "Cash",
        "CashAndDueFromBanks",
    ),
    "short_term_investments": line(
        "Short-term investments",
        "ShortTermInvestments",
        "MarketableSecuritiesCurrent",
        "AvailableForSaleSecuritiesDebtSecuritiesCurrent",
        "AvailableForSaleSecuritiesCurrent",
    ),
    "receivables": line(
        "Receivables, net",
        "AccountsReceivableNetCurrent",
        "ReceivablesNetCurrent",
        "AccountsNotesAndLoansReceivableNetCurrent",
        "AccountsReceivableNet",
    ),
    "inventory": line(
        "Inventory", "InventoryNet", "InventoryNetOfAllowancesCustomerAdvancesAndProgressBillings"
    ),
    "current_assets": line("Current assets", "AssetsCurrent"),
    "property": line(
        "Property, plant and equipment, net",
        "PropertyPlantAndEquipmentNet",
        "PropertyPlantAndEquipmentAndFinanceLeaseRightOfUseAssetAfterAccumulatedDepreciationAndAmortization",
        "RealEstateInvestmentPropertyNet",
    ),
    "goodwill": line("Goodwill", "Goodwill"),
    "intangibles": line(
        "Intangible assets other than goodwill",
        "IntangibleAssetsNetExcludingGoodwill",
        "FiniteLivedIntangibleAssetsNet + IndefiniteLivedIntangibleAssetsExcludingGoodwill?",
    ),
    "total_assets": line("Total assets", "Assets", "LiabilitiesAndStockholdersEquity"),
    "payables": line(
        "Accounts payable",
        "AccountsPayableCurrent",
        "AccountsPayableTradeCurrent",
        "AccountsPayableAndAccruedLiabilitiesCurrent",
    ),
    "deferred_revenue": line(
        "Deferred revenue, current", "ContractWithCustomerLiabilityCurrent", "DeferredRevenueCurrent"
    ),
    "short_term_debt": line(
        "Debt due within a year",
        "DebtCurrent",
        "LongTermDebtCurrent + ShortTermBorrowings",
        "LongTermDebtCurrent + CommercialPaper?",
        "LongTermDebtAndCapitalLeaseObligationsCurrent + ShortTermBorrowings?",
        "ShortTermBorrowings",
    ),
    "current_liabilities": line("Current liabilities", "LiabilitiesCurrent"),
    "long_term_debt": line(
        "Long-term debt",
        "LongTermDebtNoncurrent",
        "LongTermDebtAndCapitalLeaseObligations",
        "LongTermDebt - LongTermDebtCurrent?",
    ),
    "total_liabilities": line(
        "Total liabilities",
        "Liabilities",
        f"LiabilitiesAndStockholdersEquity - {EQUITY_WITH_MINORITY} - {TEMPORARY_EQUITY}",
        f"LiabilitiesAndStockholdersEquity - StockholdersEquity - MinorityInterest? - {TEMPORARY_EQUITY}",
    ),
    "retained_earnings": line("Retained earnings", "RetainedEarningsAccumulatedDeficit"),
    "minority_interest": line("Non-controlling interests", "MinorityInterest"),
    "equity": line(
        "Equity attributable to the parent",
        "StockholdersEquity",
        f"{EQUITY_WITH_MINORITY} - MinorityInterest?",
        "PartnersCapital",
        "MembersEquity",
        f"{PARTNERS_WITH_MINORITY} - MinorityInterest?",
    ),
    "valuation_allowance": line(
        "Valuation allowance on deferred tax assets", "DeferredTaxAssetsValuationAllowance"
    ),
}

CASH_FLOW = {
    "operating_cash_flow": line(
        "Cash from operations",
        "NetCashProvidedByUsedInOperatingActivities",
        "NetCashProvidedByUsedInOperatingActivitiesContinuingOperations",
    ),
    "investing_cash_flow": line(
        "Cash from investing",
        "NetCashProvidedByUsedInInvestingActivities",
        "NetCashProvidedByUsedInInvestingActivitiesContinuingOperations",
    ),
    "financing_cash_flow": line(
        "Cash from financing",
        "NetCashProvidedByUsedInFinancingActivities",
        "NetCashProvidedByUsedInFinancingActivitiesContinuingOperations",
    ),
    "depreciation": line(
        "Depreciation and amortisation",
        "DepreciationDepletionAndAmortization",
        "DepreciationAndAmortization",
        "DepreciationAmortizationAndAccretionNet",
        "Depreciation + AmortizationOfIntangibleAssets?",
    ),
    "stock_compensation": line(
        "Share-based compensation", "ShareBasedCompensation", "AllocatedShareBasedCompensationExpense"
    ),
    "capital_expenditure": line(
        "Capital expenditure",
        "PaymentsToAcquirePropertyPlantAndEquipment",
        "PaymentsToAcquireProductiveAssets",
        "PaymentsForCapitalImprovements",
    ),
    "acquisitions": line(
        "Cash paid for businesses",
        "PaymentsToAcquireBusinessesNetOfCashAcquired",
        "PaymentsToAcquireBusinessesGross",
    ),
    "dividends_paid": line("Dividends paid", "PaymentsOfDividendsCommonStock", "PaymentsOfDividends"),
    "buybacks": line("Cash paid for own shares", "PaymentsForRepurchaseOfCommonStock"),
    "stock_issued": line("Cash from issuing shares", "ProceedsFromIssuanceOfCommonStock"),
    "taxes_paid": line("Income taxes paid", "IncomeTaxesPaidNet", "IncomeTaxesPaid"),
}

LINES = INCOME | BANKS_AND_INSURERS | BALANCE_SHEET | CASH_FLOW
