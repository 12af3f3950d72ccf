"""Small frames for the tests of the return models."""

import polars as pl

from corecast.core_earnings.tables import CORE_BY_PERIOD
from corecast.forecasting.tables import FORECAST_OUTCOMES, FORECASTS
from corecast.market.tables import PRICES, SECURITY_PRICES
from corecast.returns.accounts import accounts
from corecast.returns.characteristics import characteristics
from corecast.returns.universe import universe_of


def filled(table, rows=None):
    """The rows, with nulls for the table's other columns."""
    empty = pl.DataFrame(schema=table.schema)
    return empty if rows is None else table.conform(pl.concat([empty, rows], how="diagonal_relaxed"))


def universe(companies, prices=None, securities=None):
    return universe_of(filled(PRICES, prices), filled(SECURITY_PRICES, securities), companies)


def ranks_of(stocks, companies, reports, core=None, forecasts=None, outcomes=None):
    """The characteristics of every year."""
    tables = filled(CORE_BY_PERIOD, core), filled(FORECASTS, forecasts), filled(FORECAST_OUTCOMES, outcomes)
    years = range(stocks.prices["month"].min().year - 1, stocks.prices["month"].max().year + 1)
    return pl.concat(
        rows for _, rows in characteristics(stocks, companies, accounts(companies, reports, *tables), years)
    )
