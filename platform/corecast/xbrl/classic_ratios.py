"""The inputs of the two benchmark logits, as near as the standard lines allow."""

import polars as pl

from corecast.xbrl.ratios import Features, Year, growth, interest, positive, prior

STATUTORY_SHIELD = 0.7  # interest after a round figure for tax


def _liquid(of: Year) -> pl.Expr:
    """Cash, with the short-term investments that stand beside it."""
    return pl.coalesce(of("cash") + of("short_term_investments"), of("cash"))


def _ou_penman_ratios(of: Year) -> Features:
    sales, assets, equity = (positive(of(name)) for name in ("revenue", "total_assets", "equity"))
    debt = of("total_debt")
    working_capital = of("current_assets") - of("current_liabilities")
    return {
        "current_ratio": of("current_assets") / of("current_liabilities"),
        "quick_ratio": (_liquid(of) + of("receivables")) / of("current_liabilities"),
        "days_receivable": of("receivables") / sales,
        "inventory_turnover": of("cost_of_revenue") / of("inventory"),
        "inventory_to_assets": of("inventory") / assets,
        "depreciation_to_plant": of("depreciation") / of("property"),
        "return_on_equity": of("net_income") / equity,
        "capex_to_assets": of("capital_expenditure") / assets,
        "debt_to_equity": of("total_liabilities") / equity,
        "long_term_debt_to_equity": of("long_term_debt") / equity,
        "equity_to_plant": of("equity") / of("property"),
        "interest_cover": of("operating_income") / of("interest_expense"),
        "sales_to_assets": sales / assets,
        "return_on_assets": of("net_income") / assets,
        "gross_margin": (sales - of("cost_of_revenue")) / sales,
        "operating_margin": (of("operating_income") + of("depreciation")) / sales,
        "pretax_margin": of("pretax_income") / sales,
        "net_margin": of("net_income") / sales,
        "sales_to_cash": sales / of("cash"),
        "sales_to_inventory": sales / of("inventory"),
        "sales_to_working_capital": sales / working_capital,
        "sales_to_plant": sales / of("property"),
        "research_to_sales": of("research") / sales,
        "advertising_to_sales": of("advertising") / sales,
        "cash_flow_to_debt": of("operating_cash_flow") / debt,
        "working_capital_to_assets": working_capital / assets,
        "operating_income_to_assets": of("operating_income") / assets,
        "payout": of("dividends_paid") / of("operating_cash_flow"),
    }


def _ou_penman() -> Features:
    now, before = _ou_penman_ratios(pl.col), _ou_penman_ratios(prior)
    grown = (
        *("revenue", "inventory", "depreciation", "dividends_per_share", "research", "advertising"),
        *("total_assets", "long_term_debt", "operating_cash_flow"),
    )
    changes = {f"{name}_growth": growth(now[name], before[name]) for name in now}
    return now | changes | {f"{name}_growth": growth(pl.col(name), prior(name)) for name in grown}


def _dupont_ratios(of: Year) -> Features:
    debt = of("total_debt")
    net_debt = debt - _liquid(of)
    operating_assets = positive(of("total_assets") - of("total_liabilities") + net_debt)
    financing_cost = STATUTORY_SHIELD * interest(of)
    operating = of("net_income") + of("minority_income") + financing_cost
    items = [of(name) for name in ("equity_method_income", "discontinued_income", "other_income")]
    other = pl.when(pl.coalesce(items).is_not_null()).then(pl.sum_horizontal(items))  # those that are known
    return {
        "sales_margin": (operating - other) / of("revenue"),
        "asset_turnover": of("revenue") / operating_assets,
        "other_items": other / operating_assets,
        "financial_leverage": net_debt / positive(of("equity")),
        "borrowing_cost": financing_cost / net_debt,
        "return_on_operating_assets": operating / operating_assets,
        "operating_liability_leverage": (of("total_liabilities") - debt) / operating_assets,
        "minority_share": of("net_income") / (of("net_income") + of("minority_income")),
    }


def _dupont() -> Features:
    now, before = _dupont_ratios(pl.col), _dupont_ratios(prior)
    return now | {f"{name}_change": now[name] - before[name] for name in now}


OU_PENMAN = {f"ou_penman.{name}": ratio for name, ratio in _ou_penman().items()}
DUPONT = {f"dupont.{name}": ratio for name, ratio in _dupont().items()}
