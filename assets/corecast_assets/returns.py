"""Stock characteristics, and the return forecasts made from them."""

import logging
from collections.abc import Iterable, Iterator
from dataclasses import replace

import polars as pl

from corecast.returns import accounts, news, simulation, yearly
from corecast.returns.characteristics import characteristics
from corecast.returns.drift import drift
from corecast.returns.outcomes import outcomes, with_macro
from corecast.returns.own import with_own
from corecast.returns.portfolios import Terms
from corecast.returns.settings import check_installed
from corecast.returns.tables import EVAL_DRIFT, RETURN_PREDICTIONS, RETURN_SIMULATIONS, STOCK_CHARACTERISTICS
from corecast.returns.task import GRIDS
from corecast.returns.universe import universe_of
from corecast.slices import Slice
from corecast.store.codes import Code
from corecast.store.update import Update
from corecast.xbrl.panel import of_panel, without_document_lines
from corecast_assets.declare import SIMULATIONS, asked_and_earlier_years, table_assets
from corecast_assets.market import NO_PRICES
from corecast_assets.step import Step

GROUP = "returns"
log = logging.getLogger("corecast")


@table_assets(
    STOCK_CHARACTERISTICS, group=GROUP, history=["fundamentals", "core_by_period", "forecasts"], is_whole=True
)
def stock_characteristics(
    step: Step,
    companies: pl.DataFrame,
    prices: pl.DataFrame,
    security_prices: pl.DataFrame,
    fundamentals: Slice,
    core_by_period: Slice,
    forecasts: Slice,
    forecast_outcomes: Slice,
) -> Iterable[Update]:
    if prices.is_empty():
        return step.empty(*NO_PRICES)
    known = accounts.accounts(
        companies,
        without_document_lines(fundamentals.select(accounts.NEEDS).read()),
        _reports(core_by_period, accounts.CORE),
        _reports(forecasts, news.FORECASTS),
        _reports(forecast_outcomes, news.OUTCOMES),
    )
    universe = universe_of(prices, security_prices, companies)
    return _stale_years(step, characteristics(universe, companies, known, step.years))


def _reports(table: Slice, condition: str) -> pl.DataFrame:
    """Of every year, as the next fiscal year's first 10-Qs are filed during this one's months."""
    return without_document_lines(replace(table, years=None).matching(condition).read())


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
    is_whole=True,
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
    check_installed(settings.return_models)
    rows = stock_characteristics.read()
    if settings.characteristics:
        rows = with_own(rows, settings.characteristics, universe, companies, settings.links)
    known, grid = outcomes(universe.scored, market_series, universe.stock), GRIDS[settings.return_grid]
    model = yearly.model(with_macro(rows, market_series), known, settings.return_models, grid, universe.stock)
    return step.walk_forward(yearly.explained).run(step.years, {"suite": model})


@table_assets(EVAL_DRIFT, group="evaluation", years=None, is_whole=True)
def eval_drift(
    step: Step,
    companies: pl.DataFrame,
    prices: pl.DataFrame,
    market_series: pl.DataFrame,
    forecasts: Slice,
    forecast_outcomes: Slice,
) -> Iterable[Update]:
    if prices.is_empty():
        return step.empty(*NO_PRICES)
    changes = news.news(
        companies, _reports(forecasts, news.FORECASTS), _reports(forecast_outcomes, news.OUTCOMES)
    )
    rows = drift(changes, of_panel(prices, companies), market_series, Terms.of(step.settings))
    if rows.is_empty():
        return step.empty(Code.NOTHING_TO_SCORE, "empty, as too few of the panel's forecasts have prices")
    return [Update.whole({EVAL_DRIFT: rows})]


@table_assets(RETURN_SIMULATIONS, group=SIMULATIONS, years=None)
def return_simulations(step: Step) -> Iterable[Update] | None:
    # A backfill counts an asset that does nothing as a failure.
    if len(step.run_assets) > 1 and not step.is_backfill:
        log.info("The simulations take minutes, so they run only by themselves: --select return_simulations")
        return None
    check_installed(simulation.MODELS)
    grid = GRIDS[step.settings.return_grid]
    rows = simulation.simulations(step.settings.simulations, grid=grid, each=step.workers.map)
    return [Update(RETURN_SIMULATIONS, rows=rows)]
