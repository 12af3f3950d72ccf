"""Fill the lines that no tag gives, and replace those that are only a part, from the ones that imply them.

The `_concept` of an implied line names the lines and concepts that gave it.
"""

import zlib

import numpy as np

from corecast.xbrl.formulas import add_up, spell, terms
from corecast.xbrl.lines.balance_sheet import EQUITY_WITH_MINORITY as WITH_MINORITY
from corecast.xbrl.lines.income import CONTRACTS
from corecast.xbrl.lines.witnesses import ACCUMULATED, WITNESSES
from corecast.xbrl.statements.figures import IS_POSITIVE, NO_FORMULA, ROW, Figures
from corecast.xbrl.statements.identities import TERMS

# Lines that are these formulas in every span, unless a tag gives them
DEFINED = {
    "cost_of_revenue": "revenue - gross_profit",
    "gross_profit": "revenue - cost_of_revenue",
    "free_cash_flow": "operating_cash_flow - capital_expenditure",
}
FFO = "net_income - preferred_dividends? + depreciation - property_gains? + property_impairment?"
OTHER_COSTS = (
    "selling_and_admin? - research? - utility_operations? - depreciation - special_charges? "
    "- OtherCostAndExpenseOperating?"
)


def imply(figures: Figures) -> None:
    """Complete each period's lines, in place."""
    _imply_revenue(figures)
    _imply_cost_of_revenue(figures)
    _imply_income(figures)
    _imply_balance(figures)
    _imply_debt(figures)
    for name, formula in (DEFINED | {"ffo": FFO}).items():
        fill(figures, name, formula)


def _imply_revenue(figures: Figures) -> None:
    is_only_rent = figures["revenue"] == amount(figures, "OperatingLeaseLeaseIncome")
    put(
        figures,
        "revenue",
        f"OperatingLeaseLeaseIncome + {CONTRACTS}",
        is_only_rent & _is_open(figures, "revenue"),
    )
    for formula in ("gross_profit + cost_of_revenue", "operating_income + CostsAndExpenses"):
        put(figures, "revenue", formula, _is_sliver(figures, "revenue", formula, 0.25))
    has_no_margin = np.isnan(np.fmax(figures["gross_profit"], figures["cost_of_revenue"]))
    fill(figures, "revenue", "operating_income + total_costs", has_no_margin)


def _imply_cost_of_revenue(figures: Figures) -> None:
    """Complete a cost of revenue that no gross profit or identity vouches for.

    A company that lists its costs by their nature, as an airline does, gets the sum of its direct costs or,
    where those are under half of it, what the other costs leave.
    """
    name = "cost_of_revenue"
    revenue, stated = figures["revenue"], amount(figures, "CostsAndExpenses")
    total = np.where(np.isnan(stated), revenue - figures["operating_income"], stated)
    is_bank = ~np.isnan(figures["net_interest_income"] + figures["noninterest_income"])
    is_open = _is_open(figures, name) & (revenue > 0) & ~is_bank
    # The cost of goods is only a part where goods are only a part of sales.
    is_of_goods = figures[name] == amount(figures, "CostOfGoodsSold")
    is_of_goods &= amount(figures, "SalesRevenueGoodsNet") < 0.9 * revenue
    is_part = is_open & (np.isnan(figures[name]) | _has_partial_formula(figures, name) | is_of_goods)
    put(figures, name, DEFINED[name], is_part)
    is_open &= np.isnan(figures["gross_profit"])

    formula = "direct_costs + CostOfGoodsSold?"
    direct = amount(figures, formula)
    fits = np.where(np.isnan(total), (direct > 0.1 * revenue) & (direct < revenue), direct <= total)
    put(figures, name, formula, is_open & is_part & fits & ~(direct <= figures[name]))
    for formula in ("cost_of_revenue + claims_incurred", "cost_of_revenue + DirectOperatingCosts"):
        put(figures, name, formula, is_open & ~is_part & (amount(figures, formula) <= total))

    named = ("selling_and_admin", "utility_operations", "direct_costs")
    is_open &= ~np.isnan([figures[each] for each in named]).all(axis=0)
    for costs, has in (("CostsAndExpenses", True), ("revenue - operating_income", np.isnan(stated))):
        formula = f"{costs} - {OTHER_COSTS}"
        # One above revenue holds some large charge that has no standard tag.
        fits = amount(figures, formula) <= revenue
        is_sliver = _is_sliver(figures, name, formula, np.where(is_part, 0.5, 0.1))
        put(figures, name, formula, is_open & has & fits & is_sliver)


def _imply_income(figures: Figures) -> None:
    formula = "ProfitLoss - NetIncomeLoss"
    is_tagged = figures.formula[ROW["minority_income"]] >= 0
    put(
        figures,
        "minority_income",
        formula,
        ~is_tagged & (figures["net_income"] == amount(figures, "NetIncomeLoss")),
    )
    fill(figures, "pretax_income", "net_income + income_tax + minority_income? - all_discontinued?")
    fill(figures, "discontinued_income", "all_discontinued")


def _imply_balance(figures: Figures) -> None:
    has_no_minority, total = np.isnan(figures["minority_interest"]), amount(figures, WITH_MINORITY)
    # Some filers give equity's concept to the roll-forward of one of its accounts.
    is_one_account = (figures["equity"] == 0) | (figures["equity"] == amount(figures, ACCUMULATED))
    put(figures, "equity", WITH_MINORITY, has_no_minority & is_one_account & _is_open(figures, "equity"))
    is_possible = total != -figures["equity"]
    fill(
        figures,
        "total_liabilities",
        f"total_assets - {WITH_MINORITY} - temporary_equity?",
        has_no_minority & is_possible,
    )
    fill(figures, "total_liabilities", "total_assets - equity - minority_interest? - temporary_equity?")
    fill(figures, "equity", "total_assets - total_liabilities - minority_interest? - temporary_equity?")


def hides_minority(figures: Figures) -> np.ndarray:
    """Where equity is tagged only with the minority's in it, and the minority's income shows it has some."""

    def names(line: str, word: str) -> np.ndarray:
        return np.array([word in (concept or "") for concept in figures.concept[ROW[line]]], dtype=bool)

    def is_tagged(line: str) -> np.ndarray:
        return np.asarray(figures.formula[ROW[line]] >= 0)

    has_income = is_tagged("minority_income") & (figures["minority_income"] != 0)
    is_redeemable = names("temporary_equity", "Noncontrolling") | names("minority_income", "ToRedeemable")
    is_whole = names("equity", "IncludingPortion") & ~is_tagged("minority_interest")
    return np.asarray(is_whole & has_income & ~is_redeemable)


def _imply_debt(figures: Figures) -> None:
    def is_shown(name: str) -> np.ndarray:
        return np.asarray(figures.confirmed[ROW[name]] & (figures[name] > 0))

    room = figures["total_liabilities"] - figures["current_liabilities"]
    # Many filers tag the balance sheet's non-current debt as if it were all their debt.
    put(figures, "long_term_debt", "all_debt", is_shown("all_debt") & _is_open(figures, "long_term_debt"))
    formula = "all_debt - short_term_debt?"
    share = np.where(_has_partial_formula(figures, "long_term_debt"), 0.5, 0.25)
    is_sliver = _is_sliver(figures, "long_term_debt", formula, share)
    put(figures, "long_term_debt", formula, is_sliver & ~(amount(figures, formula) > 1.02 * room))
    fill(figures, "long_term_debt", "all_debt", figures["all_debt"] < room)
    fill(figures, "short_term_debt", "combined_debt - long_term_debt", ~np.isnan(room))
    for name, leases in (("long_term_debt", "later_leases"), ("short_term_debt", "current_leases")):
        put(figures, name, leases, is_shown(leases) & (figures[name] == 0))
    fill(figures, "total_debt", "long_term_debt + short_term_debt?")


def _is_open(figures: Figures, name: str) -> np.ndarray:
    """Where no identity confirms a line."""
    return np.asarray(~figures.confirmed[ROW[name]])


def _has_partial_formula(figures: Figures, name: str) -> np.ndarray:
    return np.asarray(figures.formula[ROW[name]] >= len(TERMS[name].formulas) - TERMS[name].partial)


def _is_sliver(figures: Figures, name: str, formula: str, share: float | np.ndarray) -> np.ndarray:
    """Where a line is unknown, or is unconfirmed and under this share of what the formula gives."""
    return np.asarray(~(np.abs(figures[name]) >= share * amount(figures, formula)) & _is_open(figures, name))


def amount(figures: Figures, formula: str) -> np.ndarray:
    return add_up(terms(formula), [figures[term.name] for term in terms(formula)])[0]


def fill(figures: Figures, name: str, formula: str, where: np.ndarray | bool = True) -> None:
    """`put`, only where the line is unknown."""
    put(figures, name, formula, where & np.isnan(figures[name]))


def put(figures: Figures, name: str, formula: str, where: np.ndarray) -> None:
    """Set a line to what a formula gives, in those of these periods where that could be true."""
    parts, row = terms(formula), ROW[name]
    value, present = add_up(parts, [figures[term.name] for term in parts])
    periods = np.flatnonzero(where & (value >= (0 if IS_POSITIVE[row, 0] else -np.inf)))
    # A witness has no column in which to look it up, and nor has the line's own earlier figure.
    hidden = [place for place, term in enumerate(parts) if term.name in WITNESSES or term.name == name]
    concepts = (figures.concept[ROW[parts[place].name], periods] for place in hidden)
    cases = list(zip(present[periods].tolist(), *concepts, strict=True))
    spelled = {}
    for case in set(cases):
        shown = list(parts)
        for place, concept in zip(hidden, (each or "" for each in case[1:]), strict=True):
            shown[place] = parts[place]._replace(name=f"({concept})" if " " in concept and place else concept)
        spelled[case] = spell(tuple(shown), case[0])
    figures.concept[row, periods] = np.array([spelled[case] for case in cases], dtype=object)
    figures.value[row, periods], figures.also_given_by[row, periods] = value[periods], 0
    figures.formula[row, periods] = NO_FORMULA - 1 - zlib.crc32(formula.encode()) % 30_000
