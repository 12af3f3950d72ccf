"""Pooled forecasts, their scores, and analysts against models."""

from corecast.schema import Table
from corecast.tables.columns import CIK, ERRORS, FORECAST, METHOD, SCORED, TARGET, day, integer, number, text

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
    },
    key=("cik", "fiscal_year", "target", "method"),
    unit=("fiscal_year", "method"),
)
_POOL_SCORES = (
    ERRORS
    | {"crps": number("The mean continuous ranked probability score, scaled and capped like `mae`")}
    | {
        f"coverage{level}": number(f"The share of outcomes inside the {level}% interval")
        for level in (80, 95)
    }
    | {f"width{level}": number(f"The median width of the {level}% interval, so scaled") for level in (80, 95)}
)
EVAL_POOLING = Table(
    "eval_pooling",
    "How far the pooled forecasts missed, and how often their intervals held the outcome.",
    SCORED | TARGET | METHOD | _POOL_SCORES,
    key=("fiscal_year", "target", "method"),
    unit=(),
)
EVAL_POOLING_OVERALL = Table(
    "eval_pooling_overall",
    "The same over all the test years. Written with `eval_pooling`.",
    TARGET
    | METHOD
    | {"first_year": integer("The first year scored"), "last_year": integer("The last"), "n": SCORED["n"]}
    | _POOL_SCORES
    | {"gain": number("The share by which `crps` is below that of `mean` on the same rows")},
    key=("target", "method"),
    unit=(),
)
TARGET_FORECASTS = Table(
    "target_forecasts",
    "One row a price target on a panel company, with its same-day rivals. Written with `eval_pooling`.",
    CIK
    | {
        "date": day("The day of the target"),
        "name": text("The analyst; empty if the file names none"),
        "fiscal_year": integer("The rivals were fitted on 30 June of this year"),
        "analyst": number("The target over the price, less 1"),
        "model": number("The last 12-month forecast of the `corecast` return model"),
        "pool": number("Those two, pooled by their records"),
        "hybrid": number("Boosted trees on those two, the consensus, and the analyst's record"),
        "history": number("The median return after earlier targets, which takes no skill"),
        "outcome": number("The return over the next 12 months; null until it is known"),
    },
    key=("cik", "date", "name"),
    unit=(),
)
EVAL_MAN_MACHINE = Table(
    "eval_man_machine",
    "Each forecaster of `target_forecasts` against each other one. Written with `eval_pooling`.",
    {
        "segment": text("`all`, a year, or a kind of company"),
        "forecaster": text("`analyst`, `model`, `pool`, `hybrid` or `history`"),
        "rival": text("Another of those"),
        "n": integer("Targets scored"),
        "beat_ratio": number("The share in which the forecaster was closer; a tie counts half"),
        "beat_ratio_se": number("Its standard error, by company or by year, whichever is larger"),
        "mae": number("The forecaster's mean absolute error"),
        "rival_mae": number("The rival's"),
        "extremes_avoided": number(
            "Of the rival's worst tenth of errors, the share that it kept below that size"
        ),
        "extremes_made": number(
            "Of the rival's other forecasts, the share in which it erred by more than that"
        ),
    },
    key=("segment", "forecaster", "rival"),
    unit=(),
)
