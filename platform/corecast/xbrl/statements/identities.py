"""The accounting identities that choose among a line's answers, repair it, and fill it.

An equation's terms are lines, witnesses and concepts. One that ends in `?` is zero where it is not tagged.
One that ends in `*` may also be left out where it is, as it can lie inside another term.
"""

from typing import NamedTuple

from corecast.xbrl.formulas import Line, Term, line, terms
from corecast.xbrl.lines import LINES
from corecast.xbrl.lines.balance_sheet import EQUITY_WITH_MINORITY
from corecast.xbrl.lines.witnesses import IMPLYING, WITNESSES


class Identity(NamedTuple):
    """A fact of accounting, as an equation for each way in which filers lay it out."""

    name: str
    description: str
    equations: tuple[str, ...]
    floor: float  # the share of real reports in which it must hold
    repairs: bool = False  # It leaves nothing out, so a failure can be laid at one figure's sign or scale.


def equation_terms(equation: str) -> tuple[Term, ...]:
    """The terms of `a = b - c`, as those of `-a + b - c`, which add up to zero."""
    return terms("-" + equation.replace("=", "+"))


OTHER_NONCURRENT = (
    "OtherLiabilitiesNoncurrent* + deferred_tax_liability* + later_revenue* + later_rent* + later_taxes* "
    "+ later_leases* + pensions* + AssetRetirementObligationsNoncurrent*"
)
AFTER_TAX = "pretax_income - income_tax? + equity_method_income* + all_discontinued?"

# In order of authority: a line that one equation confirms is settled for those after it.
IDENTITIES = (
    Identity(
        "gross_profit",
        "Revenue less its cost is gross profit.",
        ("gross_profit = revenue - cost_of_revenue",),
        0.95,
        repairs=True,
    ),
    Identity(
        "operating_income",
        "Revenue less costs is operating income.",
        (
            "operating_income = revenue - total_costs",
            "operating_income = revenue - cost_of_revenue - total_costs",
            "operating_income = revenue - cost_of_revenue? - selling_and_admin - research* "
            "- DepreciationAndAmortization* - DepreciationDepletionAndAmortization* "
            "- AmortizationOfIntangibleAssets* - RestructuringCharges* + OtherOperatingIncomeExpenseNet*",
            "pretax_income = revenue - total_costs + NonoperatingIncomeExpense*",
        ),
        0.7,
    ),
    Identity(
        "net_income",
        "Pre-tax income less tax and the non-controlling interests' share is net income.",
        (
            "ProfitLoss = net_income + minority_income?",
            f"net_income = {AFTER_TAX} - minority_income?",
            f"ProfitLoss = {AFTER_TAX}",
        ),
        0.95,
        repairs=True,
    ),
    Identity(
        "common_income",
        "Net income leads on to the income of common shareholders, or to comprehensive income.",
        (
            "NetIncomeLossAvailableToCommonStockholdersBasic = net_income - preferred_dividends?",
            "comprehensive_income = net_income + other_comprehensive",
        ),
        0.75,
    ),
    Identity(
        "balance_sheet",
        "Assets are liabilities plus equity.",
        (
            "total_assets = total_liabilities + equity + minority_interest? + temporary_equity*",
            f"{EQUITY_WITH_MINORITY} = equity + minority_interest",
        ),
        0.95,
        repairs=True,
    ),
    Identity(
        "long_term_liabilities",
        "Long-term debt and the other usual liabilities make up those that are not current.",
        (
            f"total_liabilities = current_liabilities + long_term_debt? + {OTHER_NONCURRENT}",
            f"total_liabilities = current_liabilities + all_debt + {OTHER_NONCURRENT}",
        ),
        0.5,
    ),
    Identity(
        "current_liabilities",
        "Short-term debt and the other usual liabilities make up those that are current.",
        (
            "current_liabilities = bills_due + short_term_debt? + AccruedLiabilitiesCurrent* "
            "+ OtherLiabilitiesCurrent* + OtherAccruedLiabilitiesCurrent* + revenue_due* + taxes_due* "
            "+ EmployeeRelatedLiabilitiesCurrent* + OperatingLeaseLiabilityCurrent* "
            "+ DividendsPayableCurrent* + current_leases*",
        ),
        0.3,
    ),
    Identity(
        "cash_flow",
        "The three sections of the cash flow make the change in cash.",
        (
            "cash_change = operating_cash_flow + investing_cash_flow? + financing_cash_flow? "
            "+ exchange_effect* + discontinued_cash*",
        ),
        0.95,
        repairs=True,
    ),
)


PARTS, QUARTERS = "parts_within_totals", "quarters_within_year"
# Identities that are no equations among one period's lines
BOUNDS = (
    Identity(PARTS, "No line is larger than the total of which it is a part.", (), 0.98),
    Identity(
        QUARTERS,
        "A quarter's net income is the year to date less the previous report's, within 1%.",
        (),
        0.95,
    ),
)


def _every_term() -> dict[str, Line]:
    equations = [equation for identity in IDENTITIES for equation in identity.equations]
    named = {term.name for equation in equations for term in equation_terms(equation)}
    concepts = sorted(name for name in named | {f"us-gaap:{tag}" for tag in IMPLYING} if ":" in name)
    return LINES | WITNESSES | {name: line("", name.partition(":")[2]) for name in concepts}


TERMS = _every_term()  # the lines first
