"""Earnings forecasts."""

from corecast.store.columns import (
    FILING_COLUMNS,
    FISCAL_YEAR,
    FORECAST,
    FROM_DOCUMENT,
    KNOWN_AT,
    MODEL,
    TARGET,
    number,
    text,
)
from corecast.store.schema import Table

DRIVERS = {"drivers": text("For `corecast`, the features that push the forecast up (+) or down (-) the most")}
IMPORTANCE = {
    "feature": text("A feature of the model"),
    "statement": text("Where the feature's figures come from"),
    "importance": number("Its share of the model's gain from splits, or of a logit's squared z-values"),
}
TEXT_FEATURES = Table(
    "text_features",
    "One row a named company, year and feature of its Items 1A and 7.",
    FILING_COLUMNS
    | KNOWN_AT
    | {"feature": text("Such as `discussion_negative_change`"), "value": number("Its value")},
    key=("cik", "fiscal_year", "feature"),
    unit=("cik", "fiscal_year"),
)
DIRECTION_PREDICTIONS = Table(
    "direction_predictions",
    "One row a company, year, target and model: the chance that next year's EPS rises.",
    FORECAST
    | {"target": text("`eps_up`, or `eps_up_vs_drift`: by more than its mean change of the last four years")}
    | MODEL
    | {"probability": number("From 0 to 1")}
    | DRIVERS
    | FROM_DOCUMENT,
    key=("cik", "fiscal_year", "target", "model"),
    unit=("fiscal_year", "model"),
)
EARNINGS_FORECASTS = Table(
    "earnings_forecasts",
    "One row a company, year and model: next year's earnings.",
    FORECAST
    | MODEL
    | {"net_income": number("Next year's"), "eps": number("Next year's, diluted, in this year's shares")}
    | {
        f"{target}_q{percent}": number(
            f"For `corecast`, the {percent}th percentile of next year's `{target}`"
        )
        for target in ("net_income", "eps")
        for percent in (10, 25, 75, 90)
    }
    | DRIVERS
    | FROM_DOCUMENT,
    key=("cik", "fiscal_year", "model"),
    unit=("fiscal_year", "model"),
)
DIRECTION_IMPORTANCE, EARNINGS_IMPORTANCE = (
    Table(
        f"{kind}_importance",
        f"What each year's models of `{forecasts.name}` lean on.",
        FISCAL_YEAR | TARGET | MODEL | IMPORTANCE,
        key=("fiscal_year", "target", "model", "feature"),
        unit=forecasts.unit,
        written_with=forecasts,
    )
    for kind, forecasts in (("direction", DIRECTION_PREDICTIONS), ("earnings", EARNINGS_FORECASTS))
)
