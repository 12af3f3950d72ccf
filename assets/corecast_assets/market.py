"""Prices and factors."""

import logging
from collections.abc import Iterable

import polars as pl

from corecast.market.factors import read_series
from corecast.market.prices import NEEDS, monthly_prices
from corecast.market.tables import MARKET_SERIES, PRICES
from corecast.slices import Slice
from corecast.store.codes import Code
from corecast.store.update import Update
from corecast_assets.declare import table_assets
from corecast_assets.step import Step

NO_PRICES = Code.NO_PRICES, "empty, as there are no prices: give --prices"
log = logging.getLogger("corecast")


@table_assets(PRICES, MARKET_SERIES, group="market", years=None, edges={MARKET_SERIES: ["prices"]})
def prices(step: Step, companies: pl.DataFrame, fundamentals: Slice) -> Iterable[Update]:
    settings = step.settings
    if not settings.prices:
        return step.empty(*NO_PRICES)
    series = read_series(settings.factors, settings.macro, settings.today)
    reports = fundamentals.select(NEEDS).read()
    rows, problems = monthly_prices(
        settings.prices, companies, reports, settings.splits, settings.links, settings.today
    )
    for notice in problems.filter(code=Code.PRICE_COVERAGE.value)["reason"]:
        log.info("prices: %s", notice)
    return [Update.whole({PRICES: rows, MARKET_SERIES: series}, problems)]
