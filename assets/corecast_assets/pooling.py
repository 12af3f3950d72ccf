"""The models' and analysts' forecasts pooled, and how that fared."""

import dagster as dg
import polars as pl

from corecast import tables
from corecast.evaluation import man_machine, pooling
from corecast.forecasting import analysts
from corecast.forecasting.reading import LONG
from corecast.forecasting.sample import read_company_years
from corecast.forecasting.walk_forward import WalkForward
from corecast.market.prices import of_panel
from corecast.pooling import candidates, estimates, panel, returns
from corecast.settings import Settings
from corecast.slices import Slice
from corecast.workers import Workers
from corecast.xbrl.fundamentals import YEAR
from corecast_assets.declare import table_asset
from corecast_assets.forecasts import GROUP, of_chosen_models
from corecast_assets.incremental import whole, years_asked
from corecast_assets.market import read_market_series
from corecast_resources.io_manager import Batches

HISTORY = ["fundamentals", "xbrl_features", "core_earnings", "earnings_forecasts", "return_predictions"]


def _read_market(
    prices: Slice, predictions: Slice, companies: pl.DataFrame
) -> tuple[pl.DataFrame, pl.DataFrame, pl.DataFrame]:
    """The prices, the expected returns, and the panel's realised ones."""
    quotes, series = prices.read(), read_market_series(prices)
    yearly = predictions.where("horizon", [returns.HORIZON]).read()
    return quotes, returns.expected(yearly, series), returns.realised(of_panel(quotes, companies), series)


@table_asset(tables.POOLED_FORECASTS, GROUP, history=HISTORY)
def pooled_forecasts(
    context: dg.AssetExecutionContext,
    settings: dg.ResourceParam[Settings],
    workers: dg.ResourceParam[Workers],
    companies: pl.DataFrame,
    fundamentals: Slice,
    xbrl_features: Slice,
    core_earnings: pl.DataFrame,
    earnings_forecasts: Slice,
    prices: Slice,
    return_predictions: Slice,
) -> Batches:
    rows, problems = candidates.candidates(
        read_company_years(fundamentals, companies),
        of_chosen_models(earnings_forecasts, settings).read(),
        core_earnings,
        xbrl_features.select(LONG).where("feature", candidates.FEATURES).read(),
        analysts.read_forecasts(settings.analysts, companies)[0],
        *_read_market(prices, return_predictions, companies),
        settings.today,
    )
    walk = WalkForward(fundamentals.warehouse, tables.POOLED_FORECASTS, problems=problems)
    return Batches(walk.run(years_asked(context, settings), rows, panel.methods(settings), workers))


@table_asset(tables.EVAL_POOLING, "evaluation", yearly=False)
def eval_pooling(
    settings: dg.ResourceParam[Settings],
    companies: pl.DataFrame,
    fundamentals: Slice,
    pooled_forecasts: pl.DataFrame,
    prices: Slice,
    return_predictions: Slice,
) -> Batches:
    years = read_company_years(fundamentals, companies)
    quotes, expected, realised = _read_market(prices, return_predictions, companies)
    by_year, overall = pooling.scores(pooling.scored(years, pooled_forecasts, realised))
    said, _ = analysts.read_forecasts(settings.analysts, companies)
    targets, unpriced = estimates.targets(said.filter(pl.col("date") <= settings.today), quotes)
    reports = years.filter("in_panel").join(fundamentals.select([*YEAR, "goodwill"]).read(), on=YEAR)
    played, left_out = man_machine.contest(targets, expected, realised, reports, settings.today)
    companions = {
        tables.EVAL_POOLING_OVERALL: overall,
        tables.TARGET_FORECASTS: played,
        tables.EVAL_MAN_MACHINE: man_machine.scores(played),
    }
    return whole(by_year, companions, unpriced, left_out)
