"""Stock characteristics, and the return forecasts made from them."""

import logging
from collections.abc import Iterable, Iterator

import polars as pl

from corecast.returns import accounts, simulation, yearly
from corecast.returns.characteristics import characteristics
from corecast.returns.outcomes import outcomes, with_macro
from corecast.returns.own import with_own
from corecast.returns.tables import RETURN_PREDICTIONS, RETURN_SIMULATIONS, STOCK_CHARACTERISTICS
from corecast.returns.task import GRIDS
from corecast.returns.universe import universe_of
from corecast.slices import Slice
from corecast.store.update import Update
from corecast.xbrl.panel import without_document_lines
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
    security_prices: pl.DataFrame,
    fundamentals: Slice,
    core_earnings: Slice,
    earnings_forecasts: Slice,
) -> Iterable[Update]:
    if prices.is_empty():
        return step.empty(*NO_PRICES)
    known = accounts.accounts(
        companies,
        without_document_lines(fundamentals.select(accounts.NEEDS).read()),
        without_document_lines(core_earnings.read()),
        without_document_lines(earnings_forecasts.where("model", ["corecast"]).read()),
    )
    universe = universe_of(prices, security_prices, companies)
    return _stale_years(step, characteristics(universe, companies, known, step.years))


def _stale_years(step: Step, years: Iterable[tuple[int, pl.DataFrame]]) -> Iterator[Update]:
    ledger = step.ledger()
    for year, rows in years:
        if (unit := ledger.stale_unit(ledger.fingerprint(rows), fiscal_year=year)).height:
            yield Update(STOCK_CHARACTERISTICS, unit, rows)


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
    security_prices: pl.DataFrame,
    market_series: pl.DataFrame,
    stock_characteristics: Slice,
) -> Iterable[Update]:
    if prices.is_empty():
        return step.empty(*NO_PRICES)
    settings, universe = step.settings, universe_of(prices, security_prices, companies)
    rows = stock_characteristics.read()
    if settings.characteristics:
        rows = with_own(rows, settings.characteristics, universe, companies, settings.links)
    known, grid = outcomes(universe.scored, market_series, universe.stock), GRIDS[settings.return_grid]
    model = yearly.model(with_macro(rows, market_series), known, settings.return_models, grid, universe.stock)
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
