"""Earnings forecasts."""

from corecast.store.columns import (
    FILING_COLUMNS,
    FISCAL_YEAR,
    FORECAST,
    FROM_DOCUMENT,
    KNOWN_AT,
    MODEL,
    PERIOD_END,
    TARGET,
    day,
    integer,
    number,
    text,
)
from corecast.store.schema import Column, Table

DRIVERS = {"drivers": text("For `corecast`, the features that push the forecast up (+) or down (-) the most")}
IMPORTANCE = {
    "feature": text("A feature of the model"),
    "statement": text("Where the feature's figures come from"),
    "importance": number(
        "Its share of the trees' gain, of a logit's squared z-values, or of `corecast`'s past drivers"
    ),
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
HORIZON = {
    "horizon": text(
        "`next_quarter`, `this_year` (the first fiscal year with no 10-K yet) or `next_12_months`"
    )
}
_REPORT = FILING_COLUMNS | PERIOD_END
_QUESTION = (
    _REPORT
    | {"fiscal_quarter": integer("The quarter that the report ends; 4 for a 10-K")}
    | HORIZON
    | {
        "target": text("`revenue`, `net_income` or `eps`, which is diluted and in the report's own shares"),
        "target_period_end": day("The month end of the period that is forecast"),
        "year_before": number("The figure for the same period a year before"),
        "estimate": number("The forecast: the median of its distribution"),
        "chance_up": number("The chance that the outcome exceeds `year_before`"),
    }
)


def _ranges(*levels: int) -> dict[str, Column]:
    ends = (("lo", "lower"), ("hi", "upper"))
    return {f"{end}{n}": number(f"The {side} end of the {n}% range") for n in levels for end, side in ends}


FORECASTS = Table(
    "forecasts",
    "One row a 10-Q or 10-K, horizon, target and model. Only `corecast` has ranges, and EPS.",
    _QUESTION
    | KNOWN_AT
    | MODEL
    | _ranges(80, 95, 50, 99)
    | {
        "reported": number("The part of `estimate` that is already reported"),
        "drivers": text(
            "For net income, the features that push its next 12 months up (+) or down (-) the most"
        ),
        "trained_through": day("The latest day on which anything that the model learned from became public"),
    }
    | FROM_DOCUMENT,
    key=("cik", "accession", "horizon", "target", "model"),
    unit=("cik", "fiscal_year"),
)
FORECAST_NOTES = Table(
    "forecast_notes",
    "One row a sentence that explains `corecast`'s forecasts at a report.",
    _REPORT
    | KNOWN_AT
    | {
        "kind": text(
            "`reason` for the next 12 months' net income, `change` since the last report, or `training`"
        ),
        "position": integer("Its place within its kind; the first reason is the strongest"),
        "sentence": text("In words that may change from one release to the next"),
    },
    key=("cik", "accession", "kind", "position"),
    unit=FORECASTS.unit,
    written_with=FORECASTS,
)
FORECAST_OUTCOMES = Table(
    "forecast_outcomes",
    "One row a forecast by `corecast` whose outcome is public.",
    _QUESTION
    | _ranges(80, 95)
    | {
        "forecast_known_at": day("The day of the forecast"),
        "actual": number("The outcome as first reported; EPS is in the forecast's shares"),
        "surprise": number("`actual` less `estimate`"),
        "standardised_surprise": number(
            "Where `actual` lay in the forecast's distribution, as a normal score"
        ),
        "scale": number("Total assets at the forecast, for EPS per share: what errors are divided by"),
        "outcome_accession": text("The report that gave the outcome"),
        "known_at": day("The day on which that was filed"),
    }
    | FROM_DOCUMENT,
    key=("cik", "accession", "horizon", "target"),
    unit=FORECASTS.unit,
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
