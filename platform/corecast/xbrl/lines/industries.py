"""The lines of banks, insurers, REITs and utilities."""

from corecast.xbrl.formulas import any_of, line
from corecast.xbrl.lines.balance_sheet import asset, liability

FLOWS = {
    "interest_income": line("A lender's interest and dividend income", "InterestAndDividendIncomeOperating"),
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
    "premiums_earned": line("Insurance premiums earned", "PremiumsEarnedNet"),
    "claims_incurred": line(
        "Insurance claims and benefits",
        "PolicyholderBenefitsAndClaimsIncurredNet",
        "IncurredClaimsPropertyCasualtyAndLiability",
    ),
    "investment_income": line("Net investment income", "NetInvestmentIncome"),
    "rental_revenue": line(
        "Rent from operating leases",
        "OperatingLeaseLeaseIncome",
        "OperatingLeasesIncomeStatementLeaseRevenue",
        "LeaseIncome",
        "OperatingLeasesIncomeStatementMinimumLeaseRevenue",
    ),
    "property_gains": line(
        "Gains on the sale of property",
        largest=(
            "GainsLossesOnSalesOfInvestmentRealEstate",
            "GainLossOnSaleOfProperties",
            "GainLossOnSaleOfPropertiesNetOfApplicableIncomeTaxes",
            "GainLossOnSaleOfPropertiesBeforeApplicableIncomeTaxes",
            "GainLossOnSaleOfProperty",
            "GainLossOnDispositionOfProperty",
            "GainLossOnSaleOfPropertyPlantEquipment",
            "GainLossOnDispositionOfAssets",
            "GainLossOnDispositionOfAssets1",
            "GainLossOnDispositionOfRealEstateDiscontinuedOperations",
            "DiscontinuedOperationGainLossOnDisposalOfDiscontinuedOperationNetOfTax",
        ),
    ),
    "property_impairment": line(
        "Write-downs of property",
        "ImpairmentOfRealEstate",
        "ImpairmentOfLongLivedAssetsHeldForUse",
        "AssetImpairmentCharges",
        positive=True,
    ),
    "ffo": line("Funds from operations, for a company whose assets are mostly real estate"),
    "fuel_and_power": line(
        "Fuel, and the power and gas that a utility buys",
        largest=(
            any_of("CostOfDomesticRegulatedElectric CostOfDomesticRegulatedGasRevenue"),
            any_of("FuelCosts CostOfPurchasedPower CostOfNaturalGasPurchases"),
            any_of(
                "UtilitiesOperatingExpenseFuelUsed UtilitiesOperatingExpensePurchasedPower",
                "UtilitiesOperatingExpenseGasAndPetroleumPurchased",
            ),
        ),
    ),
    "utility_operations": line(
        "A utility's operations and maintenance",
        "UtilitiesOperatingExpenseMaintenanceAndOperations",
        "UtilitiesOperatingExpenseMaintenanceOperationsAndOtherCostsAndExpenses",
        "UtilitiesOperatingExpenseOperations + UtilitiesOperatingExpenseMaintenance",
    ),
}

BALANCES = {
    "loans": asset(
        "Loans, net",
        "LoansAndLeasesReceivableNetReportedAmount",
        "FinancingReceivableExcludingAccruedInterestAfterAllowanceForCreditLoss",
        "NotesReceivableNet",
    ),
    "loan_loss_allowance": asset(
        "Allowance for credit losses on loans",
        "LoansAndLeasesReceivableAllowance",
        "FinancingReceivableAllowanceForCreditLossExcludingAccruedInterest",
        "FinancingReceivableAllowanceForCreditLosses",
    ),
    "deposits": liability("Customer deposits", "Deposits"),
    "investments": asset("An insurer's or lender's investments", "Investments"),
    "insurance_reserves": liability(
        "Reserves for claims and policy benefits",
        "LiabilityForFuturePolicyBenefitsAndUnpaidClaimsAndClaimsAdjustmentExpense",
        any_of("LiabilityForClaimsAndClaimsAdjustmentExpense LiabilityForFuturePolicyBenefits"),
    ),
    "unearned_premiums": liability("Unearned insurance premiums", "UnearnedPremiums"),
    "real_estate": asset(
        "Investment property, net",
        "RealEstateInvestmentPropertyNet",
        "RealEstateInvestmentPropertyAtCost - RealEstateInvestmentPropertyAccumulatedDepreciation",
        "RealEstateInvestments",
        "RealEstateGrossAtCarryingValue - RealEstateAccumulatedDepreciation",
    ),
    "regulatory_assets": asset(
        "Costs that a utility may recover in its rates",
        "RegulatoryAssetsNoncurrent + RegulatoryAssetsCurrent?",
        "RegulatoryAssets",
    ),
    "regulatory_liabilities": liability(
        "Amounts that a utility must return in its rates",
        "RegulatoryLiabilityNoncurrent + RegulatoryLiabilityCurrent?",
        "RegulatoryLiabilities",
    ),
}
