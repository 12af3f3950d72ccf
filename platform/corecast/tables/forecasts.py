"""Earnings forecasts and their scores."""

from corecast.schema import Column, Table
from corecast.tables.columns import (
    ERRORS,
    FILING,
    FISCAL_YEAR,
    FORECAST,
    KNOWN_AT,
    MODEL,
    SCORED,
    TARGET,
    integer,
    number,
    text,
)

DRIVERS = {"drivers": text("For `corecast`, the features that push the forecast up (+) or down (-) the most")}
IMPORTANCE = {
    "feature": text("A feature of the model"),
    "statement": text("Where the feature's figures come from"),
    "importance": number("Its share of the model's gain from splits, or of a logit's squared z-values"),
}
SPAN = {
    "segment": text("`all`, a third by total assets, or an SIC division"),
    "first_year": integer("The first fiscal year scored, from 2015 on"),
    "last_year": integer("The last"),
    "n": SCORED["n"],
}


def interval(name: str, description: str) -> dict[str, Column]:
    return {
        name: number(description),
        f"{name}_lo": number("The lower end of its 95% interval, from resampling companies"),
        f"{name}_hi": number("The upper end"),
    }


TEXT_FEATURES = Table(
    "text_features",
    "One row a named company, year and feature of its Items 1A and 7.",
    FILING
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
    | DRIVERS,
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
    | DRIVERS,
    key=("cik", "fiscal_year", "model"),
    unit=("fiscal_year", "model"),
)
DIRECTION_IMPORTANCE, EARNINGS_IMPORTANCE = (
    Table(
        f"{kind}_importance",
        f"What each year's models lean on. Written with `{forecasts.name}`.",
        FISCAL_YEAR | TARGET | MODEL | IMPORTANCE,
        key=("fiscal_year", "target", "model", "feature"),
        unit=forecasts.unit,
    )
    for kind, forecasts in (("direction", DIRECTION_PREDICTIONS), ("earnings", EARNINGS_FORECASTS))
)
EVAL_DIRECTION = Table(
    "eval_direction",
    "How well each model told rises from falls in each year, out of sample.",
    SCORED
    | TARGET
    | MODEL
    | {"share_up": number("The share of outcomes that were rises")}
    | interval("auc", "The chance that a rise scores above a fall; null without both")
    | {"brier": number("Mean squared error of the probability")},
    key=("fiscal_year", "target", "model"),
    unit=(),
)
EVAL_DIRECTION_OVERALL = Table(
    "eval_direction_overall",
    "The same over the test years, also by size and industry. Written with `eval_direction`.",
    TARGET
    | MODEL
    | SPAN
    | interval("mean_auc", "The mean of the yearly AUCs")
    | interval("pooled_auc", "The AUC of all years' rows together")
    | {
        "brier": EVAL_DIRECTION.columns["brier"],
        "calibration_error": number("The mean gap between probability and share of rises, over ten bins"),
    },
    key=("target", "model", "segment"),
    unit=(),
)
EVAL_DIRECTION_PAIRS = Table(
    "eval_direction_pairs",
    "Each model against each other one, on the test rows that both cover. Written with `eval_direction`.",
    TARGET
    | MODEL
    | {"rival": text("The other model"), "n": SCORED["n"]}
    | interval("auc_gain", "The model's mean yearly AUC less the rival's")
    | {"p_value": number("The share of resamples in which the model is no better")},
    key=("target", "model", "rival"),
    unit=(),
)
EVAL_CALIBRATION = Table(
    "eval_calibration",
    "Probabilities against what happened, in the test years. Written with `eval_direction`.",
    TARGET
    | MODEL
    | {
        "bin": integer("0 for probabilities under 0.1, up to 9"),
        "n": SCORED["n"],
        "probability": number("The bin's mean"),
        "share_up": EVAL_DIRECTION.columns["share_up"],
    },
    key=("target", "model", "bin"),
    unit=(),
)
EVAL_IMPORTANCE = Table(
    "eval_importance",
    "`direction_importance` over the test years. A null feature stands for its statement's total.",
    TARGET | MODEL | IMPORTANCE,
    key=("target", "model", "statement", "feature"),
    unit=(),
    optional_key=("feature",),
)
LEVEL_SCORES = ERRORS | {
    "gain": number("How far `mae` is below the random walk's on the same rows, as a share of that"),
    "coverage80": number("The share of outcomes between the 10th and 90th percentiles"),
}
EVAL_LEVELS = Table(
    "eval_levels",
    "How far each model's earnings forecasts missed in each year, out of sample.",
    SCORED | TARGET | MODEL | LEVEL_SCORES,
    key=("fiscal_year", "target", "model"),
    unit=(),
)
EVAL_LEVELS_OVERALL = Table(
    "eval_levels_overall",
    "The same over the test years, also by size and industry. Written with `eval_levels`.",
    TARGET | MODEL | SPAN | LEVEL_SCORES,
    key=("target", "model", "segment"),
    unit=(),
)
