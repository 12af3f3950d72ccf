"""The `xbrl` method: the non-recurring items that a 10-K tags with standard concepts."""

import polars as pl

from corecast.core_earnings.tax import tax_rate
from corecast.xbrl.figures import FILING, annual_figures
from corecast.xbrl.formulas import resolve, terms
from corecast.xbrl.lines import line

METHOD = "xbrl"
GOODWILL = "GoodwillImpairmentLoss"

# Each formula gives the amount to add back, so gains carry a minus. Filers tag one charge under several
# of a category's concepts, as totals and as parts, so a category takes one formula and never their sum.
ITEMS = {
    "goodwill_impairment": line("Goodwill impairment", GOODWILL),
    "asset_impairment": line(
        "Impairment of other assets",
        f"AssetImpairmentCharges - {GOODWILL}?",
        f"GoodwillAndIntangibleAssetImpairment - {GOODWILL}?",
        "ImpairmentOfIntangibleAssetsExcludingGoodwill",
        "ImpairmentOfIntangibleAssetsIndefinitelivedExcludingGoodwill "
        "+ ImpairmentOfIntangibleAssetsFinitelived?",
        "ImpairmentOfIntangibleAssetsFinitelived",
        "ImpairmentOfLongLivedAssetsHeldForUse",
        "ImpairmentOfLongLivedAssetsToBeDisposedOf",
        "TangibleAssetImpairmentCharges",
        "OtherAssetImpairmentCharges",
        "ImpairmentOfRealEstate",
        "ImpairmentOfOilAndGasProperties",
        largest=True,
    ),
    "investment_impairment": line(
        "Impairment of investments",
        "EquityMethodInvestmentOtherThanTemporaryImpairment",
        "ImpairmentOfInvestments",
    ),
    "restructuring": line(
        "Restructuring",
        "RestructuringCharges",
        "RestructuringCosts",
        "RestructuringAndRelatedCostIncurredCost",
        "RestructuringCostsAndAssetImpairmentCharges - AssetImpairmentCharges?",
        "SeveranceCosts1 + BusinessExitCosts1?",
        "BusinessExitCosts1",
    ),
    "acquisition_costs": line(
        "Acquisition and integration costs",
        "BusinessCombinationAcquisitionRelatedCosts",
        "BusinessCombinationIntegrationRelatedCosts",
    ),
    "litigation": line(
        "Legal settlements", "-GainLossRelatedToLitigationSettlement", "LitigationSettlementExpense"
    ),
    "debt_extinguishment": line("Early repayment of debt", "-GainsLossesOnExtinguishmentOfDebt"),
    "business_sale": line(
        "Sale of a business",
        "-GainLossOnSaleOfBusiness",
        "-DisposalGroupNotDiscontinuedOperationGainLossOnDisposal",
    ),
    "asset_sale": line(
        "Sale of assets",
        "-GainLossOnDispositionOfAssets1",
        "-GainLossOnDispositionOfAssets",
        "-GainLossOnSaleOfPropertyPlantEquipment",
        "-GainsLossesOnSalesOfInvestmentRealEstate",
        "-GainLossOnSaleOfProperties",
    ),
    "bargain_purchase": line("Bargain purchase", "-BusinessCombinationBargainPurchaseGainRecognizedAmount"),
    "discontinued_operations": line(
        "Discontinued operations",
        "-IncomeLossFromDiscontinuedOperationsNetOfTaxAttributableToReportingEntity",
        "-IncomeLossFromDiscontinuedOperationsNetOfTax "
        "+ IncomeLossFromDiscontinuedOperationsNetOfTaxAttributableToNoncontrollingInterest?",
    ),
}
UNTAXED = ["goodwill_impairment", "bargain_purchase", "discontinued_operations"]
CHARGES = [
    "goodwill_impairment",
    "asset_impairment",
    "investment_impairment",
]  # An impairment is never a gain.
CONCEPTS = sorted(
    {term.concept for item in ITEMS.values() for formula in item.formulas for term in terms(formula)}
)


def adjustments(fundamentals: pl.DataFrame, facts: pl.DataFrame) -> pl.DataFrame:
    """One row for each category of item in each company-year."""
    category, amount = pl.col("category"), pl.col("amount")
    items = (
        resolve(annual_figures(facts, fundamentals), ITEMS, FILING)
        .rename({"line": "category", "value": "amount", "concept": "evidence"})
        .filter(amount != 0, (amount > 0) | ~category.is_in(CHARGES))
        .join(fundamentals, on=FILING)
    )
    # One figure under two categories is one item. A sale inside discontinued operations leaves with them.
    order = category.replace_strict({name: rank for rank, name in enumerate(ITEMS)}, return_dtype=pl.Int32)
    has_discontinued = (category == "discontinued_operations").any().over(FILING)
    in_discontinued = has_discontinued & (pl.col("evidence") == "- us-gaap:GainLossOnSaleOfBusiness")
    return (
        items.filter(~in_discontinued)
        .sort(order)
        .unique([*FILING, "amount"], keep="first")
        .select(
            *FILING,
            "fiscal_year",
            "category",
            "amount",
            "evidence",
            method=pl.lit(METHOD),
            description=category.replace_strict(
                {n: i.description for n, i in ITEMS.items()}, return_dtype=pl.String
            ),
            tax_effect=pl.when(category.is_in(UNTAXED)).then(0.0).otherwise((amount * tax_rate()).round()),
        )
    )
