"""Prices and factors."""

import logging
from collections.abc import Iterable

import polars as pl

from corecast.market import securities
from corecast.market.factors import read_series
from corecast.market.prices import monthly_prices
from corecast.market.tables import MARKET_SERIES, PRICES, SECURITY_PRICES
from corecast.market.values import FLOATS, NEEDS
from corecast.slices import Slice
from corecast.store.codes import Code
from corecast.store.update import Update
from corecast_assets.declare import table_assets
from corecast_assets.step import Step

NO_PRICES = Code.NO_PRICES, "empty, as there are no prices: give --prices"
log = logging.getLogger("corecast")


@table_assets(
    PRICES,
    MARKET_SERIES,
    group="market",
    years=None,
    edges={MARKET_SERIES: ["prices"]},
    rows={"xbrl_facts": FLOATS},
    is_whole=True,
    is_urgent=True,
)
def prices(step: Step, companies: pl.DataFrame, fundamentals: Slice, xbrl_facts: Slice) -> Iterable[Update]:
    settings = step.settings
    if not settings.prices:
        return step.empty(*NO_PRICES)
    series = read_series(settings.factors, settings.macro, settings.today)
    reports, floats = fundamentals.select(NEEDS).read(), xbrl_facts.read()
    rows, problems = monthly_prices(
        settings.prices, companies, reports, settings.splits, settings.links, settings.today, floats
    )
    for notice in problems.filter(code=Code.PRICE_COVERAGE.value)["reason"]:
        log.info("prices: %s", notice)
    return [Update.whole({PRICES: rows, MARKET_SERIES: series}, problems)]


@table_assets(SECURITY_PRICES, group="market", years=None, is_whole=True)
def security_prices(
    step: Step, companies: pl.DataFrame, fundamentals: Slice, prices: pl.DataFrame
) -> Iterable[Update]:
    settings, reports = step.settings, fundamentals.select(NEEDS).read()
    if not settings.prices or settings.universe != "all":
        return [Update(SECURITY_PRICES)]
    rows, problems = securities.security_prices(
        settings.prices, companies, reports, prices, settings.splits, settings.links, settings.today
    )
    return [Update.whole({SECURITY_PRICES: rows}, problems)]
