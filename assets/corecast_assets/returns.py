"""Stock characteristics, the return forecasts made from them, and their scores."""

import logging
from collections.abc import Callable, Iterator
from functools import partial
from operator import call

import dagster as dg
import polars as pl

from corecast import tables
from corecast.fingerprints import fingerprint
from corecast.market.prices import in_panel, of_panel
from corecast.returns import characteristics, scores, simulation, yearly
from corecast.returns.outcomes import outcomes, with_macro
from corecast.returns.task import GRIDS
from corecast.schema import Table
from corecast.settings import Settings
from corecast.slices import Slice
from corecast.warehouse import Update, Warehouse
from corecast.workers import Workers
from corecast_assets.declare import table_asset
from corecast_assets.forecasts import years_asked
from corecast_assets.incremental import whole, years_of
from corecast_assets.market import NO_PRICES, empty, read_market_series
from corecast_resources.io_manager import Batches

GROUP, SIMULATIONS = "returns", "simulations"
log = logging.getLogger("corecast")


def _stale(warehouse: Warehouse, table: Table, year: int, *inputs: object) -> pl.DataFrame:
    """The year's unit, unless the ledger has it with these inputs."""
    unit = pl.select(fiscal_year=pl.lit(year, pl.Int32), fingerprint=pl.lit(fingerprint(*inputs)))
    return warehouse.pending(table, unit)


def _without_prices(context: dg.AssetExecutionContext, *outputs: Table) -> Batches:
    """Empty these years, and forget them in the ledger."""
    years = pl.DataFrame({"fiscal_year": years_of(context), "fingerprint": NO_PRICES})
    return empty(NO_PRICES, *outputs[1:], units=years.cast({"fiscal_year": pl.Int32}))


@table_asset(
    tables.STOCK_CHARACTERISTICS, GROUP, history=["fundamentals", "core_earnings", "earnings_forecasts"]
)
def stock_characteristics(
    context: dg.AssetExecutionContext,
    companies: pl.DataFrame,
    prices: pl.DataFrame,
    fundamentals: Slice,
    core_earnings: Slice,
    earnings_forecasts: Slice,
) -> Batches:
    if prices.is_empty():
        return _without_prices(context)
    rows = characteristics.characteristics(
        prices,
        companies,
        fundamentals.select(characteristics.NEEDS).read(),
        core_earnings.read(),
        earnings_forecasts.where("model", ["corecast"]).read(),
    )
    units = pl.concat(
        _stale(fundamentals.warehouse, tables.STOCK_CHARACTERISTICS, year, rows.filter(fiscal_year=year))
        for year in years_of(context)
    )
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
        return _without_prices(context, *yearly.OUTPUTS)
    rows, series = stock_characteristics, read_market_series(prices)
    if settings.characteristics:
        rows = characteristics.with_own(rows, settings.characteristics, companies, settings.links)
    rows, known = with_macro(rows, series), outcomes(of_panel(quotes, companies), series)
    chosen = settings.return_models, GRIDS[settings.return_grid]

    def jobs() -> Iterator[Callable[[], Update]]:
        for year in years_asked(context, settings):
            part = yearly.split(rows, known, year)
            if (unit := _stale(prices.warehouse, tables.RETURN_PREDICTIONS, year, *chosen, *part)).height:
                yield partial(yearly.update, unit, *chosen, part)

    return Batches(workers.map(call, jobs()))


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
