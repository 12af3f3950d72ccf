"""Stock characteristics, and the return forecasts made from them."""

import logging
from collections.abc import Iterable

import polars as pl

from corecast.returns import characteristics, simulation, yearly
from corecast.returns.outcomes import outcomes, with_macro
from corecast.returns.tables import RETURN_PREDICTIONS, RETURN_SIMULATIONS, STOCK_CHARACTERISTICS
from corecast.returns.task import GRIDS
from corecast.slices import Slice
from corecast.store.update import Update
from corecast.xbrl.panel import of_panel, without_document_lines
from corecast_assets.declare import asked_and_earlier_years, table_assets
from corecast_assets.market import NO_PRICES
from corecast_assets.step import Step

GROUP, SIMULATIONS = "returns", "simulations"
log = logging.getLogger("corecast")


@table_assets(
    STOCK_CHARACTERISTICS, group=GROUP, history=["fundamentals", "core_earnings", "earnings_forecasts"]
)
def stock_characteristics(
    step: Step,
    companies: pl.DataFrame,
    prices: pl.DataFrame,
    fundamentals: Slice,
    core_earnings: Slice,
    earnings_forecasts: Slice,
) -> Iterable[Update]:
    if prices.is_empty():
        return step.empty(*NO_PRICES)
    rows = characteristics.characteristics(
        without_document_lines(prices),
        companies,
        without_document_lines(fundamentals.select(characteristics.NEEDS).read()),
        without_document_lines(core_earnings.read()),
        without_document_lines(earnings_forecasts.where("model", ["corecast"]).read()),
    )
    ledger = step.ledger()
    units = pl.concat(
        ledger.stale_unit(ledger.fingerprint(rows.filter(fiscal_year=year)), fiscal_year=year)
        for year in step.years
    )
    return [Update(STOCK_CHARACTERISTICS, units, rows.join(units, on="fiscal_year", how="semi"))]


@table_assets(
    RETURN_PREDICTIONS,
    *yearly.DETAILS,
    group=GROUP,
    years=asked_and_earlier_years,
    history=["stock_characteristics"],
)
def return_predictions(
    step: Step,
    companies: pl.DataFrame,
    prices: pl.DataFrame,
    market_series: pl.DataFrame,
    stock_characteristics: pl.DataFrame,
) -> Iterable[Update]:
    if prices.is_empty():
        return step.empty(*NO_PRICES)
    settings, rows = step.settings, stock_characteristics
    if settings.characteristics:
        rows = characteristics.with_own(rows, settings.characteristics, companies, settings.links)
    # Another company's newer prices would make the whole panel seem to have left the market.
    known = outcomes(of_panel(prices, companies), market_series)
    model = yearly.model(
        with_macro(rows, market_series), known, settings.return_models, GRIDS[settings.return_grid]
    )
    return step.walk_forward(yearly.explained).run(step.years, {"suite": model})


@table_assets(RETURN_SIMULATIONS, group=SIMULATIONS, years=None)
def return_simulations(step: Step) -> Iterable[Update] | None:
    # A backfill counts an asset that does nothing as a failure.
    if len(step.run_assets) > 1 and not step.is_backfill:
        log.info("The simulations take minutes, so they run only by themselves: --select return_simulations")
        return None
    grid = GRIDS[step.settings.return_grid]
    rows = simulation.simulations(step.settings.simulations, grid=grid, each=step.workers.map)
    return [Update(RETURN_SIMULATIONS, rows=rows)]
