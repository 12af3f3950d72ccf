"""How the forecasts of every year fared."""

import polars as pl

from corecast import tables
from corecast.evaluation import attrition, direction, scores
from corecast.slices import Slice
from corecast_assets.declare import table_asset
from corecast_assets.forecasts import read_company_years
from corecast_assets.incremental import whole
from corecast_resources.io_manager import Batches

GROUP = "evaluation"


@table_asset(tables.EVAL_DIRECTION, GROUP, yearly=False)
def eval_direction(companies: pl.DataFrame, fundamentals: Slice, direction_predictions: Slice) -> Batches:
    predictions = direction_predictions.select(
        ["cik", "fiscal_year", "target", "model", "probability"]
    ).read()
    rows = scores.with_outcomes(read_company_years(fundamentals, companies), predictions)
    return whole(
        direction.by_year(rows),
        {
            tables.EVAL_DIRECTION_OVERALL: direction.overall(rows),
            tables.EVAL_DIRECTION_PAIRS: direction.pairs(rows),
            tables.EVAL_CALIBRATION: direction.calibration(rows),
            tables.EVAL_IMPORTANCE: direction.importance(fundamentals.warehouse["direction_importance"]),
        },
    )


@table_asset(tables.EVAL_LEVELS, GROUP, yearly=False)
def eval_levels(companies: pl.DataFrame, fundamentals: Slice, earnings_forecasts: pl.DataFrame) -> Batches:
    by_year, overall = scores.levels(read_company_years(fundamentals, companies), earnings_forecasts)
    return whole(by_year, {tables.EVAL_LEVELS_OVERALL: overall})


@table_asset(tables.EVAL_ATTRITION, GROUP, yearly=False)
def eval_attrition(
    companies: pl.DataFrame,
    filings: Slice,
    fundamentals: Slice,
    direction_predictions: Slice,
    earnings_forecasts: Slice,
) -> Batches:
    rows = attrition.sample(
        companies,
        filings.select(["cik", "fiscal_year", "form"]).read(),
        read_company_years(fundamentals, companies),
        direction_predictions.where("model", [attrition.MODEL]).read(),
        earnings_forecasts.where("model", [attrition.MODEL]).read(),
        fundamentals.warehouse["problems"],
    )
    return whole(attrition.attrition(rows), {tables.EVAL_SAMPLE: rows})
