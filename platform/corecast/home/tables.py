"""Every subject's tables and checks, gathered."""

from corecast.core_earnings import checks as core_earnings_checks
from corecast.core_earnings import tables as core_earnings
from corecast.evaluation import tables as evaluation
from corecast.filings import tables as filings
from corecast.forecasting import tables as forecasting
from corecast.learning.checks import no_look_ahead, trained_before_filing
from corecast.market import tables as market
from corecast.pooling import tables as pooling
from corecast.returns import tables as returns
from corecast.screen import tables as screen
from corecast.sources import tables as sources
from corecast.store import tables as store
from corecast.store.schema import Table
from corecast.xbrl import checks as xbrl_checks
from corecast.xbrl import tables as xbrl

SUBJECTS = (
    sources,
    filings,
    xbrl,
    core_earnings,
    forecasting,
    market,
    returns,
    pooling,
    screen,
    evaluation,
    store,
)
TABLES = {
    each.name: each for subject in SUBJECTS for each in vars(subject).values() if isinstance(each, Table)
}
FORECASTS = (
    forecasting.DIRECTION_PREDICTIONS,
    forecasting.EARNINGS_FORECASTS,
    returns.RETURN_PREDICTIONS,
    pooling.POOLED_FORECASTS,
)
CHECKS = [
    *xbrl_checks.CHECKS,
    *core_earnings_checks.CHECKS,
    *map(no_look_ahead, FORECASTS),
    trained_before_filing(forecasting.FORECASTS),
]
