"""Totals and odd parts that the identities read, and that no table stores."""

from corecast.xbrl.formulas import any_of, line
from corecast.xbrl.lines.balance_sheet import LINES as BALANCES
from corecast.xbrl.lines.balance_sheet import liability
from corecast.xbrl.lines.income import CONTRACTS

ACCUMULATED = "AccumulatedOtherComprehensiveIncomeLossNetOfTax"
# Concepts that imply a line, and are in no identity
IMPLYING = (
    "CostsAndExpenses",
    "OtherCostAndExpenseOperating",
    "OperatingLeaseLeaseIncome",
    CONTRACTS,
    ACCUMULATED,
    "Revenues",
    "NetIncomeLoss",
    "DirectOperatingCosts",
    "CostOfGoodsSold",
    "SalesRevenueGoodsNet",
)
DIRECT_COSTS = """
    RealEstateTaxExpense RealEstateTaxesAndInsurance
    AircraftMaintenanceMaterialsAndRepairs AircraftRental CasinoExpenses CostOfCoalProductsAndServices
    CostOfDomesticRegulatedElectric CostOfDomesticRegulatedGasRevenue CostOfGoodsSoldDirectLabor
    CostOfGoodsSoldDirectMaterials CostOfGoodsSoldElectric CostOfNaturalGasPurchases
    CostOfOtherPropertyOperatingExpense CostOfPurchasedOilAndGas CostOfPurchasedPower CostOfPurchasedWater
    CostOfRealEstateSales CostOfReimbursableExpense CostOfServices CostOfServicesCatering
    CostOfServicesDirectLabor CostOfServicesEnergyServices CostOfServicesMaintenanceCosts
    DirectCostsOfLeasedAndRentedPropertyOrEquipment DirectOperatingCosts
    DirectOperatingMaintenanceSuppliesCosts FinancialServicesCosts FoodAndBeverageCostOfSales FranchiseCosts
    FuelCosts HealthCareOrganizationMedicalSuppliesAndDrugsExpense HomeBuildingCosts LaborAndRelatedExpense
    LandingFeesAndOtherRentals LicenseCosts MaintenanceCosts OccupancyCosts OccupancyNet
    OilAndGasProductionExpense OtherCostOfServices OtherDirectCostsOfHotels OtherLaborRelatedExpenses
    OwnedPropertyManagementCosts ProductionCosts RefiningAndMarketingCosts ServiceManagementCosts
    ShippingHandlingAndTransportationCosts SuppliesExpense TechnologyServicesCosts TimberOperatingCosts
    TimeShareCosts UtilitiesOperatingExpenseFuelUsed UtilitiesOperatingExpenseGasAndPetroleumPurchased
    UtilitiesOperatingExpensePurchasedPower
"""

WITNESSES = {
    "total_costs": line(
        "",
        "CostsAndExpenses",
        "OperatingExpenses",
        "OperatingCostsAndExpenses",
        "BenefitsLossesAndExpenses",
        "UtilitiesOperatingExpense",
    ),
    "direct_costs": line(
        "",
        largest=(
            any_of(DIRECT_COSTS),
            "CostOfRealEstateRevenue + OwnedPropertyManagementCosts?",
            "DirectCostsOfHotels + CostOfReimbursableExpense?",
        ),
    ),
    "special_charges": line(
        "",
        largest=(
            "RestructuringCharges",
            "GoodwillImpairmentLoss",
            "AssetImpairmentCharges",
            "GoodwillAndIntangibleAssetImpairment",
            "ImpairmentOfRealEstate",
            "ImpairmentOfOilAndGasProperties",
        ),
    ),
    "all_discontinued": line(
        "",
        "IncomeLossFromDiscontinuedOperationsNetOfTax",
        "IncomeLossFromDiscontinuedOperationsNetOfTaxAttributableToReportingEntity",
    ),
    "other_comprehensive": line(
        "",
        "OtherComprehensiveIncomeLossNetOfTaxPortionAttributableToParent",
        "OtherComprehensiveIncomeLossNetOfTax",
    ),
    "all_debt": liability(
        "",
        largest=(
            "LongTermDebt",
            "DebtLongtermAndShorttermCombinedAmount",
            "DebtAndCapitalLeaseObligations",
            "LongTermDebtAndCapitalLeaseObligationsIncludingCurrentMaturities",
            "NotesAndLoansPayable",
            any_of("SecuredDebt UnsecuredDebt LineOfCredit"),
            any_of(
                "SeniorNotes NotesPayable LoansPayable ConvertibleDebt ConvertibleNotesPayable",
                "SubordinatedDebt OtherLongTermDebt OtherNotesPayable LineOfCredit",
            ),
            "DebtInstrumentCarryingAmount",
        ),
    ),
    "combined_debt": line("", "DebtLongtermAndShorttermCombinedAmount", "DebtAndCapitalLeaseObligations"),
    "deferred_tax_liability": line(
        "",
        "DeferredIncomeTaxLiabilitiesNet",
        "DeferredTaxLiabilitiesNoncurrent",
        "DeferredIncomeTaxesAndOtherTaxLiabilitiesNoncurrent",
    ),
    "later_revenue": line("", "ContractWithCustomerLiabilityNoncurrent", "DeferredRevenueNoncurrent"),
    "later_rent": line("", "OperatingLeaseLiabilityNoncurrent", "DeferredRentCreditNoncurrent"),
    "later_leases": line("", "FinanceLeaseLiabilityNoncurrent", "CapitalLeaseObligationsNoncurrent"),
    "current_leases": line("", "FinanceLeaseLiabilityCurrent", "CapitalLeaseObligationsCurrent"),
    "later_taxes": line("", "AccruedIncomeTaxesNoncurrent", "LiabilityForUncertainTaxPositionsNoncurrent"),
    "pensions": line(
        "",
        "PensionAndOtherPostretirementDefinedBenefitPlansLiabilitiesNoncurrent",
        "DefinedBenefitPensionPlanLiabilitiesNoncurrent",
    ),
    # The same as two lines, which must not move to whichever concept makes a sum
    "bills_due": BALANCES["payables"],
    "revenue_due": BALANCES["deferred_revenue"],
    "taxes_due": line("", "AccruedIncomeTaxesCurrent", "TaxesPayableCurrent"),
    "cash_change": line(
        "",
        "CashCashEquivalentsRestrictedCashAndRestrictedCashEquivalentsPeriodIncreaseDecrease"
        "IncludingExchangeRateEffect",
        "CashAndCashEquivalentsPeriodIncreaseDecrease",
        "CashCashEquivalentsRestrictedCashAndRestrictedCashEquivalentsPeriodIncreaseDecrease"
        "ExcludingExchangeRateEffect",
        "CashAndCashEquivalentsPeriodIncreaseDecreaseExcludingExchangeRateEffect",
        "CashPeriodIncreaseDecrease",
    ),
    "exchange_effect": line(
        "",
        "EffectOfExchangeRateOnCashCashEquivalentsRestrictedCashAndRestrictedCashEquivalents",
        "EffectOfExchangeRateOnCashCashEquivalentsRestrictedCashAndRestrictedCashEquivalents"
        "IncludingDisposalGroupAndDiscontinuedOperations",
        "EffectOfExchangeRateOnCashAndCashEquivalents",
        "EffectOfExchangeRateOnCashAndCashEquivalentsContinuingOperations",
        "EffectOfExchangeRateOnCash",
    ),
    "discontinued_cash": line(
        "",
        "NetCashProvidedByUsedInDiscontinuedOperations",
        any_of(
            "CashProvidedByUsedInOperatingActivitiesDiscontinuedOperations",
            "CashProvidedByUsedInInvestingActivitiesDiscontinuedOperations",
            "CashProvidedByUsedInFinancingActivitiesDiscontinuedOperations",
        ),
    ),
}
