"""Stock characteristics, the return forecasts made from them, and their scores."""

import logging

import dagster as dg
import polars as pl

from corecast import tables
from corecast.ledger import Ledger
from corecast.market.prices import in_panel, of_panel
from corecast.returns import characteristics, scores, simulation, yearly
from corecast.returns.outcomes import outcomes, with_macro
from corecast.returns.task import GRIDS
from corecast.settings import Settings
from corecast.slices import Slice
from corecast.warehouse import Update
from corecast.workers import Workers
from corecast_assets.declare import table_asset
from corecast_assets.forecasts import of_chosen_models
from corecast_assets.incremental import empty, whole, years_asked, years_of
from corecast_assets.market import NO_PRICES, read_market_series
from corecast_resources.io_manager import Batches

GROUP, SIMULATIONS = "returns", "simulations"
log = logging.getLogger("corecast")


@table_asset(
    tables.STOCK_CHARACTERISTICS, GROUP, history=["fundamentals", "core_earnings", "earnings_forecasts"]
)
def stock_characteristics(
    context: dg.AssetExecutionContext,
    settings: dg.ResourceParam[Settings],
    companies: pl.DataFrame,
    prices: pl.DataFrame,
    fundamentals: Slice,
    core_earnings: Slice,
    earnings_forecasts: Slice,
) -> Batches:
    if prices.is_empty():
        return empty(NO_PRICES, years=years_of(context))
    rows = characteristics.characteristics(
        prices,
        companies,
        fundamentals.select(characteristics.NEEDS).read(),
        core_earnings.read(),
        of_chosen_models(earnings_forecasts, settings).where("model", ["corecast"]).read(),
    )
    ledger = Ledger(fundamentals.warehouse, tables.STOCK_CHARACTERISTICS)
    units = pl.concat(ledger.stale((year,), rows.filter(fiscal_year=year)) for year in years_of(context))
    return Batches([Update(units, rows.join(units, on="fiscal_year", how="semi"))])


@table_asset(tables.RETURN_PREDICTIONS, GROUP, history=["stock_characteristics"])
def return_predictions(
    context: dg.AssetExecutionContext,
    settings: dg.ResourceParam[Settings],
    workers: dg.ResourceParam[Workers],
    companies: pl.DataFrame,
    prices: Slice,
    stock_characteristics: pl.DataFrame,
) -> Batches:
    if (quotes := prices.read()).is_empty():
        return empty(NO_PRICES, *yearly.OUTPUTS[1:], years=years_of(context))
    rows, series = stock_characteristics, read_market_series(prices)
    if settings.characteristics:
        rows = characteristics.with_own(rows, settings.characteristics, companies, settings.links)
    years = years_asked(context, settings, with_history=True)
    parts = yearly.splits(with_macro(rows, series), outcomes(of_panel(quotes, companies), series), years)
    grid = GRIDS[settings.return_grid]
    return Batches(yearly.updates(prices.warehouse, parts, settings.return_models, grid, workers))


@table_asset(tables.EVAL_RETURNS, "evaluation", yearly=False)
def eval_returns(
    settings: dg.ResourceParam[Settings], companies: pl.DataFrame, prices: Slice, return_predictions: Slice
) -> Batches:
    predictions = return_predictions.read().filter(in_panel(companies))
    if predictions.is_empty():
        reason = "empty, as the panel has no return forecasts yet" if settings.prices else NO_PRICES
        return empty(reason, *scores.OUTPUTS[1:])
    quotes, series = of_panel(prices.read(), companies), read_market_series(prices)
    falls = prices.warehouse[tables.RETURN_IMPORTANCE.name]
    found = scores.evaluate(
        predictions, outcomes(quotes, series), quotes, series, falls, settings.trading_cost
    )
    return whole(found.pop(tables.EVAL_RETURNS), found)


@table_asset(tables.RETURN_SIMULATIONS, SIMULATIONS, yearly=False)
def return_simulations(
    context: dg.AssetExecutionContext,
    settings: dg.ResourceParam[Settings],
    workers: dg.ResourceParam[Workers],
) -> Batches:
    if set(context.job_def.asset_layer.executable_asset_keys) != {context.asset_key}:
        log.info("The simulations take minutes, so they run only by themselves: --select return_simulations")
        return Batches([])
    return whole(
        simulation.simulations(settings.simulations, grid=GRIDS[settings.return_grid], each=workers.map)
    )
