"""The formula of each characteristic. The short names are those of Green, Hand and Zhang (2017)."""

import polars as pl

c = pl.col
Formulas = dict[str, tuple[str, pl.Expr]]  # each with its description


def _prior(name: str) -> pl.Expr:
    return c(f"{name}_prior")


def _positive(amount: pl.Expr) -> pl.Expr:
    return pl.when(amount > 0).then(amount)


def _change(name: str) -> pl.Expr:
    return c(name) - _prior(name)


def _growth(name: str) -> pl.Expr:
    return c(name) / _positive(_prior(name)) - 1


def _ratio_change(top: str, bottom: str) -> pl.Expr:
    return c(top) / _positive(c(bottom)) - _prior(top) / _positive(_prior(bottom))


def _momentum(first: int, last: int) -> pl.Expr:
    """The log return from `first` to `last` months before the month predicted."""
    return c("ret").clip(-0.9999).log1p().rolling_sum(last - first + 1).shift(first - 1)


def _three_years(values: pl.Expr) -> pl.Expr:
    return (
        pl.when(c("ret", "market").is_not_null().pipe(pl.all_horizontal))
        .then(values)
        .rolling_mean(36, min_samples=12)
    )


def _covariance(one: str, other: str) -> pl.Expr:
    return _three_years(c(one) * c(other)) - _three_years(c(one)) * _three_years(c(other))


def _industry_mean(name: str) -> pl.Expr:
    mean = c(name).filter(c("in_panel"), c(name).is_finite()).mean().over("month", "industry")
    return pl.when(c("industry").is_not_null()).then(mean.round(10))


_value, _assets, _sales = c("market_value"), _positive(c("total_assets")), _positive(c("revenue"))
_income, _cash_flow = c("net_income"), c("operating_cash_flow")
_gross = c("gross_profit")
_beta = _covariance("ret", "market") / _covariance("market", "market")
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

# Over one stock's unbroken run of months
TRADING: Formulas = {
    "mom1m": ("Last month's return", c("ret")),
    "mom6m": ("Return over months 2 to 6 before", _momentum(2, 6)),
    "mom12m": ("Return over months 2 to 12 before", _momentum(2, 12)),
    "mom36m": ("Return over months 13 to 36 before", _momentum(13, 36)),
    "chmom": ("The last six months' return less that of the six before", _momentum(1, 6) - _momentum(7, 12)),
    "mvel1": ("Market value", _value),
    "dolvol": ("Dollar volume, two months before", c("dollar_volume").shift()),
    "turn": (
        "Dollar volume over market value, for three months",
        (c("dollar_volume") / _value).rolling_mean(3),
    ),
    "std_dolvol": (
        "Volatility of log monthly dollar volume",
        _positive(c("dollar_volume")).log().rolling_std(12),
    ),
    "ill": (
        "Absolute monthly return over dollar volume",
        (c("ret").abs() / _positive(c("dollar_volume"))).rolling_mean(3),
    ),
    "retvol": ("Volatility of last month's daily returns", c("volatility")),
    "maxret": ("Last month's largest daily return", c("max_return")),
    "beta": ("Beta on the panel's mean return, over 36 months", _beta),
    "betasq": ("Its square", _beta**2),
    "idiovol": (
        "The variance that it leaves",
        _covariance("ret", "ret") - _beta * _covariance("ret", "market"),
    ),
}
# Over one row: the latest 10-K and forecast, and the month's market value
ACCOUNTS: Formulas = {
    "bm": ("Equity over market value", c("equity") / _value),
    "ep": ("Net income over market value", _income / _value),
    "sp": ("Revenue over market value", c("revenue") / _value),
    "cfp": ("Operating cash flow over market value", _cash_flow / _value),
    "dy": ("Dividends over market value", c("dividends_paid") / _value),
    "lev": ("Liabilities over market value", c("total_liabilities") / _value),
    "rd_mve": ("R&D over market value", c("research") / _value),
    "cashpr": (
        "Market value and long-term debt less assets, over cash",
        (_value + c("long_term_debt") - _assets) / c("cash"),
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
        c("operating_income") / _positive(_prior("equity")),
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
    "core_gap": ("Core earnings less net income, over assets", (c("core_earnings") - _income) / _assets),
    "core_ep": ("Core earnings over market value", c("core_earnings") / _value),
    "forecast_ep": ("Forecast net income over market value", c("forecast") / _value),
    "forecast_change": ("Forecast change in net income over assets", c("forecast_gain") / _assets),
}
# Over a month's cross-section of the characteristics above
RELATIVE: Formulas = {
    "indmom": ("The industry's mean `mom12m`", _industry_mean("mom12m")),
    "bm_ia": ("`bm` less the industry's mean", c("bm") - _industry_mean("bm")),
}
CHARACTERISTICS = TRADING | ACCOUNTS | RELATIVE
