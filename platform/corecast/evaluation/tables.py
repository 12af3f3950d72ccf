"""The scores of core earnings, of the earnings forecasts and of the pool, and their samples."""

from corecast.core_earnings.tables import CORE_METHOD
from corecast.forecasting.tables import HORIZON, IMPORTANCE
from corecast.returns.tables import PERFORMANCE, PORTFOLIO_MONTH, WEIGHTING
from corecast.store.columns import CIK, FISCAL_YEAR, METHOD, MODEL, TARGET, day, integer, number, text
from corecast.store.schema import Column, Table

SCORED = FISCAL_YEAR | {"n": integer("Company-years scored")}
ERRORS = {
    "mae": number("Mean absolute error over assets (for EPS, assets per share), each capped at 1"),
    "median_error": number("The median of the same errors"),
}
SPAN = {
    "segment": text("`all`, a third by total assets, or an SIC division"),
    "first_year": integer("The first fiscal year scored, from 2015 on"),
    "last_year": integer("The last"),
    "n": SCORED["n"],
}


def interval(name: str, description: str) -> dict[str, Column]:
    """The columns of a score and of its 95% interval."""
    return {
        name: number(description),
        f"{name}_lo": number("The lower end of its 95% interval, from resampling companies"),
        f"{name}_hi": number("The upper end"),
    }


ATTRITION = {
    "step": integer("The steps apply in this order; 0 is the start"),
    "reason": text("Why company-years leave at this step"),
    "dropped": integer("Company-years that leave"),
    "remaining": integer("Company-years that remain"),
    "companies": integer("Companies that remain"),
}
EVAL_CORE_EARNINGS = Table(
    "eval_core_earnings",
    "One row a test of a measure of earnings: how it persists, predicts net income and explains prices.",
    {
        "sample": text("The measures that all rows of the sample have beside net income, joined by `+`"),
        "sector": text("`all`, `industrial`, `financial` or `utility`, by today's SIC code"),
        "scale": text("`assets`, capped at 1, or `per_share`, uncapped as in the paper"),
        "fiscal_year": FISCAL_YEAR["fiscal_year"]._replace(description="Null for all years together"),
        "method": text("A core earnings method, `net_income` or `operating_income`"),
        "test": text("Such as `mae`, `persistence` or `r2_1`; see Tests of core earnings in the manual"),
        "n": integer("Company-years tested"),
        "companies": integer("Companies tested"),
        "estimate": number("The test's result"),
        "standard_error": number("Clustered by company; null where there is none"),
    },
    key=("sample", "sector", "scale", "fiscal_year", "method", "test"),
    unit=(),
    optional_key=("fiscal_year",),
    headline="fiscal_year IS NULL AND sector = 'all' AND test = 'mae'",
)
EVAL_CORE_ATTRITION = Table(
    "eval_core_attrition",
    "Company-years from 10-K to the rows of a test in `eval_core_earnings`, step by step, over all sectors.",
    {name: EVAL_CORE_EARNINGS.columns[name] for name in ("sample", "scale")}
    | {"test": text("`persistence`, `mae`, `mae_2`, or `price_r2_0` to `price_r2_2`")}
    | ATTRITION,
    key=("sample", "scale", "test", "step"),
    unit=(),
    written_with=EVAL_CORE_EARNINGS,
    headline="sample = 'xbrl' AND scale = 'assets' AND test = 'mae'",
)
EVAL_CORE_LABELS = Table(
    "eval_core_labels",
    "One row a method: its items against those of `--labels`.",
    CORE_METHOD
    | {
        "filings": integer("Labelled filings that the method has assessed"),
        "labelled": integer("Their labelled items"),
        "found": integer("The method's items in them"),
        "matched": integer("Pairs of the two with one sign, within 2% of each other"),
        "precision": number("`matched` over `found`"),
        "recall": number("`matched` over `labelled`"),
        "dollar_recall": number("The matched share of a filing's labelled dollars, averaged over filings"),
        "sum_error": number(
            "The median distance between a filing's two sums of amounts, over the size of net income"
        ),
        "median_gap": number(
            "A filing's gap is that distance over the larger of net income and the labels' absolute total"
        ),
        "max_gap": number("The largest gap"),
        "share_close": number("The share of filings with a gap under 5%"),
    },
    key=("method",),
    unit=(),
    written_with=EVAL_CORE_EARNINGS,
    headline="true",
)
EVAL_DIRECTION = Table(
    "eval_direction",
    "The AUC of each model in each year: how well it told rises in EPS from falls, out of sample.",
    SCORED
    | TARGET
    | MODEL
    | {"share_up": number("The share of outcomes that were rises")}
    | interval("auc", "The chance that a rise scores above a fall; null without both")
    | {"brier": number("Mean squared error of the probability")},
    key=("fiscal_year", "target", "model"),
    unit=(),
    headline="model = 'corecast' AND target = 'eps_up'",
)
EVAL_DIRECTION_OVERALL = Table(
    "eval_direction_overall",
    "The AUC of each model over the test years, also by size and industry.",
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
    written_with=EVAL_DIRECTION,
    headline="segment = 'all'",
)
EVAL_DIRECTION_PAIRS = Table(
    "eval_direction_pairs",
    "Each model against each other one, on the test rows that both cover.",
    TARGET
    | MODEL
    | {"rival": text("The other model"), "n": SCORED["n"]}
    | interval("auc_gain", "The model's mean yearly AUC less the rival's")
    | {"p_value": number("The share of resamples in which the model is no better")},
    key=("target", "model", "rival"),
    unit=(),
    written_with=EVAL_DIRECTION,
    headline="model = 'corecast'",
)
EVAL_CALIBRATION = Table(
    "eval_calibration",
    "Probabilities against what happened, in the test years.",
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
    written_with=EVAL_DIRECTION,
    headline="model = 'corecast'",
)
EVAL_IMPORTANCE = Table(
    "eval_importance",
    "`direction_importance` over the test years. A null feature stands for its statement's total.",
    TARGET | MODEL | IMPORTANCE,
    key=("target", "model", "statement", "feature"),
    unit=(),
    optional_key=("feature",),
    written_with=EVAL_DIRECTION,
    headline="feature IS NULL",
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
    headline="model = 'corecast'",
)
EVAL_LEVELS_OVERALL = Table(
    "eval_levels_overall",
    "How far each model's earnings forecasts missed over the test years, also by size and industry.",
    TARGET | MODEL | SPAN | LEVEL_SCORES,
    key=("target", "model", "segment"),
    unit=(),
    written_with=EVAL_LEVELS,
    headline="segment = 'all'",
)
EVAL_FORECASTS = Table(
    "eval_forecasts",
    "How the `forecasts` fared on the panel's reports that were filed from July 2015 on.",
    HORIZON
    | TARGET
    | MODEL
    | {
        "segment": text("`all`, or a kind of report, a third by total assets, a sector or a fiscal year"),
        "first_filed": day("When the first of the reports was filed"),
        "last_filed": day("The last"),
        "n": integer("Forecasts scored"),
    }
    | ERRORS
    | {
        "gain": number(
            "The share by which `mae` is below that of the year-ago quarter, or the last 12 months"
        ),
        "auc": number("The chance that a rise had a higher `chance_up` than a fall"),
        "crps": number("The whole distribution's error, over assets and capped at 1"),
    }
    | {f"coverage{level}": number(f"The share of outcomes in the {level}% range") for level in (80, 95)}
    | {f"width{level}": number(f"The median width of the {level}% range, over assets") for level in (80, 95)},
    key=("horizon", "target", "model", "segment"),
    unit=(),
    headline="segment = 'all' AND target = 'net_income'",
)
HEDGE_RULE = {"rule": text("`0.5`: long above it, short the rest. `0.6/0.4`: long from 0.6, short up to 0.4")}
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
    headline="target = 'eps_up' AND rule = '0.5'",
)
HEDGE_RETURNS = Table(
    "hedge_returns",
    "One row a hedge portfolio, side and month.",
    TARGET
    | MODEL
    | HEDGE_RULE
    | WEIGHTING
    | {"portfolio": text("`long`, `short` or `long_short`")}
    | PORTFOLIO_MONTH,
    key=(*EVAL_PORTFOLIOS.key, "portfolio", "month"),
    unit=(),
    written_with=EVAL_PORTFOLIOS,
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
    headline="method = 'corecast'",
)
EVAL_POOLING_OVERALL = Table(
    "eval_pooling_overall",
    "The pooled forecasts' errors and coverage over all the test years.",
    TARGET
    | METHOD
    | {"first_year": integer("The first year scored"), "last_year": integer("The last"), "n": SCORED["n"]}
    | _POOL_SCORES
    | {"gain": number("The share by which `crps` is below that of `mean` on the same rows")},
    key=("target", "method"),
    unit=(),
    written_with=EVAL_POOLING,
    headline="true",
)
TARGET_FORECASTS = Table(
    "target_forecasts",
    "One row a price target on a panel company, with its same-day rivals.",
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
    written_with=EVAL_POOLING,
)
EVAL_MAN_MACHINE = Table(
    "eval_man_machine",
    "Each forecaster of `target_forecasts` against each other one.",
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
    written_with=EVAL_POOLING,
    headline="segment = 'all'",
)
_SAMPLE = {"target": text("Whose sample: `eps_up`, `eps_up_vs_drift`, `net_income` or `eps`")}

EVAL_ATTRITION = Table(
    "eval_attrition",
    "Company-years from 10-K to the `corecast` model's test sample, step by step.",
    _SAMPLE | {"fiscal_year": integer("Null for all years together")} | ATTRITION,
    key=("target", "fiscal_year", "step"),
    unit=(),
    optional_key=("fiscal_year",),
    headline="fiscal_year IS NULL",
)
EVAL_SAMPLE = Table(
    "eval_sample",
    "One row a company-year and target: where it left the sample.",
    CIK
    | {"fiscal_year": FISCAL_YEAR["fiscal_year"]._replace(description="Null for a company with no 10-K read")}
    | _SAMPLE
    | {
        "step": integer("The step of `eval_attrition` at which it left; null if it is in the sample"),
        "reason": text("That step's reason"),
        "detail": text("What `problems` says about it"),
    },
    key=("cik", "fiscal_year", "target"),
    unit=(),
    optional_key=("fiscal_year",),
    written_with=EVAL_ATTRITION,
)
