"""The kinds of non-recurring item, which every method shares, and how each is taxed."""

from typing import NamedTuple


class Category(NamedTuple):
    """A kind of non-recurring item."""

    description: str
    untaxed: str | None = None  # why the statutory rate does not apply
    sign: int = 0  # 1 if it is always a charge, -1 if always a gain


# Revaluations, which a later quarter can undo
MARKS = {"contingent_consideration", "investment_gains", "derivatives", "warrants"}
UNTAGGED = {"operating", "non_operating"}  # which only `xbrl` infers
AFTER_TAX, IS_TAX = "already after tax", "is itself tax"
CATEGORIES = {
    "discontinued_operations": Category("Discontinued operations", AFTER_TAX),
    "goodwill_impairment": Category("Goodwill impairment", "goodwill is not deductible", 1),
    "asset_impairment": Category("Impairment of other assets", sign=1),
    "investment_impairment": Category("Impairment of investments", sign=1),
    "inventory_write_down": Category("Inventory write-down", sign=1),
    "restructuring": Category("Restructuring"),
    "acquisition_costs": Category("Acquisition and integration costs"),
    "acquired_research": Category("Acquired research written off", sign=1),
    "contingent_consideration": Category("Remeasured contingent consideration"),
    "litigation": Category("Legal settlements"),
    "debt_extinguishment": Category("Early repayment of debt"),
    "business_sale": Category("Sale of a business"),
    "asset_sale": Category("Sale of assets"),
    "bargain_purchase": Category("Bargain purchase", "a bargain purchase is not taxable", -1),
    "investment_gains": Category("Gains and losses on investments"),
    "derivatives": Category("Gains and losses on derivatives"),
    "warrants": Category("Remeasured warrants", "remeasuring a company's own warrants is not taxable"),
    "pension_settlement": Category("Pension settlements and curtailments"),
    "casualty": Category("Disasters and insurance recoveries"),
    "reorganization": Category("Bankruptcy reorganisation"),
    "accounting_change": Category("Accounting changes and extraordinary items", AFTER_TAX),
    "tax_law": Category("Change in tax law", IS_TAX),
    "valuation_allowance": Category("Change in the tax valuation allowance", IS_TAX),
    "unusual_tax": Category("Other unusual tax", IS_TAX),
    "minority_interest": Category("Non-controlling interests' share of the items", AFTER_TAX),
    "operating": Category("Unusual operating items with no tag of their own"),
    "non_operating": Category("Unusual non-operating items with no tag of their own"),
    "other": Category("Other non-recurring items"),
}
