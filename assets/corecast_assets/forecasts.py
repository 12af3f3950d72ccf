"""Each fiscal year's forecasts, from models that saw only earlier years."""

from collections.abc import Callable
from dataclasses import replace

import dagster as dg
import polars as pl

from corecast import tables
from corecast.forecasting import analysts, direction, inputs, levels, outcomes, plugin, text
from corecast.forecasting.sample import company_years
from corecast.forecasting.walk_forward import WalkForward
from corecast.settings import Settings
from corecast.slices import Slice
from corecast.workers import Workers
from corecast.xbrl.fundamentals import YEAR
from corecast_assets.declare import table_asset
from corecast_assets.incremental import by_company, chunks, years_of
from corecast_resources.io_manager import Batches

GROUP = "forecasts"
MODEL_INPUTS = ["fundamentals", "xbrl_features", "core_earnings", "core_adjustments"]
LONG = ["cik", "fiscal_year", "feature", "value"]
IS_TAG = "contains(feature, ':')"


def read_company_years(fundamentals: Slice, companies: pl.DataFrame) -> pl.DataFrame:
    return company_years(fundamentals.select(outcomes.NEEDS).read(), companies)


def _widen(
    features: Slice, condition: str, years: pl.DataFrame, widen: Callable[[pl.DataFrame], pl.DataFrame]
) -> pl.DataFrame:
    """Some companies at a time, as the long rows of a whole market would not fit in memory."""
    long = replace(features, conditions=(condition,)).select(LONG)
    batches = list(chunks(years["cik"].unique().sort().to_list(), 200)) or [[]]
    return pl.concat(widen(long.where("cik", ciks).read()) for ciks in batches)


def _sample(
    added: plugin.Plugin,
    companies: pl.DataFrame,
    fundamentals: Slice,
    features: Slice,
    core: pl.DataFrame,
    items: Slice,
) -> pl.DataFrame:
    years = read_company_years(fundamentals, companies)
    ratios = _widen(features, f"NOT {IS_TAG}", years, inputs.ratios)
    amounts = items.select([*YEAR, "method", "category", "amount", "tax_effect"]).read()
    rows = inputs.with_inputs(years, ratios, core, amounts)
    return rows.join(added.feature_values(fundamentals.read()), on=YEAR) if added.features else rows


def years_asked(
    context: dg.AssetExecutionContext, settings: Settings, with_history: bool = False
) -> list[int]:
    first, last = settings.years or (0, 9999)
    return [year for year in years_of(context) if (with_history or year >= first) and year <= last]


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
    added, warehouse = plugin.load(settings.plugin), fundamentals.warehouse
    rows = _sample(added, companies, fundamentals, xbrl_features, core_earnings, core_adjustments)
    rows = rows.join(_widen(xbrl_features, IS_TAG, rows, inputs.tags), on=YEAR, how="left")
    estimates, unmatched = analysts.read_forecasts(settings.analysts, companies)
    rows = analysts.with_consensus(
        text.with_text(rows, text_features, core_earnings), estimates, settings.today
    )
    tags = warehouse.query(f"SELECT DISTINCT feature FROM xbrl_features WHERE {IS_TAG}")["feature"]
    names = {str(inputs.tag_id(name)): name for name in tags}
    walk = WalkForward(warehouse, tables.DIRECTION_PREDICTIONS, tables.DIRECTION_IMPORTANCE, names, unmatched)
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
    added = plugin.load(settings.plugin)
    rows = _sample(added, companies, fundamentals, xbrl_features, core_earnings, core_adjustments)
    # Earlier forecasts are the record that trains the pool.
    years = years_asked(context, settings, with_history=True)
    walk = WalkForward(fundamentals.warehouse, tables.EARNINGS_FORECASTS, tables.EARNINGS_IMPORTANCE)
    return Batches(walk.run(years, rows, levels.models(settings, added), workers), len(years))
