"""The models' and analysts' forecasts, pooled."""

from collections.abc import Iterable

import polars as pl

from corecast.forecasting.model import each_on
from corecast.forecasting.reading import LONG
from corecast.forecasting.sample import read_company_years
from corecast.market.analysts import read_estimates
from corecast.pooling.panel import members, methods, returns
from corecast.pooling.tables import POOLED_FORECASTS
from corecast.slices import Slice
from corecast.store.update import Update
from corecast.xbrl.panel import ever_in_panel
from corecast_assets.declare import asked_years, table_assets
from corecast_assets.forecasts import GROUP
from corecast_assets.step import Step

HISTORY = ["fundamentals", "xbrl_features", "core_earnings", "earnings_forecasts", "return_predictions"]


@table_assets(POOLED_FORECASTS, group=GROUP, years=asked_years, history=HISTORY)
def pooled_forecasts(
    step: Step,
    companies: pl.DataFrame,
    fundamentals: Slice,
    xbrl_features: Slice,
    core_earnings: pl.DataFrame,
    earnings_forecasts: pl.DataFrame,
    prices: pl.DataFrame,
    market_series: pl.DataFrame,
    return_predictions: Slice,
) -> Iterable[Update]:
    rows, problems = members.with_members(
        read_company_years(fundamentals, companies),
        earnings_forecasts,
        core_earnings,
        xbrl_features.select(LONG).where("feature", members.FEATURES).read(),
        read_estimates(step.settings.analysts, companies)[0],
        prices,
        returns.expected(return_predictions.where("horizon", [returns.HORIZON]).read(), market_series),
        returns.realised(prices.filter(ever_in_panel(companies))),
        step.settings.today,
    )
    return step.walk_forward(None, problems).run(step.years, each_on(rows, methods.methods(step.settings)))
