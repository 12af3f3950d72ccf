"""The models' forecasts pooled, and how that fared."""

import dagster as dg
import polars as pl

from corecast import tables
from corecast.evaluation import scores
from corecast.forecasting.walk_forward import WalkForward
from corecast.pooling import track_record
from corecast.settings import Settings
from corecast.slices import Slice
from corecast.workers import Workers
from corecast_assets.declare import table_asset
from corecast_assets.forecasts import GROUP, LONG, read_company_years, years_asked
from corecast_assets.incremental import whole
from corecast_resources.io_manager import Batches


@table_asset(tables.POOLED_FORECASTS, GROUP, history=["fundamentals", "xbrl_features", "earnings_forecasts"])
def pooled_forecasts(
    context: dg.AssetExecutionContext,
    settings: dg.ResourceParam[Settings],
    workers: dg.ResourceParam[Workers],
    companies: pl.DataFrame,
    fundamentals: Slice,
    xbrl_features: Slice,
    earnings_forecasts: pl.DataFrame,
) -> Batches:
    volatility = xbrl_features.select(LONG).where("feature", [track_record.VOLATILITY]).read()
    rows = track_record.candidates(
        read_company_years(fundamentals, companies), earnings_forecasts, volatility
    )
    walk = WalkForward(fundamentals.warehouse, tables.POOLED_FORECASTS)
    return Batches(walk.run(years_asked(context, settings), rows, track_record.METHODS, workers))


@table_asset(tables.EVAL_POOLING, "evaluation", yearly=False)
def eval_pooling(companies: pl.DataFrame, fundamentals: Slice, pooled_forecasts: pl.DataFrame) -> Batches:
    return whole(scores.pooling(read_company_years(fundamentals, companies), pooled_forecasts))
