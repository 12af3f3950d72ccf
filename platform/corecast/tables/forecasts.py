"""Earnings forecasts and their scores."""

from corecast.schema import Table
from corecast.tables.columns import ERRORS, FORECAST, METHOD, MODEL, SCORED, TARGET, number, text

DIRECTION_PREDICTIONS = Table(
    "direction_predictions",
    "One row a company, year, target and model: the chance that next year's EPS rises.",
    FORECAST
    | {"target": text("`eps_up`, or `eps_up_vs_drift`: by more than its mean change of the last four years")}
    | MODEL
    | {"probability": number("From 0 to 1")},
    key=("cik", "fiscal_year", "target", "model"),
    unit=("fiscal_year", "model"),
)
EARNINGS_FORECASTS = Table(
    "earnings_forecasts",
    "One row a company, year and model: next year's earnings.",
    FORECAST
    | MODEL
    | {"net_income": number("Next year's"), "eps": number("Next year's, diluted, in this year's shares")},
    key=("cik", "fiscal_year", "model"),
    unit=("fiscal_year", "model"),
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
EVAL_DIRECTION = Table(
    "eval_direction",
    "How well each model told rises from falls, out of sample.",
    SCORED
    | TARGET
    | MODEL
    | {
        "share_up": number("The share of outcomes that were rises"),
        "auc": number("The chance that a rise scores above a fall; null without both"),
        "brier": number("Mean squared error of the probability"),
    },
    key=("fiscal_year", "target", "model"),
    unit=(),
)
EVAL_LEVELS = Table(
    "eval_levels",
    "How far each model's earnings forecasts missed, out of sample.",
    SCORED | TARGET | MODEL | ERRORS,
    key=("fiscal_year", "target", "model"),
    unit=(),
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
