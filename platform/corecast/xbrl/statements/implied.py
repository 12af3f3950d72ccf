"""Fill the lines that no tag gives, from the ones that imply them."""

import numpy as np

from corecast.xbrl.formulas import add_up, spell, terms
from corecast.xbrl.lines.income import CONTRACTS
from corecast.xbrl.lines.witnesses import WITNESSES
from corecast.xbrl.statements.figures import NO_FORMULA, ROW, Figures
from corecast.xbrl.statements.identities import TERMS

OTHER_COSTS = (
    "selling_and_admin? - research? - operations_and_maintenance? - depreciation - write_downs? "
    "- RestructuringCharges? - OtherCostAndExpenseOperating?"
)


def imply(figures: Figures) -> None:
    """Fill each period's gaps in place. The `_concept` of an implied line names the lines that gave it."""
    is_only_rent = figures["revenue"] == figures["us-gaap:OperatingLeaseLeaseIncome"]
    _imply(figures, "revenue", f"OperatingLeaseLeaseIncome + {CONTRACTS}", is_only_rent, part=1)
    _imply(figures, "revenue", "gross_profit + cost_of_revenue")
    _imply(figures, "revenue", "operating_income + CostsAndExpenses")
    has_no_margin = np.isnan(np.fmax(figures["gross_profit"], figures["cost_of_revenue"]))
    _imply(figures, "revenue", "operating_income + total_costs", has_no_margin, part=0)
    _imply(figures, "cost_of_revenue", "revenue - gross_profit", part=1)
    _imply_cost_of_revenue(figures)
    _imply(figures, "gross_profit", "revenue - cost_of_revenue")
    _imply(figures, "pretax_income", "net_income + income_tax + minority_income? - all_discontinued?")
    _imply(figures, "discontinued_income", "all_discontinued")
    _imply(figures, "total_liabilities", "total_assets - equity - minority_interest? - temporary_equity?")
    _imply(figures, "equity", "total_assets - total_liabilities - minority_interest? - temporary_equity?")
    # Many filers tag the balance sheet's non-current debt as if it were all their debt.
    _imply(figures, "long_term_debt", "all_debt", figures.confirmed[ROW["all_debt"]], part=1)
    _imply(figures, "long_term_debt", "all_debt - short_term_debt?")
    _imply(
        figures,
        "long_term_debt",
        "all_debt",
        figures["all_debt"] < figures["total_liabilities"] - figures["current_liabilities"],
        part=0,
    )
    _imply(
        figures,
        "short_term_debt",
        "combined_debt - long_term_debt",
        figures["current_liabilities"] > 0,
        part=0,
    )
    _imply(figures, "total_debt", "long_term_debt + short_term_debt?")
    _imply(figures, "free_cash_flow", "operating_cash_flow - capital_expenditure")
    _imply(
        figures,
        "ffo",
        "net_income - preferred_dividends? + depreciation - property_gains? + property_impairment?",
    )


def _imply_cost_of_revenue(figures: Figures) -> None:
    """Give a cost of revenue to a company that lists its costs by their nature, as an airline does.

    It is the sum of the direct costs or, where those are under half of it, what the other costs leave.
    """
    revenue, cost, stated = (
        figures["revenue"],
        figures["cost_of_revenue"],
        figures["us-gaap:CostsAndExpenses"],
    )
    is_bank = ~np.isnan(figures["net_interest_income"] + figures["noninterest_income"])
    is_of_goods = (cost == figures["us-gaap:CostOfGoodsSold"]) & ~figures.confirmed[ROW["cost_of_revenue"]]
    is_of_goods &= figures["us-gaap:SalesRevenueGoodsNet"] < 0.9 * revenue
    is_open = np.isnan(cost) | _may_be_part(figures, "cost_of_revenue") | is_of_goods
    is_open &= (revenue > 0) & ~is_bank

    formula = "direct_costs + CostOfGoodsSold?"
    direct = _evaluate(figures, formula)[0]
    total = np.where(np.isnan(stated), revenue - figures["operating_income"], stated)
    fits = np.where(np.isnan(total), (direct > 0.1 * revenue) & (direct < revenue), direct <= total)
    _imply(figures, "cost_of_revenue", formula, is_open & fits, part=1, replaces=is_open)

    named = ("selling_and_admin", "operations_and_maintenance", "direct_costs")
    is_open &= ~np.isnan([figures[name] for name in named]).all(axis=0)
    for costs, has in (("CostsAndExpenses", True), ("revenue - operating_income", np.isnan(stated))):
        formula = f"{costs} - {OTHER_COSTS}"
        # One above revenue holds some large charge that has no standard tag.
        fits = _evaluate(figures, formula)[0] <= revenue
        _imply(figures, "cost_of_revenue", formula, is_open & has & fits, replaces=is_open)


def _evaluate(figures: Figures, formula: str) -> tuple[np.ndarray, np.ndarray]:
    return add_up(terms(formula), [figures[term.name] for term in terms(formula)])


def _may_be_part(figures: Figures, name: str) -> np.ndarray:
    """Where a line comes from a formula that may cover only a part, and no identity confirms it."""
    line, row = TERMS[name], ROW[name]
    return np.asarray((figures.formula[row] >= len(line.formulas) - line.partial) & ~figures.confirmed[row])


def _imply(
    figures: Figures,
    name: str,
    formula: str,
    where: np.ndarray | bool = True,
    part: float = 0.5,
    replaces: np.ndarray | None = None,
) -> None:
    """Fill a line where it is unknown. Replace one that may be a part, and is under this `part` of it."""
    parts, old = terms(formula), figures[name]
    value, present = _evaluate(figures, formula)
    is_part = (_may_be_part(figures, name) if replaces is None else replaces) & (np.abs(old) < part * value)
    is_possible = value >= (0 if TERMS[name].positive or name == "revenue" else -np.inf)
    is_new = (np.isnan(old) | is_part) & is_possible & where
    kinds, kind = np.unique(present, return_inverse=True)
    spelled = np.array([spell(parts, bits) for bits in kinds.tolist()], dtype=object)[kind]
    for term in parts:  # A witness has no column in which to look it up.
        if term.name in WITNESSES:
            for period in np.flatnonzero(is_new & ~np.isnan(figures[term.name])):
                concept = figures.concept[ROW[term.name], period]
                spelled[period] = spelled[period].replace(term.name, concept)
    figures.put(name, is_new, value, spelled)
    figures.formula[ROW[name], is_new], figures.also_given_by[ROW[name], is_new] = NO_FORMULA, 0
