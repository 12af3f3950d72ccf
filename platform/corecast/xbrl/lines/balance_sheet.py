"""The lines of the balance sheet."""

from functools import partial

from corecast.xbrl.formulas import any_of, line

asset = partial(line, positive=True, within="total_assets")
liability = partial(line, positive=True, within="total_liabilities")
current_asset = partial(line, positive=True, within="current_assets total_assets")
current_liability = partial(line, positive=True, within="current_liabilities total_liabilities")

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
    "short_term_investments": current_asset(
        "Short-term investments",
        "ShortTermInvestments",
        "MarketableSecuritiesCurrent",
        "AvailableForSaleSecuritiesDebtSecuritiesCurrent",
        "AvailableForSaleSecuritiesCurrent",
    ),
    "receivables": current_asset(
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
    ),
    "inventory": current_asset(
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
    ),
    "current_assets": asset(
        "Current assets",
        "AssetsCurrent",
    ),
    "property": asset(
        "Property, plant and equipment, net",
        "PropertyPlantAndEquipmentNet",
        "PropertyPlantAndEquipmentAndFinanceLeaseRightOfUseAssetAfterAccumulatedDepreciationAndAmortization",
        "RealEstateInvestmentPropertyNet",
        "PublicUtilitiesPropertyPlantAndEquipmentNet",
    ),
    "goodwill": asset(
        "Goodwill",
        "Goodwill",
    ),
    "intangibles": asset(
        "Intangible assets other than goodwill",
        "IntangibleAssetsNetExcludingGoodwill",
        "FiniteLivedIntangibleAssetsNet + IndefiniteLivedIntangibleAssetsExcludingGoodwill?",
    ),
    "total_assets": line("Total assets", "Assets", "LiabilitiesAndStockholdersEquity"),
    "payables": current_liability(
        "Accounts payable",
        "AccountsPayableCurrent",
        "AccountsPayableTradeCurrent",
        "AccountsPayableAndAccruedLiabilitiesCurrent",
    ),
    "deferred_revenue": current_liability(
        "Deferred revenue, current",
        "ContractWithCustomerLiabilityCurrent",
        "DeferredRevenueCurrent",
    ),
    "short_term_debt": current_liability(
        "Debt due within a year",
        "DebtCurrent",
        "LongTermDebtAndCapitalLeaseObligationsCurrent + ShortTermBorrowings",
        "LongTermDebtCurrent + ShortTermBorrowings",
        largest=(any_of(maturing, borrowed) for maturing in MATURING for borrowed in BORROWED),
    ),
    "current_liabilities": line("Current liabilities", "LiabilitiesCurrent"),
    "long_term_debt": liability(
        "Debt due after a year; all of it, where the balance sheet does not say what is current",
        "LongTermDebtNoncurrent",
        "LongTermDebtAndCapitalLeaseObligations",
        largest=[any_of(NONCURRENT_DEBTS), "LongTermDebt - LongTermDebtCurrent"],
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
