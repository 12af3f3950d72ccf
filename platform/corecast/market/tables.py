"""Prices and factors."""

from corecast.store.columns import CIK, FROM_DOCUMENT, day, number, text
from corecast.store.schema import Table

MONTH = {"month": day("The month's last day")}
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
    }
    | FROM_DOCUMENT,
    key=("cik", "month"),
    unit=(),
)
SECURITY_PRICES = Table(
    "security_prices",
    "One row a security of `--prices` and finished month. It is filled only under `--universe all`.",
    {"security": PRICES.columns["security"]}
    | MONTH
    | {"cik": CIK["cik"]._replace(description="The company whose row of `prices` this is, if any")}
    | {name: PRICES.columns[name] for name in ("ret", "close", "dollar_volume", "volatility", "max_return")}
    | {"market_value": number("A panel company's, or from the file's own count of shares")},
    key=("security", "month"),
    unit=(),
)
MARKET_SERIES = Table(
    "market_series",
    "One row a month and series of `--factors` or `--macro`, in a home that has prices.",
    MONTH
    | {
        "series": text("Such as `mkt_rf`, `rf`, `size_1` (a decile's return), `mean_size_1` or `tbl`"),
        "value": number("Returns and rates are decimals"),
    },
    key=("month", "series"),
    unit=(),
    written_with=PRICES,
)
