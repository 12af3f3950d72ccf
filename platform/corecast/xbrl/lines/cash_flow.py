"""The lines of the cash flow statement."""

from corecast.xbrl.formulas import any_of, line

PROPERTY_BOUGHT = """
    PaymentsForCapitalImprovements PaymentsForConstructionInProcess PaymentsForFlightEquipment
    PaymentsForNuclearFuel PaymentsForTenantImprovements PaymentsToAcquireAndDevelopRealEstate
    PaymentsToAcquireBuildings PaymentsToAcquireCommercialRealEstate PaymentsToAcquireEquipmentOnLease
    PaymentsToAcquireFurnitureAndFixtures PaymentsToAcquireLand PaymentsToAcquireMachineryAndEquipment
    PaymentsToAcquireMiningAssets PaymentsToAcquireOilAndGasProperty
    PaymentsToAcquireOilAndGasPropertyAndEquipment PaymentsToAcquireOtherProductiveAssets
    PaymentsToAcquireOtherPropertyPlantAndEquipment PaymentsToAcquireOtherRealEstate PaymentsToAcquireProjects
    PaymentsToAcquirePropertyPlantAndEquipment PaymentsToAcquireRealEstate
    PaymentsToAcquireRealEstateHeldForInvestment PaymentsToAcquireResidentialRealEstate
    PaymentsToAcquireWaterAndWasteWaterSystems PaymentsToDevelopRealEstateAssets
    PaymentsToExploreAndDevelopOilAndGasProperties
"""

LINES = {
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
        largest=(
            "DepreciationDepletionAndAmortization",
            "DepreciationAndAmortization",
            "DepreciationAmortizationAndAccretionNet",
            "OtherDepreciationAndAmortization",
            "UtilitiesOperatingExpenseDepreciationAndAmortization",
            "CostOfGoodsAndServicesSoldDepreciationAndAmortization",
            "CostDepreciationAmortizationAndDepletion",
            "CostOfServicesDepreciationAndAmortization",
            "ResultsOfOperationsDepreciationDepletionAmortizationAndAccretion",
            "CostOfServicesDepreciation + CostOfServicesAmortization?",
            "Depreciation + AmortizationOfIntangibleAssets?",
            "Depreciation + AdjustmentForAmortization",
            "Depreciation + FiniteLivedIntangibleAssetsAmortizationExpense",
            "DepreciationNonproduction + AmortizationOfIntangibleAssets?",
        ),
        positive=True,
        within="total_assets",
    ),
    "stock_compensation": line(
        "Share-based compensation", "ShareBasedCompensation", "AllocatedShareBasedCompensationExpense"
    ),
    "capital_expenditure": line(
        "Cash paid for property, plant and equipment",
        largest=(
            "PaymentsToAcquireProductiveAssets",
            any_of(PROPERTY_BOUGHT),
            "PaymentsForProceedsFromProductiveAssets",
        ),
        positive=True,
        within="total_assets",
    ),
    "free_cash_flow": line("Cash from operations less capital expenditure"),
    "acquisitions": line(
        "Cash paid for businesses",
        "PaymentsToAcquireBusinessesNetOfCashAcquired",
        "PaymentsToAcquireBusinessesGross",
    ),
    "dividends_paid": line(
        "Dividends paid",
        "PaymentsOfDividendsCommonStock",
        "PaymentsOfDividends",
        "PaymentsOfOrdinaryDividends",
        "DividendsCommonStockCash",
        "DividendsCash",
        "DividendsCommonStock",
        positive=True,
    ),
    "buybacks": line("Cash paid for own shares", "PaymentsForRepurchaseOfCommonStock", positive=True),
    "stock_issued": line("Cash from issuing shares", "ProceedsFromIssuanceOfCommonStock", positive=True),
    "taxes_paid": line("Income taxes paid", "IncomeTaxesPaidNet", "IncomeTaxesPaid"),
}
