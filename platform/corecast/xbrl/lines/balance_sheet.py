"""The lines of the balance sheet."""

from corecast.xbrl.formulas import any_of, line

EQUITY_WITH_MINORITY = "StockholdersEquityIncludingPortionAttributableToNoncontrollingInterest"
PARTNERS_WITH_MINORITY = "PartnersCapitalIncludingPortionAttributableToNoncontrollingInterest"
# Debt that falls due, and debt that was short from the start: each as a total, or by its kinds.
MATURING = (
    "LongTermDebtCurrent",
    "LongTermDebtAndCapitalLeaseObligationsCurrent",
    """NotesPayableCurrent ConvertibleDebtCurrent ConvertibleNotesPayableCurrent SecuredDebtCurrent
    SeniorNotesCurrent UnsecuredDebtCurrent LoansPayableCurrent LoansPayableToBankCurrent
    NotesAndLoansPayableCurrent NotesPayableToBankCurrent OtherLongTermDebtCurrent
    OtherNotesPayableCurrent""",
)
BORROWED = (
    "ShortTermBorrowings",
    """CommercialPaper LinesOfCreditCurrent OtherShortTermBorrowings ShortTermBankLoansAndNotesPayable
    ShortTermNonBankLoansAndNotesPayable WarehouseAgreementBorrowings""",
)
NONCURRENT_DEBTS = """
    LongTermNotesAndLoans LongTermNotesPayable SeniorLongTermNotes LongTermLineOfCredit LongTermLoansPayable
    LongTermLoansFromBank SecuredLongTermDebt UnsecuredLongTermDebt OtherLongTermDebtNoncurrent
    ConvertibleDebtNoncurrent ConvertibleLongTermNotesPayable ConvertibleSubordinatedDebtNoncurrent
    SubordinatedLongTermDebt NotesPayableToBankNoncurrent CommercialPaperNoncurrent
    SpecialAssessmentBondNoncurrent
"""
INVENTORY_TOTALS = """
    InventoryOperativeBuilders InventoryRealEstate RetailRelatedInventoryMerchandise AirlineRelatedInventory
    EnergyRelatedInventory PublicUtilitiesInventory
"""
STAGES = """
    InventoryFinishedGoods InventoryWorkInProcess InventoryRawMaterials InventoryRawMaterialsAndSupplies
    InventoryWorkInProcessAndRawMaterials InventoryFinishedGoodsAndWorkInProcess OtherInventory
"""
STORES = """
    InventoryPartsAndComponentsNetOfReserves OtherInventorySupplies Supplies MaterialsSuppliesAndOther
    EnergyRelatedInventoryCoal EnergyRelatedInventoryOtherFossilFuel InventoryCrudeOilProductsAndMerchandise
    EnergyRelatedInventoryGasStoredUnderground EnergyRelatedInventoryNaturalGasInStorage
    AirlineRelatedInventoryNet
"""

LINES = {
    "cash": line(
        "Cash and equivalents; with restricted cash, where the filer tags only their sum",
        "CashAndCashEquivalentsAtCarryingValue",
        "CashCashEquivalentsRestrictedCashAndRestrictedCashEquivalents",
        "Cash",
        "CashAndDueFromBanks",
        within="total_assets",
    ),
    "short_term_investments": line(
        "Short-term investments",
        "ShortTermInvestments",
        "MarketableSecuritiesCurrent",
        "AvailableForSaleSecuritiesDebtSecuritiesCurrent",
        "AvailableForSaleSecuritiesCurrent",
        positive=True,
        within="current_assets total_assets",
    ),
    "receivables": line(
        "Receivables, net",
        "ReceivablesNetCurrent",
        "AccountsReceivableNetCurrent",
        "AccountsNotesAndLoansReceivableNetCurrent",
        "AccountsAndOtherReceivablesNetCurrent",
        "AccountsReceivableNet",
        "AccountsAndNotesReceivableNet",
        "AccountsReceivableGrossCurrent - AllowanceForDoubtfulAccountsReceivableCurrent?",
        "ReceivablesLongTermContractsOrPrograms",
        "PremiumsReceivableAtCarryingValue",
        positive=True,
        within="current_assets total_assets",
    ),
    "inventory": line(
        "Inventory",
        "InventoryNet",
        "InventoryNetOfAllowancesCustomerAdvancesAndProgressBillings",
        "InventoryGross - InventoryLIFOReserve? - InventoryValuationReserves?",
        largest=(
            *INVENTORY_TOTALS.split(),
            any_of(STAGES, STORES),
            any_of(*(f"{stage}NetOfReserves" for stage in STAGES.split()), STORES),
            "FIFOInventoryAmount + LIFOInventoryAmount? - InventoryLIFOReserve?",
        ),
        positive=True,
        within="current_assets total_assets",
    ),
    "current_assets": line("Current assets", "AssetsCurrent", positive=True, within="total_assets"),
    "property": line(
        "Property, plant and equipment, net",
        "PropertyPlantAndEquipmentNet",
        "PropertyPlantAndEquipmentAndFinanceLeaseRightOfUseAssetAfterAccumulatedDepreciationAndAmortization",
        "RealEstateInvestmentPropertyNet",
        "PublicUtilitiesPropertyPlantAndEquipmentNet",
        positive=True,
        within="total_assets",
    ),
    "goodwill": line("Goodwill", "Goodwill", positive=True, within="total_assets"),
    "intangibles": line(
        "Intangible assets other than goodwill",
        "IntangibleAssetsNetExcludingGoodwill",
        "FiniteLivedIntangibleAssetsNet + IndefiniteLivedIntangibleAssetsExcludingGoodwill?",
        positive=True,
        within="total_assets",
    ),
    "total_assets": line("Total assets", "Assets", "LiabilitiesAndStockholdersEquity"),
    "payables": line(
        "Accounts payable",
        "AccountsPayableCurrent",
        "AccountsPayableTradeCurrent",
        "AccountsPayableAndAccruedLiabilitiesCurrent",
        positive=True,
        within="current_liabilities total_liabilities",
    ),
    "deferred_revenue": line(
        "Deferred revenue, current",
        "ContractWithCustomerLiabilityCurrent",
        "DeferredRevenueCurrent",
        positive=True,
        within="current_liabilities total_liabilities",
    ),
    "short_term_debt": line(
        "Debt due within a year",
        "DebtCurrent",
        "LongTermDebtAndCapitalLeaseObligationsCurrent + ShortTermBorrowings",
        "LongTermDebtCurrent + ShortTermBorrowings",
        largest=(any_of(maturing, borrowed) for maturing in MATURING for borrowed in BORROWED),
        positive=True,
        within="current_liabilities total_liabilities",
    ),
    "current_liabilities": line("Current liabilities", "LiabilitiesCurrent"),
    "long_term_debt": line(
        "Debt due after a year; all of it, where the balance sheet does not say what is current",
        "LongTermDebtNoncurrent",
        "LongTermDebtAndCapitalLeaseObligations",
        largest=[any_of(NONCURRENT_DEBTS), "LongTermDebt - LongTermDebtCurrent"],
        positive=True,
        within="total_liabilities",
    ),
    "total_debt": line("Short-term and long-term debt"),
    "total_liabilities": line("Total liabilities", "Liabilities", positive=True),
    "retained_earnings": line("Retained earnings", "RetainedEarningsAccumulatedDeficit"),
    "temporary_equity": line(
        "Redeemable shares and interests, which stand between liabilities and equity",
        "TemporaryEquityCarryingAmountIncludingPortionAttributableToNoncontrollingInterests",
        any_of(
            "TemporaryEquityCarryingAmountAttributableToParent",
            "RedeemableNoncontrollingInterestEquityCarryingAmount",
        ),
        "TemporaryEquityCarryingAmount",
        any_of(
            "RedeemableNoncontrollingInterestEquityCommonCarryingAmount",
            "RedeemableNoncontrollingInterestEquityPreferredCarryingAmount",
            "RedeemableNoncontrollingInterestEquityOtherCarryingAmount",
        ),
        "RedeemableNoncontrollingInterestEquityFairValue",
    ),
    "minority_interest": line(
        "Non-controlling interests",
        "MinorityInterest",
        "NonredeemableNoncontrollingInterest",
        any_of(
            "MinorityInterestInOperatingPartnerships MinorityInterestInJointVentures",
            "MinorityInterestInLimitedPartnerships MinorityInterestInPreferredUnitHolders",
        ),
    ),
    "equity": line(
        "Equity attributable to the parent",
        "StockholdersEquity",
        f"{EQUITY_WITH_MINORITY} - MinorityInterest?",
        "PartnersCapital",
        "MembersEquity",
        f"{PARTNERS_WITH_MINORITY} - MinorityInterest?",
    ),
    "valuation_allowance": line(
        "Valuation allowance on deferred tax assets", "DeferredTaxAssetsValuationAllowance", positive=True
    ),
}
