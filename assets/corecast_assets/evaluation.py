"""How the forecasts of every year fared."""

import dagster as dg
import polars as pl

from corecast import tables
from corecast.evaluation import attrition, direction, scores
from corecast.forecasting.sample import read_company_years
from corecast.settings import Settings
from corecast.slices import Slice
from corecast_assets.declare import table_asset
from corecast_assets.forecasts import of_chosen_models
from corecast_assets.incremental import whole
from corecast_resources.io_manager import Batches

GROUP = "evaluation"


@table_asset(tables.EVAL_DIRECTION, GROUP, yearly=False)
def eval_direction(
    settings: dg.ResourceParam[Settings],
    companies: pl.DataFrame,
    fundamentals: Slice,
    direction_predictions: Slice,
) -> Batches:
    importance = Slice(fundamentals.warehouse, tables.DIRECTION_IMPORTANCE)
    predictions = (
        of_chosen_models(direction_predictions, settings)
        .select(["cik", "fiscal_year", "target", "model", "probability"])
        .read()
    )
    rows = scores.with_outcomes(read_company_years(fundamentals, companies), predictions)
    return whole(
        direction.by_year(rows),
        {
            tables.EVAL_DIRECTION_OVERALL: direction.overall(rows),
            tables.EVAL_DIRECTION_PAIRS: direction.pairs(rows),
            tables.EVAL_CALIBRATION: direction.calibration(rows),
            tables.EVAL_IMPORTANCE: direction.importance(of_chosen_models(importance, settings).read()),
        },
    )


@table_asset(tables.EVAL_LEVELS, GROUP, yearly=False)
def eval_levels(
    settings: dg.ResourceParam[Settings],
    companies: pl.DataFrame,
    fundamentals: Slice,
    earnings_forecasts: Slice,
) -> Batches:
    forecasts = of_chosen_models(earnings_forecasts, settings).read()
    by_year, overall = scores.levels(read_company_years(fundamentals, companies), forecasts)
    return whole(by_year, {tables.EVAL_LEVELS_OVERALL: overall})


@table_asset(tables.EVAL_ATTRITION, GROUP, yearly=False)
def eval_attrition(
    settings: dg.ResourceParam[Settings],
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
        of_chosen_models(direction_predictions, settings).where("model", [attrition.MODEL]).read(),
        of_chosen_models(earnings_forecasts, settings).where("model", [attrition.MODEL]).read(),
        fundamentals.warehouse["problems"],
    )
    return whole(attrition.attrition(rows), {tables.EVAL_SAMPLE: rows})
