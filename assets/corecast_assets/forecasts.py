"""Each fiscal year's forecasts, from models that saw only earlier years."""

import dagster as dg
import polars as pl

from corecast import tables
from corecast.forecasting import direction, levels, outcomes
from corecast.forecasting.sample import company_years, sample
from corecast.pooling import track_record
from corecast.settings import Settings
from corecast.slices import Slice
from corecast.workers import Workers
from corecast.xbrl.features import RATIOS
from corecast_assets.declare import table_asset
from corecast_assets.incremental import by_year, years_of
from corecast_resources.io_manager import Batches

GROUP = "forecasts"
MODEL_INPUTS = ["fundamentals", "xbrl_features", "core_earnings"]


def read_company_years(fundamentals: Slice, companies: pl.DataFrame) -> pl.DataFrame:
    return company_years(fundamentals.select(outcomes.NEEDS).read(), companies)


def _features(xbrl_features: Slice, names: list[str]) -> pl.DataFrame:
    return xbrl_features.select(["cik", "fiscal_year", "feature", "value"]).where("feature", names).read()


def _asked(context: dg.AssetExecutionContext, settings: Settings, with_history: bool = False) -> list[int]:
    first, last = settings.years or (0, 9999)
    return [year for year in years_of(context) if (with_history or year >= first) and year <= last]


@table_asset(tables.DIRECTION_PREDICTIONS, GROUP, history=MODEL_INPUTS)
def direction_predictions(
    context: dg.AssetExecutionContext,
    settings: dg.ResourceParam[Settings],
    workers: dg.ResourceParam[Workers],
    companies: pl.DataFrame,
    fundamentals: Slice,
    xbrl_features: Slice,
    core_earnings: pl.DataFrame,
) -> Batches:
    rows = sample(
        read_company_years(fundamentals, companies), _features(xbrl_features, list(RATIOS)), core_earnings
    )
    years = _asked(context, settings)
    return by_year(
        fundamentals.warehouse, tables.DIRECTION_PREDICTIONS, years, rows, direction.MODELS, workers
    )


@table_asset(tables.EARNINGS_FORECASTS, GROUP, history=MODEL_INPUTS)
def earnings_forecasts(
    context: dg.AssetExecutionContext,
    settings: dg.ResourceParam[Settings],
    workers: dg.ResourceParam[Workers],
    companies: pl.DataFrame,
    fundamentals: Slice,
    xbrl_features: Slice,
    core_earnings: pl.DataFrame,
) -> Batches:
    rows = sample(
        read_company_years(fundamentals, companies), _features(xbrl_features, list(RATIOS)), core_earnings
    )
    years = _asked(
        context, settings, with_history=True
    )  # earlier forecasts are the record that trains the pool
    return by_year(fundamentals.warehouse, tables.EARNINGS_FORECASTS, years, rows, levels.MODELS, workers)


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
    volatility = _features(xbrl_features, [track_record.VOLATILITY])
    rows = track_record.candidates(
        read_company_years(fundamentals, companies), earnings_forecasts, volatility
    )
    years = _asked(context, settings)
    return by_year(
        fundamentals.warehouse, tables.POOLED_FORECASTS, years, rows, track_record.METHODS, workers
    )
