"""Prices, factors, and the portfolios that trade on earnings forecasts."""

from corecast.schema import Table
from corecast.tables.columns import CIK, MODEL, TARGET, day, integer, number, text

MONTH = {"month": day("The month's last day")}
WEIGHTING = {"weighting": text("`equal`, or `value`: by market value as the month began")}
HEDGE_RULE = {"rule": text("`0.5`: long above it, short the rest. `0.6/0.4`: long from 0.6, short up to 0.4")}
PORTFOLIO_MONTH = MONTH | {
    "stocks": integer("Stocks held"),
    "ret": number("The month's return, before costs"),
    "turnover": number("Half of what was traded, over the value of one side: 2 replaces both sides"),
}
PERFORMANCE = {
    "months": integer("Months held"),
    "stocks": number("Stocks held in the average month"),
    "mean_return": number("A month, before costs"),
    "mean_return_t": number("Its Newey-West t; null under 12 months"),
    "sharpe": number("Annualised"),
    "drawdown": number("The largest loss from a peak, as a share of it"),
    "turnover": PORTFOLIO_MONTH["turnover"],
    "net_return": number("A month, after the `trading_cost`"),
    "net_sharpe": number("Annualised, after the `trading_cost`"),
    "capm_alpha": number("A month, against the market; null without `--factors`"),
    "capm_alpha_t": number("Its Newey-West t"),
    "alpha": number("A month, against all the `factors`"),
    "alpha_t": number("Its Newey-West t"),
    "factors": text("The factors that were supplied"),
}

PRICES = Table(
    "prices",
    "One row a company and finished month, from `--prices`.",
    CIK
    | MONTH
    | {
        "security": text("The ticker or id in the price file"),
        "ret": number("Total return, as a decimal, with any delisting return; null across a gap"),
        "delisting_return": number("Where the file gives one"),
        "close": number("The last price as traded, never adjusted; null if that cannot be recovered"),
        "market_value": number("`close` times the shares last reported, moved across splits since"),
        "dollar_volume": number("The month's total"),
        "volatility": number("The standard deviation of the month's daily returns"),
        "max_return": number("The month's largest daily return"),
    },
    key=("cik", "month"),
    unit=(),
)
MARKET_SERIES = Table(
    "market_series",
    "One row a month and series of `--factors` or `--macro`. Written with `prices`.",
    MONTH
    | {
        "series": text("Such as `mkt_rf`, `rf`, `size_1` (a decile's return), `mean_size_1` or `tbl`"),
        "value": number("Returns and rates are decimals"),
    },
    key=("month", "series"),
    unit=(),
)
EVAL_PORTFOLIOS = Table(
    "eval_portfolios",
    "What buying each model's likely rises in EPS and selling its likely falls earned.",
    TARGET
    | MODEL
    | HEDGE_RULE
    | WEIGHTING
    | {
        "unmatched": number("The share of the panel's forecasts with no price to open at"),
        "years": integer("Fiscal years with finished positions on both sides"),
        "longs": integer("Their long positions"),
        "shorts": integer("Their short positions"),
        "size_adjusted_return": number("Long less short over 12 months, each less its `benchmark`"),
        "p_value": number("The chance that random sides of the same sizes earn as much"),
        "benchmark": text("What stands for stocks of the same size"),
    }
    | PERFORMANCE,
    key=("target", "model", "rule", "weighting"),
    unit=(),
)
HEDGE_RETURNS = Table(
    "hedge_returns",
    "One row a hedge portfolio, side and month. Written with `eval_portfolios`.",
    TARGET
    | MODEL
    | HEDGE_RULE
    | WEIGHTING
    | {"portfolio": text("`long`, `short` or `long_short`")}
    | PORTFOLIO_MONTH,
    key=(*EVAL_PORTFOLIOS.key, "portfolio", "month"),
    unit=(),
)
