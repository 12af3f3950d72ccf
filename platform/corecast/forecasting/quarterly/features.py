"""What the `corecast` model reads of a report and the ones before it, by the theme that explains it.

A name that ends in a number is of so many quarters ago, or for a season, of the next so many. Amounts are at
a yearly rate and in swings, so a dollar counts for more in a steady company.
"""

from collections.abc import Callable
from datetime import timedelta
from functools import cache, partial

import polars as pl

from corecast.base.periods import days
from corecast.base.tax_rates import NEW_RATE, OLD_RATE, RATE_CUT, TAX_ACT_SIGNED
from corecast.forecasting.quarterly.anchors import assets, change, core, sales_growth
from corecast.forecasting.quarterly.history import STEPS, earlier, quarter, total, year, year_before
from corecast.xbrl.ratios import Features, Year, growth, median, positive

swing, sales, typical = pl.col("swing_net_income"), positive(pl.col("revenue_year")), pl.col("typical")
SECTORS = {  # by their first and last SIC codes
    "mining": (1000, 1499),
    "drugs": (2830, 2839),
    "utility": (4900, 4999),
    "bank_or_insurer": (6000, 6499),
    "property": (6500, 6799),
}


def _in_swings(amounts: Features) -> Features:
    return {name: amount / swing for name, amount in amounts.items()}


def _usual(amount: Callable[[Year], pl.Expr], quarters: int = 8) -> pl.Expr:
    """An amount's yearly rate in the median of the last so many quarters."""
    return 4 * median(*(amount(partial(quarter, back=back)) for back in range(quarters)))


def _since(name: str, back: int = 4) -> pl.Expr:
    return pl.col(name) - earlier(name, back)


def grown(name: str, back: int = 4) -> pl.Expr:
    """A balance's growth over so many quarters."""
    return growth(pl.col(name), positive(earlier(name, back)))


def margin(name: str, back: int = 0) -> pl.Expr:
    return quarter(name, back) / positive(quarter("revenue", back))


def usual_tax_rate() -> pl.Expr:
    """The median rate of two years' quarters, moved to the law as it stood on the day of the report."""

    def rate(back: int) -> pl.Expr:
        began = pl.col("period_end") - timedelta(days=91 * back + 180)
        is_cut_since = (pl.col("known_at") >= TAX_ACT_SIGNED) & (began < RATE_CUT)
        paid = (quarter("income_tax", back) / quarter("before_tax", back)).fill_nan(None).clip(0, 0.45)
        return paid * pl.when(is_cut_since).then(NEW_RATE / OLD_RATE).otherwise(1.0)

    return median(*map(rate, range(8)))


def _confirmed(move: Year) -> pl.Expr:
    """As much of a move in core earnings as gross profit shows too, and so is no accident further down."""
    return median(pl.lit(0.0), move("core"), 0.8 * pl.coalesce(move("gross_profit"), move("revenue"), 0.0))


def _trend() -> Features:
    profits = [(name, back) for name in ("operating_income", "gross_profit") for back in range(4)]
    past_margin = median(*(year("core", back) / positive(year("revenue", back)) for back in (4, 8)))
    return _in_swings(
        {f"core_run_rate_{back}": 4 * quarter("core", back) - core for back in range(8)}
        | {f"core_change_{back}": 4 * change("core", back) for back in range(5)}
        | {f"{name}_change_{back}": 4 * change(name, back) for name, back in profits}
        | {f"{name}_run_rate_{back}": 4 * quarter(name, back) - year(name) for name, back in profits}
        | {f"season_{n}": 4 / n * (year_before("core", n) - pl.col(f"anchor_net_income_{n}")) for n in STEPS}
        | {f"season_before_{n}": 4 / n * total("core", range(8 - n, 8)) - year("core", 4) for n in STEPS[:3]}
        | {f"season_older_{n}": 4 / n * total("core", range(12 - n, 12)) - year("core", 8) for n in STEPS[:3]}
        | {f"core_step_{n}": 4 * (quarter("core", n) - quarter("core", n + 1)) for n in (3, 7)}
        | {f"core_year_change_{back}": core - year("core", back) for back in (4, 8)}
        | {
            "core_level": core,
            "core_step_0": 4 * (quarter("core") - quarter("core", 1)),
            "confirmed_run_rate": _confirmed(lambda name: 4 * quarter(name) - year(name)),
            "confirmed_change": _confirmed(lambda name: 4 * change(name)),
            "confirmed_step": _confirmed(lambda name: 4 * (change(name) - change(name, 1))),
            "median_run_rate": 4 * typical - core,
            "two_year_run_rate": _usual(lambda of: of("core")) - core,
            "operating_median_run_rate": _usual(lambda of: of("operating_income"), 4)
            - year("operating_income"),
            "median_change": 4 * median(*(change("core", back) for back in range(4))),
            "operating_year_change": year("operating_income") - year("operating_income", 4),
            "above_usual_margin": core - sales * past_margin,
        }
    )


def _one_offs() -> Features:
    def non_operating(of: Year) -> pl.Expr:
        return of("pretax_income") - of("operating_income")

    def above_operations(of: Year) -> pl.Expr:
        return of("core") - (of("operating_income") - of("interest_expense").fill_null(0)) * (1 - rate)

    def other_costs(of: Year) -> pl.Expr:
        return (
            of("gross_profit")
            - of("selling_and_admin")
            - of("research").fill_null(0)
            - of("operating_income")
        )

    rate = pl.col("usual_rate")
    amounts: dict[str, Callable[[Year], pl.Expr]] = {
        "discontinued_income": lambda of: of("discontinued_income"),
        "other_comprehensive": lambda of: of("comprehensive_income") - of("net_income"),
        "above_operations": above_operations,
        "non_operating": non_operating,
    }
    return _in_swings(
        {f"core_gap_{back}": 4 * (quarter("core", back) - quarter("net_income", back)) for back in range(4)}
        | {name: amount(year) for name, amount in amounts.items()}
        | {f"{name}_0": 4 * amount(quarter) for name, amount in amounts.items()}
        | {
            "core_gap": core - year("net_income"),
            "core_gap_before": year("core", 4) - year("net_income", 4),
            "usual_core_gap": _usual(lambda of: of("core") - of("net_income")),
            "income_median_run_rate": _usual(lambda of: of("net_income"), 4) - core,
            "unusual_non_operating": non_operating(year) - _usual(non_operating),
            "unusual_other_costs": other_costs(year) - _usual(other_costs),
            "unusual_other_costs_0": 4 * other_costs(quarter) - _usual(other_costs),
        }
    )


def _tax() -> Features:
    rate = pl.col("usual_rate")
    law = pl.when(pl.col("known_at") >= TAX_ACT_SIGNED).then(NEW_RATE).otherwise(OLD_RATE)
    return {"usual_rate_above_statutory": rate - law} | _in_swings(
        {
            "unusual_tax": year("income_tax") - rate * year("before_tax"),
            "unusual_tax_0": 4 * (quarter("income_tax") - rate * quarter("before_tax")),
            "tax_above_statutory": year("income_tax") - law * year("before_tax").clip(0),
            "deferred_tax": year("deferred_tax"),
        }
    )


def _sales() -> Features:
    trend, own_swing, trailing = (
        sales_growth().clip(-0.5, 0.5),
        pl.col("swing_revenue"),
        pl.col("revenue_year"),
    )
    amounts = (
        {f"revenue_run_rate_{back}": 4 * quarter("revenue", back) - trailing for back in range(4)}
        | {f"revenue_change_{back}": 4 * change("revenue", back) for back in range(4)}
        | {
            f"revenue_season_{n}": 4 / n * (year_before("revenue", n) - pl.col(f"anchor_revenue_{n}"))
            for n in STEPS
        }
        | {"revenue_level": 0.1 * trailing}
    )
    return (
        {name: amount / own_swing for name, amount in amounts.items()}
        | {f"revenue_growth_{back}": sales_growth(back) for back in range(5)}
        | {
            f"revenue_step_{n}": growth(quarter("revenue", n), quarter("revenue", n + 1))
            for n in (0, 1, 3, 7)
        }
        | {f"revenue_year_growth_{n}": growth(year("revenue", n), year("revenue", n + 4)) for n in (0, 4)}
        | {
            "revenue_acceleration": sales_growth() - sales_growth(1),
            "growth_carried_over": pl.coalesce(year("operating_income"), core) * trend / swing,
            "gross_growth_carried_over": year("gross_profit") * trend / swing,
        }
    )


def _margins() -> Features:
    lines = ("gross_profit", "core", "selling_and_admin")
    return {
        f"{name}_margin": year(name) / sales for name in (*lines, "operating_income", "research")
    } | _in_swings(
        {
            f"{name}_margin_change_{n}": (margin(name, n) - margin(name, n + 4)) * sales
            for name in lines
            for n in (0, 1)
        }
    )


def _against_sales(name: str) -> Features:
    """How a balance has moved, beyond what sales explain."""
    return {
        f"{name}_over_sales": grown(name) - sales_growth(),
        f"{name}_step": grown(name, 1) - earlier(grown(name, 1), 4).fill_null(0),
        f"{name}_to_assets": pl.col(name) / assets,
        f"{name}_in_swings": (pl.col(name) - earlier(name, 4) * (1 + sales_growth())) / swing,
    }


def _cash() -> Features:
    def accruals(back: int) -> pl.Expr:
        return year("core", back) - year("operating_cash_flow", back)

    flows = ("operating_cash_flow", "depreciation", "stock_compensation", "capital_expenditure", "buybacks")
    return (
        {f"{name}_to_assets": year(name) / assets for name in (*flows, "dividends_paid", "stock_issued")}
        | {
            "dividend_growth": growth(pl.col("dividends_per_share"), pl.col("dividends_per_share_prior")),
            "capex_growth": growth(year("capital_expenditure"), year("capital_expenditure", 4)),
        }
        | _in_swings(
            {
                "accruals": accruals(0) + year("depreciation") + year("stock_compensation").fill_null(0),
                "accruals_change": accruals(0) - accruals(4),
                "cash_flow_change": 4 * change("operating_cash_flow"),
            }
        )
    )


def _expansion() -> Features:
    costs = ("depreciation", "interest_expense", "stock_compensation")
    return {
        "assets_growth": grown("total_assets"),
        "assets_step": grown("total_assets", 1),
        "property_growth": grown("property"),
        "acquisitions_to_assets": year("acquisitions") / assets,
        "goodwill_step": _since("goodwill", 1) / assets,
        "goodwill_change": _since("goodwill") / assets,
    } | _in_swings(
        {f"{name}_run_rate": 4 * quarter(name) - year(name) for name in costs}
        | {"intangibles_step": _since("intangibles", 1)}
        | {"debt_step": _since("total_debt", 1), "debt_change": _since("total_debt")}
    )


def _company() -> Features:
    """What kind of company it is, and how steady. That sets how far the rest counts, and the ranges."""

    def log_size(size: pl.Expr) -> pl.Expr:
        return (4 * size / swing + 0.01).log()

    balances = ("cash", "goodwill", "intangibles", "property", "total_debt", "equity", "retained_earnings")
    moves = [change("net_income", back).abs() for back in range(12)]
    steps = ((quarter("core", back) - quarter("core", back + 1)).abs() for back in range(8))
    turns = ((change("core", back) - change("core", back + 1)).abs() for back in range(4))
    length, delay = days("period_start", "period_end"), days("period_end", "known_at")
    may_lack = {f"quarter_{back}": quarter("core", back) for back in (1, 3, 7)}
    may_lack |= {name: change(name) for name in ("revenue", "operating_income", "gross_profit")}
    return (
        {f"{name}_to_assets": pl.col(name) / assets for name in balances}
        | {f"is_{name}": pl.col("sic").is_between(*codes).fill_null(False) for name, codes in SECTORS.items()}
        | {f"is_quarter_{number}": pl.col("fiscal_quarter") == number for number in STEPS}
        | {
            f"lacks_{name}": figure.is_null()
            for name, figure in (may_lack | {"inventory": pl.col("inventory")}).items()
        }
        | {
            "log_assets": assets.log(),
            "return_on_assets": core / assets,
            "asset_turnover": sales / assets,
            "swing_to_assets": (swing / assets).log(),
            "swing_to_revenue": (swing / sales).log(),
            "revenue_volatility": (pl.col("swing_revenue") / sales).log(),
            "current_ratio": pl.col("current_assets") / pl.col("current_liabilities"),
            "share_growth": growth(pl.col("diluted_shares"), pl.col("diluted_shares_prior")),
            "share_of_losses": pl.mean_horizontal(quarter("net_income", back) < 0 for back in range(8)),
            "share_of_rises": pl.mean_horizontal(change("core", back) > 0 for back in range(8)),
            "income_volatility": log_size(pl.mean_horizontal(moves)),
            "median_volatility": log_size(median(*moves)),
            "step_volatility": log_size(pl.mean_horizontal(steps)),
            "change_volatility": log_size(pl.mean_horizontal(turns)),
            "extra_week_0": length > 95,
            "extra_week_3": earlier(length, 3) > 95,
            "filing_delay_change": delay - earlier(delay, 4),
        }
    )


@cache
def themes() -> dict[str, Features]:
    """The features. They read `with_anchors`, with `sic` and the `usual_tax_rate` as `usual_rate`."""
    return {
        "trend": _trend(),
        "one_offs": _one_offs(),
        "tax": _tax(),
        "sales": _sales(),
        "margins": _margins(),
        **{
            name: _against_sales(name)
            for name in ("inventory", "receivables", "payables", "deferred_revenue")
        },
        "cash": _cash(),
        "expansion": _expansion(),
        "company": _company(),
    }
