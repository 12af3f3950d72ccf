"""How the forecasts of every year fared."""

import polars as pl

from corecast import tables
from corecast.evaluation import scores
from corecast.slices import Slice
from corecast_assets.declare import table_asset
from corecast_assets.forecasts import read_company_years
from corecast_assets.incremental import whole
from corecast_resources.io_manager import Batches

GROUP = "evaluation"


@table_asset(tables.EVAL_DIRECTION, GROUP, yearly=False)
def eval_direction(
    companies: pl.DataFrame, fundamentals: Slice, direction_predictions: pl.DataFrame
) -> Batches:
    return whole(scores.direction(read_company_years(fundamentals, companies), direction_predictions))


@table_asset(tables.EVAL_LEVELS, GROUP, yearly=False)
def eval_levels(companies: pl.DataFrame, fundamentals: Slice, earnings_forecasts: pl.DataFrame) -> Batches:
    return whole(scores.levels(read_company_years(fundamentals, companies), earnings_forecasts))


@table_asset(tables.EVAL_POOLING, GROUP, yearly=False)
def eval_pooling(companies: pl.DataFrame, fundamentals: Slice, pooled_forecasts: pl.DataFrame) -> Batches:
    return whole(scores.pooling(read_company_years(fundamentals, companies), pooled_forecasts))
