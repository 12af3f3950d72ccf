"""Non-recurring items, and earnings without them."""

from functools import partial

import dagster as dg
import polars as pl

from corecast import tables
from corecast.core_earnings import tagged
from corecast.core_earnings.bridge import bridge
from corecast.evaluation import scores
from corecast.slices import Slice
from corecast_assets.declare import table_asset
from corecast_assets.forecasts import read_company_years
from corecast_assets.incremental import by_company, whole, years_of
from corecast_resources.io_manager import Batches

GROUP = "core_earnings"


@table_asset(tables.CORE_ADJUSTMENTS, GROUP)
def core_adjustments(context: dg.AssetExecutionContext, fundamentals: Slice, xbrl_facts: Slice) -> Batches:
    items = xbrl_facts.where("concept", tagged.CONCEPTS)
    return by_company(
        tables.CORE_ADJUSTMENTS,
        years_of(context),
        tagged.adjustments,
        fundamentals,
        items,
        batch=1000,
        method=tagged.METHOD,
    )


@table_asset(tables.CORE_EARNINGS, GROUP)
def core_earnings(context: dg.AssetExecutionContext, fundamentals: Slice, core_adjustments: Slice) -> Batches:
    method = tagged.METHOD
    items = core_adjustments.where("method", [method])
    return by_company(
        tables.CORE_EARNINGS,
        years_of(context),
        partial(bridge, method=method),
        fundamentals,
        items,
        batch=1000,
        method=method,
    )


@table_asset(tables.EVAL_CORE_EARNINGS, "evaluation", yearly=False)
def eval_core_earnings(companies: pl.DataFrame, fundamentals: Slice, core_earnings: pl.DataFrame) -> Batches:
    return whole(scores.core_earnings(read_company_years(fundamentals, companies), core_earnings))
