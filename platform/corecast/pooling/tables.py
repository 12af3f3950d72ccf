"""Pooled forecasts."""

from corecast.store.columns import FORECAST, FROM_DOCUMENT, number, text
from corecast.store.schema import Table

POOLED_FORECASTS = Table(
    "pooled_forecasts",
    "One row a company, year, target and method: models and analysts pooled, with intervals for the outcome.",
    FORECAST
    | {
        "target": text(
            "`net_income`, `eps`, or `return_12m`: the total return of the 12 months after filing"
        ),
        "method": text(
            "`corecast` is recommended; `corecast_updated` adds later analysts; the rest are rivals"
        ),
        "estimate": number("The pooled forecast: the median of the predictive distribution"),
    }
    | {
        f"{end}{level}": number(f"The {side} end of the {level}% interval")
        for level in (80, 95, 50, 99)
        for end, side in (("lo", "lower"), ("hi", "upper"))
    }
    | FROM_DOCUMENT,
    key=("cik", "fiscal_year", "target", "method"),
    unit=("fiscal_year", "method"),
)
