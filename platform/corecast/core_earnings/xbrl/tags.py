"""The US GAAP concepts that give each category of item.

Each formula gives the amount to add back, so gains carry a minus. Filers tag one charge under several of a
category's concepts, as totals and as parts, so a category takes one formula and never their sum.
"""

from corecast.xbrl.formulas import Line, line
from corecast.xbrl.lines import LINES

DISPOSAL = "DiscontinuedOperationGainLossOnDisposalOfDiscontinuedOperationNetOfTax"
RECONCILED, RATE = "IncomeTaxReconciliation", "EffectiveIncomeTaxRateReconciliation"
TAX, MINORITY = "IncomeTaxExpenseBenefit", "NetIncomeLossAttributableToNoncontrollingInterest"
DISCONTINUED = "IncomeLossFromDiscontinuedOperationsNetOfTax"
ACT = "TaxCutsAndJobsActOf2017"


def first(*formulas: str, unit: str = "USD") -> Line:
    """A line that takes the first formula with a value."""
    return line("", *formulas, unit=unit)


def largest(*formulas: str) -> Line:
    """A line that takes the formula with the largest value."""
    return line("", largest=formulas)


ITEMS = {
    "discontinued_operations": first(
        "-IncomeLossFromDiscontinuedOperationsNetOfTaxAttributableToReportingEntity",
        "-IncomeLossFromDiscontinuedOperationsNetOfTax "
        "+ IncomeLossFromDiscontinuedOperationsNetOfTaxAttributableToNoncontrollingInterest?",
        "-NetIncomeLossFromDiscontinuedOperationsAvailableToCommonShareholdersBasic",
        "-DiscontinuedOperationIncomeLossFromDiscontinuedOperationBeforeIncomeTax "
        "+ DiscontinuedOperationTaxEffectOfDiscontinuedOperation?",
        f"-{DISPOSAL} "
        "- DiscontinuedOperationIncomeLossFromDiscontinuedOperationDuringPhaseOutPeriodNetOfTax?",
    ),
    "goodwill_impairment": first("GoodwillImpairmentLoss"),
    "asset_impairment": largest(
        "AssetImpairmentCharges",
        "GoodwillAndIntangibleAssetImpairment",
        "ImpairmentOfIntangibleAssetsExcludingGoodwill",
        "ImpairmentOfIntangibleAssetsIndefinitelivedExcludingGoodwill? "
        "+ ImpairmentOfIntangibleAssetsFinitelived?",
        "ImpairmentOfLongLivedAssetsHeldForUse? + OperatingLeaseImpairmentLoss?",
        "ImpairmentOfLongLivedAssetsToBeDisposedOf",
        "TangibleAssetImpairmentCharges",
        "OtherAssetImpairmentCharges",
        "ImpairmentOfRealEstate",
        "ImpairmentChargeOnReclassifiedAssets",
        "ImpairmentOfOilAndGasProperties",
        "ResultsOfOperationsImpairmentOfOilAndGasProperties",
    ),
    "investment_impairment": largest(
        "EquityMethodInvestmentOtherThanTemporaryImpairment",
        "ImpairmentOfInvestments",
        "OtherThanTemporaryImpairmentLossesInvestmentsPortionRecognizedInEarningsNet",
        "CostmethodInvestmentsOtherThanTemporaryImpairment",
        "EquitySecuritiesWithoutReadilyDeterminableFairValueImpairmentLossAnnualAmount",
    ),
    "inventory_write_down": first("InventoryWriteDown"),
    "restructuring": first(
        "RestructuringCharges",
        "RestructuringCosts",
        "RestructuringAndRelatedCostIncurredCost",
        "RestructuringCostsAndAssetImpairmentCharges",
        "RestructuringSettlementAndImpairmentProvisions",
        "SeveranceCosts1 + BusinessExitCosts1?",
        "SeveranceCosts + BusinessExitCosts?",
        "BusinessExitCosts1",
    ),
    "acquisition_costs": largest(
        "BusinessCombinationAcquisitionRelatedCosts", "BusinessCombinationIntegrationRelatedCosts"
    ),
    "acquired_research": first(
        "ResearchAndDevelopmentInProcess",
        "ResearchAndDevelopmentAssetAcquiredOtherThanThroughBusinessCombinationWrittenOff",
    ),
    "contingent_consideration": first(
        "BusinessCombinationContingentConsiderationArrangementsChangeInAmountOf"
        "ContingentConsiderationLiability1"
    ),
    "litigation": first(
        "-GainLossRelatedToLitigationSettlement", "LitigationSettlementExpense", "LossContingencyLossInPeriod"
    ),
    "debt_extinguishment": first(
        "-GainsLossesOnExtinguishmentOfDebt",
        "-GainsLossesOnExtinguishmentOfDebtBeforeWriteOffOfDeferredDebtIssuanceCost "
        "+ WriteOffOfDeferredDebtIssuanceCost?",
        "-GainLossOnRepurchaseOfDebtInstrument",
        "-GainsLossesOnRestructuringOfDebt",
        "InducedConversionOfConvertibleDebtExpense",
        "WriteOffOfDeferredDebtIssuanceCost",
    ),
    "business_sale": first(
        "-GainLossOnSaleOfBusiness",
        "-DisposalGroupNotDiscontinuedOperationGainLossOnDisposal",
        "-DeconsolidationGainOrLossAmount",
        "-GainOrLossOnSaleOfStockInSubsidiary",
        "-EquityMethodInvestmentRealizedGainLossOnDisposal",
    ),
    "asset_sale": first(
        "-GainLossOnDispositionOfAssets1",
        "-GainLossOnDispositionOfAssets",
        "-GainLossOnSaleOfPropertyPlantEquipment",
        "-GainsLossesOnSalesOfInvestmentRealEstate",
        "-GainLossOnSaleOfProperties",
        "-GainLossOnDispositionOfIntangibleAssets",
        "-GainLossOnSaleOfPropertiesBeforeApplicableIncomeTaxes",
        "-GainLossOnSaleOfProperty",
        "-GainLossOnDispositionOfProperty",
        "-GainLossOnSaleOfOilAndGasProperty",
        "-GainsLossesOnSalesOfAssets",
        "-GainLossOnSaleOfOtherAssets",
        "-SaleAndLeasebackTransactionGainLossNet",
    ),
    "bargain_purchase": first("-BusinessCombinationBargainPurchaseGainRecognizedAmount"),
    "investment_gains": first(
        "-BusinessCombinationStepAcquisitionEquityInterestInAcquireeRemeasurementGain",
        "-BusinessCombinationStepAcquisitionEquityInterestInAcquireeRemeasurementGainOrLoss",
        "-EquitySecuritiesFvNiGainLoss",
        "-GainLossOnInvestments",
        "-DebtAndEquitySecuritiesGainLoss",
        "-EquitySecuritiesFvNiUnrealizedGainLoss",
        "-UnrealizedGainLossOnInvestments",
        "-DebtAndEquitySecuritiesUnrealizedGainLoss",
        "-MarketableSecuritiesGainLoss",
        "-MarketableSecuritiesUnrealizedGainLoss",
        "-RealizedInvestmentGainsLosses",
        "-GainLossOnSaleOfInvestments",
        "-GainOnSaleOfInvestments",
        "-GainLossOnSaleOfEquityInvestments",
        "-CostMethodInvestmentsRealizedGainLoss",
        "-DebtSecuritiesGainLoss",
        "-CryptoAssetUnrealizedGainLossOperating? - CryptoAssetUnrealizedGainLossNonoperating?",
        "-CryptoAssetUnrealizedGainOperating? + CryptoAssetUnrealizedLossOperating?",
    ),
    "derivatives": first(
        "-UnrealizedGainLossOnDerivatives",
        "-UnrealizedGainLossOnDerivativesAndCommodityContracts",
        "-DerivativeGainLossOnDerivativeNet",
        "-GainLossOnDerivativeInstrumentsNetPretax",
    ),
    "warrants": first("FairValueAdjustmentOfWarrants"),
    "pension_settlement": first(
        "-DefinedBenefitPlanRecognizedNetGainLossDueToSettlementsAndCurtailments1",
        "-DefinedBenefitPlanRecognizedNetGainLossDueToSettlements1? "
        "- DefinedBenefitPlanRecognizedNetGainLossDueToCurtailments?",
        "-DefinedBenefitPlanActuarialGainLossImmediateRecognitionAsComponentInNetPeriodicBenefitCostCredit",
    ),
    "casualty": first("-InsuredEventGainLoss", "-GainOnBusinessInterruptionInsuranceRecovery"),
    "reorganization": first("ReorganizationItems"),
    "accounting_change": first("-ExtraordinaryItemNetOfTax"),
    "other": first(
        "-OtherNonrecurringIncomeExpense",
        "OtherNonrecurringExpense",
        "-UnusualOrInfrequentItemNetGainLoss",
        "-GainLossOnContractTermination",
    ),
}
# The tax reconciliation is tagged in dollars or as shares of pre-tax income.
TAX_ITEMS = {
    "tax_law": first(
        f"{ACT}IncomeTaxExpenseBenefit",
        f"{RATE}{ACT}Amount",
        f"{ACT}IncompleteAccountingProvisionalIncomeTaxExpenseBenefit",
        f"{RECONCILED}ChangeInEnactedTaxRate",
        "IncomeTaxExpenseBenefitContinuingOperationsAdjustmentOfDeferredTaxAssetLiability",
        f"{ACT}ChangeInTaxRateIncomeTaxExpenseBenefit",
    ),
    "tax_law_share": first(f"{RATE}{ACT}Percent", f"{RATE}ChangeInEnactedTaxRate", unit="pure"),
    "valuation_allowance": first(f"{RECONCILED}ChangeInDeferredTaxAssetsValuationAllowance"),
    "valuation_allowance_share": first(f"{RATE}ChangeInDeferredTaxAssetsValuationAllowance", unit="pure"),
}
STANDARD = """
    revenue cost_of_revenue gross_profit selling_and_admin depreciation operating_income
    equity_method_income income_tax continuing_income net_income
"""
ACCOUNTS = {name: LINES[name] for name in STANDARD.split()} | {
    "research": largest(*LINES["research"].formulas),
    "interest_expense": first(
        *LINES["interest_expense"].formulas,
        "-InterestIncomeExpenseNonoperatingNet",
        "InterestPaidNet",
        "InterestPaid",
    ),
    "interest_income": first(
        "InvestmentIncomeInterest",
        "InvestmentIncomeInterestAndDividend",
        "InterestIncomeOther",
        "InvestmentIncomeNet",
        "InvestmentIncomeNonoperating",
    ),
    # Many small loss-makers print no line for pre-tax income.
    "pretax_income": first(
        *LINES["pretax_income"].formulas,
        f"IncomeLossFromContinuingOperations + {TAX}? + {MINORITY}?",
        f"ProfitLoss + {TAX}? - {DISCONTINUED}?",
        f"NetIncomeLoss + {TAX}? + {MINORITY}? - {DISCONTINUED}?",
    ),
}
GROSS_TAX_ASSETS = "us-gaap:DeferredTaxAssetsGross"
ALL = ITEMS | TAX_ITEMS | ACCOUNTS
