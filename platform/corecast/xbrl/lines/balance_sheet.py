"""The lines of the balance sheet."""

from corecast.xbrl.formulas import any_of, line

EQUITY_WITH_MINORITY = "StockholdersEquityIncludingPortionAttributableToNoncontrollingInterest"
PARTNERS_WITH_MINORITY = "PartnersCapitalIncludingPortionAttributableToNoncontrollingInterest"
# Debt that falls due, and debt that was short from the start: each as a total, or by its kinds.
CURRENT_LEASES = "CapitalLeaseObligationsCurrent FinanceLeaseLiabilityCurrent"
MATURING = (
    f"LongTermDebtCurrent {CURRENT_LEASES}",
    "LongTermDebtCurrent",
    "LongTermDebtAndCapitalLeaseObligationsCurrent",
    f"""NotesPayableCurrent ConvertibleDebtCurrent ConvertibleNotesPayableCurrent SecuredDebtCurrent
    SeniorNotesCurrent UnsecuredDebtCurrent LoansPayableCurrent LoansPayableToBankCurrent
    NotesAndLoansPayableCurrent NotesPayableToBankCurrent OtherLongTermDebtCurrent OtherNotesPayableCurrent
    {CURRENT_LEASES}""",
)
BORROWED = (
    "ShortTermBorrowings",
    """CommercialPaper LinesOfCreditCurrent OtherShortTermBorrowings ShortTermBankLoansAndNotesPayable
    ShortTermNonBankLoansAndNotesPayable WarehouseAgreementBorrowings""",
)
NONCURRENT_LEASES = any_of("CapitalLeaseObligationsNoncurrent FinanceLeaseLiabilityNoncurrent")
NONCURRENT_DEBTS = """
    LongTermNotesAndLoans LongTermNotesPayable SeniorLongTermNotes LongTermLineOfCredit LongTermLoansPayable
    LongTermLoansFromBank SecuredLongTermDebt UnsecuredLongTermDebt OtherLongTermDebtNoncurrent
    ConvertibleDebtNoncurrent ConvertibleLongTermNotesPayable ConvertibleSubordinatedDebtNoncurrent
    SubordinatedLongTermDebt NotesPayableToBankNoncurrent CommercialPaperNoncurrent
"""
INVENTORY_TOTALS = """
    InventoryOperativeBuilders InventoryRealEstate RetailRelatedInventoryMerchandise AirlineRelatedInventory
    EnergyRelatedInventory PublicUtilitiesInventory
"""
INVENTORY_KINDS = """
    InventoryFinishedGoods InventoryFinishedGoodsNetOfReserves InventoryWorkInProcess
    InventoryWorkInProcessNetOfReserves InventoryRawMaterials InventoryRawMaterialsNetOfReserves
    OtherInventory OtherInventoryNetOfReserves InventoryRawMaterialsAndSupplies
    InventoryRawMaterialsAndSuppliesNetOfReserves InventoryWorkInProcessAndRawMaterials
    InventoryWorkInProcessAndRawMaterialsNetOfReserves InventoryFinishedGoodsAndWorkInProcess
    InventoryFinishedGoodsAndWorkInProcessNetOfReserves InventoryPartsAndComponentsNetOfReserves
    OtherInventorySupplies Supplies MaterialsSuppliesAndOther EnergyRelatedInventoryCoal
    EnergyRelatedInventoryOtherFossilFuel InventoryCrudeOilProductsAndMerchandise
    EnergyRelatedInventoryGasStoredUnderground EnergyRelatedInventoryNaturalGasInStorage
    AirlineRelatedInventoryNet
"""

LINES = {
    "cash": line(
        "Cash and equivalents",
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
            any_of(INVENTORY_KINDS),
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
        "Debt and finance leases due within a year",
        "DebtCurrent",
        "LongTermDebtAndCapitalLeaseObligationsCurrent + ShortTermBorrowings",
        "LongTermDebtCurrent + ShortTermBorrowings",
        largest=(any_of(maturing, borrowed) for maturing in MATURING for borrowed in BORROWED),
        positive=True,
        within="current_liabilities total_liabilities",
    ),
    "current_liabilities": line("Current liabilities", "LiabilitiesCurrent"),
    "long_term_debt": line(
        "Debt and finance leases due after a year; all, where the balance sheet does not say what is current",
        f"LongTermDebtNoncurrent + {NONCURRENT_LEASES}",
        "LongTermDebtAndCapitalLeaseObligations",
        "LongTermDebtNoncurrent",
        largest=[f"{any_of(NONCURRENT_DEBTS)} + {NONCURRENT_LEASES}", "LongTermDebt - LongTermDebtCurrent"],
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
        f"{EQUITY_WITH_MINORITY} - StockholdersEquity",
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
