"""The features built on a company's standard lines, grouped by where their figures come from.

The expressions read the result of `chain`, with the quarters, notes and cover page beside it. Changes are
scaled twice: by assets, and by `swing`, the company's usual change in earnings, since a dollar matters more
to a steady earner's direction.
"""

from collections.abc import Callable

import polars as pl

from corecast.base.tax_rates import NEW_RATE, OLD_RATE, RATE_CUT, TAX_ACT_SIGNED
from corecast.xbrl.formulas import line
from corecast.xbrl.history import lag

Features = dict[str, pl.Expr]
Year = Callable[[str], pl.Expr]  # reads a line: `pl.col` for this year, `prior` for its comparative

QUARTERLY = ("net_income", "revenue", "operating_income", "gross_profit", "income_tax", "operating_cash_flow")
EXTRA_LINES = {
    "amortisation": line("Amortisation of intangibles", "AmortizationOfIntangibleAssets"),
    "amortisation_due": line(
        "Next year's, as scheduled",
        "FiniteLivedIntangibleAssetsAmortizationExpenseNextTwelveMonths",
        "FutureAmortizationExpenseYearOne",
    ),
    "backlog": line("Contracted future revenue", "RevenueRemainingPerformanceObligation"),
}

# The lines whose level and change are features. They are listed, so that a new line moves no forecast.
INCOME_LINES = """
    revenue cost_of_revenue gross_profit research selling_and_admin advertising operating_income
    interest_expense other_income equity_method_income pretax_income income_tax deferred_tax
    continuing_income discontinued_income minority_income parent_income net_income preferred_dividends
    common_income comprehensive_income net_interest_income noninterest_income noninterest_expense
    loan_loss_provision loans deposits premiums_earned claims_incurred investment_income
"""
BALANCE_LINES = """
    cash short_term_investments receivables inventory current_assets property goodwill intangibles
    total_assets payables deferred_revenue short_term_debt current_liabilities long_term_debt
    total_liabilities retained_earnings minority_interest equity valuation_allowance
"""
CASH_FLOW_LINES = """
    operating_cash_flow investing_cash_flow financing_cash_flow depreciation stock_compensation
    capital_expenditure acquisitions dividends_paid buybacks stock_issued taxes_paid
"""

assets = pl.when(pl.col("total_assets") > 0).then("total_assets")
income, swing = pl.col("net_income"), pl.col("swing")


def prior(name: str) -> pl.Expr:
    """A line's comparative: last year's figure, as this year's 10-K reports it."""
    return pl.col(f"{name}_prior")


def change(name: str) -> pl.Expr:
    return pl.col(name) - prior(name)


def growth(now: pl.Expr, before: pl.Expr) -> pl.Expr:
    return (now - before) / before.abs()


def positive(amount: pl.Expr) -> pl.Expr:
    """The amount where it is above zero, and otherwise null."""
    return pl.when(amount > 0).then(amount)


def interest(of: Year) -> pl.Expr:
    """Interest expense. Where none is tagged, it is zero only for a company with no debt."""
    return pl.coalesce(of("interest_expense"), pl.when(of("total_debt") == 0).then(0.0))


def median(*amounts: pl.Expr) -> pl.Expr:
    return pl.concat_list(amounts).list.median()


def past_median(amount: Callable[[Year], pl.Expr]) -> pl.Expr:
    """An amount's median over the three years before."""
    return median(*(lag(amount(prior).fill_nan(None), back) for back in range(3)))


def usual_change(name: str) -> pl.Expr:
    """The mean size of a line's yearly change over up to four years, as a share of assets."""
    return pl.mean_horizontal(lag(change(name).abs() / assets, back) for back in range(4))


SWING = (usual_change("net_income").fill_null(0.03) + 0.005) * assets + 0.1 * income.abs()


def _levels_and_changes(lines: str) -> Features:
    money = lines.split()
    levels = {f"{name}_to_assets": pl.col(name) / assets for name in money if name != "total_assets"}
    return levels | {f"{name}_change": change(name) / assets for name in money}


def _with_changes(ratios: Callable[[Year], Features]) -> Features:
    now, before = ratios(pl.col), ratios(prior)
    return now | {f"{name}_change": now[name] - before[name] for name in now}


def _margins(of: Year) -> Features:
    revenue = positive(of("revenue"))
    return {
        "gross_margin": of("gross_profit") / revenue,
        "operating_margin": of("operating_income") / revenue,
        "net_margin": of("net_income") / revenue,
        "overhead_ratio": of("selling_and_admin") / revenue,
        "tax_rate": of("income_tax") / of("pretax_income"),
    }


def _position(of: Year) -> Features:
    revenue = positive(of("revenue"))
    return {
        "receivables_ratio": of("receivables") / revenue,
        "inventory_ratio": of("inventory") / revenue,
        "asset_turnover": revenue / of("total_assets"),
        "current_ratio": of("current_assets") / of("current_liabilities"),
        "return_on_equity": of("net_income") / positive(of("equity")),
    }


def _income_statement() -> Features:
    pretax, tax = pl.col("pretax_income"), pl.col("income_tax")
    operating, eps = pl.col("operating_income"), pl.col("eps_diluted")
    eps_size = (eps.abs() + prior("eps_diluted").abs()) / 2

    def non_operating(of: Year) -> pl.Expr:
        return of("pretax_income") - of("operating_income")

    def other_costs(of: Year) -> pl.Expr:
        """The costs below gross profit that are not tagged as overhead or research."""
        named = pl.coalesce(of("selling_and_admin") + of("research"), of("selling_and_admin"))
        return of("gross_profit") - named - of("operating_income")

    # What the company usually pays, moved to next year's law as it stood on the day of the 10-K.
    rate = pl.when(pl.col("known_at") >= TAX_ACT_SIGNED).then(NEW_RATE).otherwise(OLD_RATE)
    cut_since = (pl.col("known_at") >= TAX_ACT_SIGNED) & (
        pl.col("period_end").dt.offset_by("-30mo") < RATE_CUT
    )
    # A factor, as polars divides by a column that happens to be constant through its reciprocal.
    law_change = pl.when(cut_since).then(NEW_RATE / OLD_RATE).otherwise(1.0)
    usual_rate = past_median(lambda of: (of("income_tax") / of("pretax_income")).clip(0, 0.45)) * law_change
    amounts = {
        "net_income_change": change("net_income"),
        "operating_income_change": change("operating_income"),
        "net_income": income,
        "unusual_tax": tax - usual_rate * pretax,
        "tax_above_statutory": tax - rate * pretax.clip(0),
        "unusual_non_operating": non_operating(pl.col) - past_median(non_operating),
        "non_operating_beyond_interest": non_operating(pl.col) + interest(pl.col),
        "unusual_other_costs": other_costs(pl.col) - past_median(other_costs),
        "income_above_usual_margin": income
        - pl.col("revenue") * past_median(lambda of: of("net_income") / of("revenue")),
        "income_above_usual": income - past_median(lambda of: of("net_income")),
        "income_above_operations": income - (operating - interest(pl.col)) * (1 - usual_rate),
        "growth_carried_over": pl.col("operating_income")
        * growth(pl.col("revenue_q4"), prior("revenue_q4")).clip(-0.5, 0.5),
        "fewer_shares_ahead": income
        * (1 - pl.col("cover_shares") / pl.col("diluted_shares")).clip(-0.3, 0.3),
        "interest_ahead": 0.05 * change("total_debt"),
        "deferred_revenue_change": change("deferred_revenue"),
        "gross_profit_change": change("gross_profit"),
        "discontinued_income": pl.col("discontinued_income"),
    }
    grown = ("revenue", "net_income", "operating_income", "diluted_shares", "dividends_per_share")
    return (
        _levels_and_changes(INCOME_LINES)
        | _with_changes(_margins)
        | {f"{name}_growth": growth(pl.col(name), prior(name)) for name in grown}
        | {f"{name}_in_swings": amount / swing for name, amount in amounts.items()}
        | {
            "eps_change": pl.col("eps_change") / eps_size,
            "eps_drift": pl.col("eps_drift") / eps_size,
            "eps_drift_in_swings": pl.col("eps_drift") * pl.col("diluted_shares") / swing,
            "share_of_rises": pl.mean_horizontal(lag(pl.col("eps_change") > 0, back) for back in range(5)),
            "net_income_change_lag": lag(change("net_income"), 1) / swing,
            "revenue_growth_lag": lag(growth(pl.col("revenue"), prior("revenue")), 1),
            "swing_to_assets": swing / assets,
            "earnings_volatility": usual_change("net_income"),
            "operating_volatility": usual_change("operating_income"),
        }
    )


def _balance_sheet() -> Features:
    grown = ("total_assets", "equity", "receivables", "inventory", "deferred_revenue", "property", "payables")
    return (
        _levels_and_changes(BALANCE_LINES)
        | _with_changes(_position)
        | {f"{name}_growth": growth(pl.col(name), prior(name)) for name in grown}
        | {
            "log_assets": assets.log(),
            "valuation_allowance_change_in_swings": change("valuation_allowance") / swing,
        }
    )


def _cash_flow() -> Features:
    def accruals(of: Year) -> pl.Expr:
        return of("net_income") - of("operating_cash_flow")

    return _levels_and_changes(CASH_FLOW_LINES) | {
        "accruals": accruals(pl.col) / assets,
        "accruals_change": (accruals(pl.col) - accruals(prior)) / assets,
        "unusual_accruals_in_swings": (accruals(pl.col) - past_median(accruals)) / swing,
        "cash_earnings_gap_in_swings": (
            accruals(pl.col) + pl.col("depreciation") + pl.col("stock_compensation")
        )
        / swing,
        "deferred_tax_in_swings": pl.col("deferred_tax") / swing,
        "capex_to_depreciation": pl.col("capital_expenditure") / pl.col("depreciation"),
    }


def _by_quarter(name: str, part: str = "") -> list[pl.Expr]:
    """A line's four quarters."""
    return [_flow(name, f"_q{number}{part}") for number in (1, 2, 3, 4)]


def _flow(name: str, suffix: str = "") -> pl.Expr:
    """A line's column. Nearly every 10-Q gives `income_before_tax`, which is free of one-off tax."""
    if name == "income_before_tax":
        return pl.col(f"net_income{suffix}") + pl.col(f"income_tax{suffix}")
    return pl.col(name + suffix)


def _quarterly_revenue() -> Features:
    now, year = _by_quarter("revenue"), pl.col("revenue")
    rates = [growth(*pair) for pair in zip(now, _by_quarter("revenue", "_prior"), strict=True)]
    return {
        "revenue_q4_growth": rates[3],
        "revenue_q3_growth": rates[2],
        "revenue_q4_acceleration": rates[3] - rates[2],
        "revenue_q4_growth_above_year": rates[3] - growth(year, prior("revenue")),
        "revenue_q4_run_rate": 4 * now[3] / year - 1,
        "revenue_h2_run_rate": 2 * (now[2] + now[3]) / year - 1,
    }


def _quarterly_profit(name: str) -> Features:
    """A profit line's features, over `swing`: how the year ended, and how much of it one odd quarter made."""
    now, year = _by_quarter(name), _flow(name)
    changes = [a - b for a, b in zip(now, _by_quarter(name, "_prior"), strict=True)]
    typical = median(*now)
    margins = [
        [
            profit / sales
            for profit, sales in zip(_by_quarter(name, part), _by_quarter("revenue", part), strict=True)
        ]
        for part in ("", "_prior")
    ]
    widening = [(a - b) * pl.col("revenue") for a, b in zip(*margins, strict=True)]
    amounts = {
        "q4_run_rate": 4 * now[3] - year,
        "h2_run_rate": 2 * (now[2] + now[3]) - year,
        "median_run_rate": 4 * typical - year,
        "q4_change": changes[3],
        "q3_change": changes[2],
        "h1_change": changes[0] + changes[1],
        "median_change": median(*changes),
        "change_outliers": year - _flow(name, "_prior") - 4 * median(*changes),
        "q4_margin_change": widening[3],
        "h2_margin_acceleration": widening[3] + widening[2] - widening[1] - widening[0],
        "best_quarter": pl.max_horizontal(now) - typical,
        "worst_quarter": pl.min_horizontal(now) - typical,
    }
    return {f"{name}_{label}": amount / swing for label, amount in amounts.items()}


def _quarters() -> Features:
    profits = (_quarterly_profit(name) for name in (*QUARTERLY, "income_before_tax") if name != "revenue")
    return _quarterly_revenue() | {name: ratio for ratios in profits for name, ratio in ratios.items()}


def _cover_and_notes() -> Features:
    value = positive(pl.col("public_float"))
    return {
        "earnings_to_float": income / value,
        "operating_income_to_float": pl.col("operating_income") / value,
        "equity_to_float": pl.col("equity") / value,
        "float_to_assets": value / assets,
        "float_growth": (value / lag(value, 1)).log(),
        "earnings_to_float_change": income / value
        - median(*(lag(income / value, back) for back in range(1, 5))),
        "share_count_ahead": pl.col("cover_shares") / pl.col("diluted_shares") - 1,
        "share_count_ahead_change": pl.col("cover_shares") / pl.col("diluted_shares")
        - lag(pl.col("cover_shares") / pl.col("diluted_shares"), 1),
        "amortisation_ahead_in_swings": (pl.col("amortisation_due") - pl.col("amortisation")) / swing,
        "backlog_growth": growth(pl.col("backlog"), prior("backlog")),
        "filing_delay": (pl.col("known_at") - pl.col("period_end")).dt.total_days().cast(pl.Float64),
    }


BY_STATEMENT = {
    "income statement": _income_statement(),
    "balance sheet": _balance_sheet(),
    "cash flow": _cash_flow(),
    "quarters": _quarters(),
    "cover and notes": _cover_and_notes(),
}
RATIOS = {name: ratio for ratios in BY_STATEMENT.values() for name, ratio in ratios.items()}
