"""The models' and analysts' forecasts, pooled."""

from collections.abc import Iterable
from functools import partial

import polars as pl

from corecast.base.keys import COMPANY_YEAR
from corecast.forecasting import filled
from corecast.forecasting.quarterly.annual import read_forecasts
from corecast.forecasting.reading import LONG
from corecast.forecasting.sample import read_company_years
from corecast.market.analysts import read_estimates
from corecast.pooling.panel import leader, members, methods, returns
from corecast.pooling.tables import POOLED_FORECASTS
from corecast.slices import Slice
from corecast.store.codes import Code
from corecast.store.problems import gather, problem
from corecast.store.update import Update
from corecast.xbrl.panel import of_panel, without_document_lines
from corecast_assets.declare import asked_years, table_assets
from corecast_assets.forecasts import AT_YEAR_END, GROUP
from corecast_assets.step import Step

HISTORY = [
    "fundamentals",
    "xbrl_features",
    "core_earnings",
    "forecasts",
    "earnings_forecasts",
    "return_predictions",
]


@table_assets(
    POOLED_FORECASTS, group=GROUP, years=asked_years, history=HISTORY, rows=AT_YEAR_END, is_whole=True
)
def pooled_forecasts(
    step: Step,
    companies: pl.DataFrame,
    fundamentals: Slice,
    xbrl_features: Slice,
    core_earnings: pl.DataFrame,
    forecasts: Slice,
    earnings_forecasts: pl.DataFrame,
    prices: pl.DataFrame,
    market_series: pl.DataFrame,
    return_predictions: Slice,
) -> Iterable[Update]:
    if step.only_answers(companies):
        why = problem(Code.NO_PANEL, "a pool learns from a panel's track record: give --panel or --facts")
        return step.walk_forward(None, why).run(step.years, {})
    with_members = partial(
        members.with_members,
        features=xbrl_features.select(LONG).where("feature", members.FEATURES).read(),
        analysts=read_estimates(step.settings.analysts, companies)[0],
        prices=prices,
        expected=returns.expected(return_predictions.matching(returns.WANTED).read(), market_series),
        returns=returns.realised(of_panel(prices, companies)),
        today=step.settings.today,
    )
    own = read_forecasts(forecasts)
    rows, problems = with_members(
        leader.with_leader(read_company_years(fundamentals, companies), without_document_lines(own)),
        without_document_lines(earnings_forecasts),
        without_document_lines(core_earnings),
    )
    again, theirs = with_members(
        leader.with_leader(filled.read_years(fundamentals, companies), own), earnings_forecasts, core_earnings
    )
    problems = gather(
        problems.join(again, on=COMPANY_YEAR, how="anti"), theirs.join(again, on=COMPANY_YEAR, how="semi")
    )
    models = filled.each_on(POOLED_FORECASTS, rows, again, methods.methods(step.settings))
    return step.walk_forward(None, problems).run(step.years, models)
