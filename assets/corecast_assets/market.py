"""Prices, and the portfolios that trade on the earnings forecasts."""

import logging

import dagster as dg
import polars as pl

from corecast import tables
from corecast.market.factors import read_series
from corecast.market.hedge import hedge_portfolios
from corecast.market.prices import NEEDS, in_panel, monthly_prices, of_panel
from corecast.settings import Settings
from corecast.slices import Slice
from corecast_assets.declare import table_asset
from corecast_assets.forecasts import of_chosen_models
from corecast_assets.incremental import empty, whole
from corecast_resources.io_manager import Batches

GROUP = "market"
NO_PRICES = "empty, as there are no prices: give --prices"
log = logging.getLogger("corecast")


def read_market_series(prices: Slice) -> pl.DataFrame:
    return prices.warehouse[tables.MARKET_SERIES.name]


@table_asset(tables.PRICES, GROUP, yearly=False)
def prices(settings: dg.ResourceParam[Settings], companies: pl.DataFrame, fundamentals: Slice) -> Batches:
    if not settings.prices:
        return empty(NO_PRICES, tables.MARKET_SERIES)
    series = read_series(settings.factors, settings.macro, settings.today)
    reports = fundamentals.select(NEEDS).read()
    rows, problems = monthly_prices(
        settings.prices, companies, reports, settings.splits, settings.links, settings.today
    )
    for notice in problems.filter(pl.col("cik").is_null())["reason"]:
        log.info("prices: %s", notice)
    return whole(rows, {tables.MARKET_SERIES: series}, problems)


@table_asset(tables.EVAL_PORTFOLIOS, "evaluation", yearly=False)
def eval_portfolios(
    settings: dg.ResourceParam[Settings], companies: pl.DataFrame, prices: Slice, direction_predictions: Slice
) -> Batches:
    if (quotes := prices.read()).is_empty():
        return empty(NO_PRICES, tables.HEDGE_RETURNS)
    # A year that only a named company's document reports is no part of the panel.
    from_facts = prices.warehouse.query(
        "SELECT cik, fiscal_year FROM fundamentals WHERE source = 'companyfacts'"
    )
    predictions = of_chosen_models(direction_predictions, settings).read()
    scores, monthly = hedge_portfolios(
        predictions.join(from_facts, on=from_facts.columns, how="semi").filter(in_panel(companies)),
        of_panel(quotes, companies),
        read_market_series(prices),
        settings.trading_cost,
    )
    if scores.is_empty():
        return empty("empty, as no month has forecasts with prices on both sides", tables.HEDGE_RETURNS)
    return whole(scores, {tables.HEDGE_RETURNS: monthly})
