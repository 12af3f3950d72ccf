"""The formula of each characteristic. The short names are those of Green, Hand and Zhang (2017)."""

import polars as pl

from corecast.returns.trading import TRADING, Formulas, c, positive


def _prior(name: str) -> pl.Expr:
    return c(f"{name}_prior")


def _change(name: str) -> pl.Expr:
    return c(name) - _prior(name)


def _growth(name: str) -> pl.Expr:
    return c(name) / positive(_prior(name)) - 1


def _ratio_change(top: str, bottom: str) -> pl.Expr:
    return c(top) / positive(c(bottom)) - _prior(top) / positive(_prior(bottom))


def _industry_mean(name: str) -> pl.Expr:
    mean = c(name).filter(c("in_panel"), c(name).is_finite()).mean().over("month", "industry")
    return pl.when(c("industry").is_not_null()).then(mean.round(10))


_value, _assets, _sales = c("market_value"), positive(c("total_assets")), positive(c("revenue"))
_income, _cash_flow = c("net_income"), c("operating_cash_flow")
# Sales, assets and cash flows are the whole group's, and a market value is only the parent's. Its share is
# judged by income and by equity. Either is too low when the parent's own figure happens to be near zero.
_parents_share = pl.max_horizontal(
    positive(c(own)) / (c(own) + positive(c(others)))
    for own, others in (("net_income", "minority_income"), ("equity", "minority_interest"))
)
_group_value = _value / _parents_share.fill_null(1)
_gross = c("gross_profit")
_strengths = [
    _income > 0,
    _cash_flow > 0,
    _cash_flow > _income,
    _ratio_change("net_income", "total_assets") > 0,
    _ratio_change("current_assets", "current_liabilities") > 0,
    _ratio_change("cost_of_revenue", "revenue") < 0,
    _ratio_change("revenue", "total_assets") > 0,
    _ratio_change("long_term_debt", "total_assets") < 0,
    _change("diluted_shares") <= 0,
]

# What the latest 10-Q or 10-K changed, as `news` works it out
NEWS = {
    "surprise": "Where the latest quarter's net income lay in our forecast's distribution",
    "revenue_surprise": "Where its revenue lay",
    "revision": "The last report's change in the next 12 months' forecast net income, over its old 80% range",
}
# Over one row: the latest 10-K, the latest report's core earnings and forecast, and the month's market value
ACCOUNTS: Formulas = {
    "bm": ("Equity over market value", c("equity") / _value),
    "ep": ("Net income over market value", _income / _value),
    "sp": ("Revenue over the group's market value", c("revenue") / _group_value),
    "cfp": ("Operating cash flow over the group's market value", _cash_flow / _group_value),
    "dy": ("Dividends over market value", c("dividends_paid") / _value),
    "lev": ("Liabilities over the group's market value", c("total_liabilities") / _group_value),
    "rd_mve": ("R&D over the group's market value", c("research") / _group_value),
    "cashpr": (
        "The group's value and long-term debt less assets, over cash",
        (_group_value + c("long_term_debt") - _assets) / c("cash"),
    ),
    "agr": ("Growth in assets", _growth("total_assets")),
    "chcsho": ("Growth in shares", _growth("diluted_shares")),
    "lgr": ("Growth in liabilities", _growth("total_liabilities")),
    "egr": ("Growth in equity", _growth("equity")),
    "sgr": ("Growth in revenue", _growth("revenue")),
    "grcapx": ("Growth in capital expenditure", _growth("capital_expenditure")),
    "gma": ("Gross profit over last year's assets", _gross / _prior("total_assets")),
    "operprof": (
        "Operating income over last year's equity",
        c("operating_income") / positive(_prior("equity")),
    ),
    "roa": ("Net income over assets", _income / _assets),
    "acc": ("Accruals over assets", (_income - _cash_flow) / _assets),
    "absacc": ("Their absolute value", (_income - _cash_flow).abs() / _assets),
    "cash": ("Cash over assets", c("cash") / _assets),
    "cashdebt": (
        "Net income and depreciation over liabilities",
        (_income + c("depreciation")) / c("total_liabilities"),
    ),
    "chinv": ("Change in inventory over assets", _change("inventory") / _assets),
    "invest": (
        "Change in net property over last year's assets",
        _change("property") / _prior("total_assets"),
    ),
    "depr": ("Depreciation over net property", c("depreciation") / c("property")),
    "currat": ("Current ratio", c("current_assets") / c("current_liabilities")),
    "salerec": ("Revenue over receivables", _sales / c("receivables")),
    "rd_sale": ("R&D over revenue", c("research") / _sales),
    "pchsale_pchinvt": (
        "Growth in revenue less that in inventory",
        _growth("revenue") - _growth("inventory"),
    ),
    "pchsale_pchxsga": (
        "Growth in revenue less that in overhead",
        _growth("revenue") - _growth("selling_and_admin"),
    ),
    "chpm": ("Change in net margin", _ratio_change("net_income", "revenue")),
    "chato": ("Change in asset turnover", _ratio_change("revenue", "total_assets")),
    "chtx": ("Change in tax over assets", _change("income_tax") / _assets),
    "ps": (
        "The share of Piotroski's nine signs that are good, of those known",
        pl.mean_horizontal(_strengths),
    ),
    "core_gap": (
        "The last 12 months' core earnings less net income, over assets",
        (c("core_earnings") - c("trailing_income")) / _assets,
    ),
    "core_ep": ("The last 12 months' core earnings over market value", c("core_earnings") / _value),
    "forecast_ep": ("The next 12 months' forecast net income over market value", c("forecast") / _value),
    "forecast_change": ("That forecast less the last 12 months', over assets", c("forecast_gain") / _assets),
} | {name: (description, c(name)) for name, description in NEWS.items()}
# Over a month's cross-section of the characteristics above
RELATIVE: Formulas = {
    "indmom": ("The industry's mean `mom12m`", _industry_mean("mom12m")),
    "bm_ia": ("`bm` less the industry's mean", c("bm") - _industry_mean("bm")),
}
CHARACTERISTICS = TRADING | ACCOUNTS | RELATIVE
