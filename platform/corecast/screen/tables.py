"""The screen's table."""

from corecast.store.columns import CIK, FILING_COLUMNS, KNOWN_AT, PERIOD_END, day, flag, integer, number, text
from corecast.store.schema import Table

HORIZONS = {
    "next_quarter": "next quarter",
    "this_year": "this fiscal year",
    "next_12_months": "next 12 months",
}
TARGETS = {"revenue": "Revenue", "net_income": "Net income", "eps": "EPS"}
PARTS = {  # a column of `forecasts`: the end of its name here, and of its description
    "estimate": ("", "forecast"),
    "lo80": ("_lo80", "low end of the 80% range"),
    "hi80": ("_hi80", "high end of the 80% range"),
    "chance_up": ("_chance", "chance of a rise"),
}
LATEST = Table(
    "latest",
    "One row a company, as the screen shows it: its newest report, with the last price and the forecasts. "
    "Figures per share are in the shares of that price.",
    CIK
    | {
        "ticker": text("Its main ticker today or, failing that, the last in its prices or documents"),
        "name": text("Its name today"),
        "industry": text("From today's SIC code"),
    }
    | FILING_COLUMNS
    | {"fiscal_quarter": integer("The quarter of its fiscal year that the report ends, from 1 to 4")}
    | PERIOD_END
    | KNOWN_AT
    | {
        "next_due": day("The day by which its next report, a 10-Q or a 10-K, must come"),
        "due": day("The day by which its next 10-K must come"),
        "stale": flag("That day was before the newest filing of any company"),
        "revenue_ttm": number("Revenue of the trailing twelve months"),
        "revenue_growth": number("The last quarter's on a year before; the year's, if there is no quarter"),
        "net_income_ttm": number("Net income of the trailing twelve months"),
        "core_earnings_ttm": number("Their core earnings"),
        "core_method": text("The best method that the report has"),
        "core_gap": number("Core earnings less net income, over the size of net income"),
        "eps_ttm": number("Their diluted EPS"),
        "core_eps_ttm": number("Their core EPS"),
        "operating_margin": number("Their operating income over revenue"),
        "net_margin": number("Their net income over revenue"),
        "cash_conversion": number("Their cash from operations over net income, if that is positive"),
        "accruals": number("Their net income less cash from operations, over total assets"),
        "price": number("The last month's close, as traded"),
        "price_date": day("That month's last day"),
        "split": number("The price's shares for each share of the report: 1, unless a split lies between"),
        "shares": number("The report's average shares, diluted as in `prices`, if they fit the value there"),
        "market_value": number("`price` times `shares` or, without those, as in `prices`"),
        "pe": number("`price` over `eps_ttm`, if that comes to a cent or more"),
        "core_pe": number("`price` over `core_eps_ttm`, likewise"),
        "forward_pe": number("`price` over `eps_next_12_months`, likewise, unless they end by `price_date`"),
        "price_to_book": number("`market_value` over the parent's equity, if that is over 1% of assets"),
        "return_on_equity": number("`net_income_ttm` over that closing equity, likewise"),
        "dividend_yield": number(
            "The twelve months' dividends per share over `price` or, failing that, their dividends paid on "
            "common shares over `market_value`. Null if one is over twice the other."
        ),
        "eps_surprise": number("The last quarter's EPS less the forecast made a quarter before"),
    }
    | {
        f"{target}_{horizon}{suffix}": number(f"{name}, {span}: {part}")
        for horizon, span in HORIZONS.items()
        for target, name in TARGETS.items()
        for suffix, part in PARTS.values()
    },
    key=("cik",),
    unit=(),
)
