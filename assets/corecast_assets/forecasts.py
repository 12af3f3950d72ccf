"""Each fiscal year's forecasts, from models that saw only earlier years."""

import dagster as dg
import polars as pl

from corecast import tables
from corecast.forecasting import analysts, direction, levels, outcomes, plugin, reading, text
from corecast.forecasting.sample import read_company_years
from corecast.forecasting.walk_forward import WalkForward
from corecast.settings import Settings
from corecast.slices import Slice
from corecast.workers import Workers
from corecast_assets.declare import table_asset
from corecast_assets.incremental import by_company, years_asked, years_of
from corecast_resources.io_manager import Batches

GROUP = "forecasts"
MODEL_INPUTS = ["fundamentals", "xbrl_features", "core_earnings", "core_adjustments"]


def of_chosen_models(rows: Slice, settings: Settings) -> Slice:
    """A model that the settings leave out keeps its rows. They may be stale, so nothing reads them."""
    return rows.where("model", settings.chosen_models) if settings.chosen_models else rows


@table_asset(tables.TEXT_FEATURES, GROUP, history=["filing_sections", "fundamentals"])
def text_features(context: dg.AssetExecutionContext, filing_sections: Slice, fundamentals: Slice) -> Batches:
    sections = filing_sections.where("item", text.ITEMS)
    years = fundamentals.select(outcomes.NEEDS).where(
        "cik", sections.select(["DISTINCT cik"]).read()["cik"].to_list()
    )
    return by_company(
        tables.TEXT_FEATURES, years_of(context), text.text_features, sections, years, history=True
    )


@table_asset(tables.DIRECTION_PREDICTIONS, GROUP, history=[*MODEL_INPUTS, "text_features"])
def direction_predictions(
    context: dg.AssetExecutionContext,
    settings: dg.ResourceParam[Settings],
    workers: dg.ResourceParam[Workers],
    companies: pl.DataFrame,
    fundamentals: Slice,
    xbrl_features: Slice,
    core_earnings: pl.DataFrame,
    core_adjustments: Slice,
    text_features: pl.DataFrame,
) -> Batches:
    added, rows = plugin.load(settings.plugin), read_company_years(fundamentals, companies)
    rows = reading.with_inputs(rows, added, fundamentals, xbrl_features, core_earnings, core_adjustments)
    rows, names = reading.with_tags(rows, xbrl_features)
    estimates, unmatched = analysts.read_forecasts(settings.analysts, companies)
    rows = analysts.with_consensus(
        text.with_text(rows, text_features, core_earnings), estimates, settings.today
    )
    outputs = tables.DIRECTION_PREDICTIONS, tables.DIRECTION_IMPORTANCE
    walk = WalkForward(fundamentals.warehouse, *outputs, names, unmatched, settings.chosen_models)
    years = years_asked(context, settings)
    return Batches(walk.run(years, rows, direction.models(settings, added), workers), len(years))


@table_asset(tables.EARNINGS_FORECASTS, GROUP, history=MODEL_INPUTS)
def earnings_forecasts(
    context: dg.AssetExecutionContext,
    settings: dg.ResourceParam[Settings],
    workers: dg.ResourceParam[Workers],
    companies: pl.DataFrame,
    fundamentals: Slice,
    xbrl_features: Slice,
    core_earnings: pl.DataFrame,
    core_adjustments: Slice,
) -> Batches:
    added, rows = plugin.load(settings.plugin), read_company_years(fundamentals, companies)
    rows = reading.with_inputs(rows, added, fundamentals, xbrl_features, core_earnings, core_adjustments)
    outputs = tables.EARNINGS_FORECASTS, tables.EARNINGS_IMPORTANCE
    walk = WalkForward(fundamentals.warehouse, *outputs, chosen=settings.chosen_models)
    years = years_asked(context, settings, with_history=True)
    return Batches(walk.run(years, rows, levels.models(settings, added), workers), len(years))
