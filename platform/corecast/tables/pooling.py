"""Pooled forecasts and their scores."""

from corecast.schema import Table
from corecast.tables.columns import (
    ERRORS,
    FORECAST,
    METHOD,
    SCORED,
    TARGET,
    number,
    text,
)

POOLED_FORECASTS = Table(
    "pooled_forecasts",
    "One row a company, year, target and method: the models pooled, with intervals for the outcome.",
    FORECAST
    | {
        "target": text("`net_income` or `eps`"),
        "method": text("`corecast` is recommended; `mean` is the baseline"),
    }
    | {"estimate": number("The pooled forecast")}
    | {
        f"{end}{level}": number(f"The {side} end of the {level}% interval")
        for level in (80, 95)
        for end, side in (("lo", "lower"), ("hi", "upper"))
    },
    key=("cik", "fiscal_year", "target", "method"),
    unit=("fiscal_year", "method"),
)
EVAL_POOLING = Table(
    "eval_pooling",
    "How far the pooled forecasts missed, and how often their intervals held the outcome.",
    SCORED
    | TARGET
    | METHOD
    | ERRORS
    | {
        f"coverage{level}": number(f"The share of outcomes inside the {level}% interval")
        for level in (80, 95)
    }
    | {
        f"width{level}": number(f"The median width of the {level}% interval, over assets")
        for level in (80, 95)
    },
    key=("fiscal_year", "target", "method"),
    unit=(),
)
