"""Everything that Dagster loads."""

from collections.abc import Collection
from pathlib import Path
from typing import Any

import dagster as dg
import polars as pl

from corecast.base.errors import CorecastError
from corecast.forecasting import plugin
from corecast.home.tables import TABLES
from corecast.settings import load
from corecast.slices import Slice
from corecast.store.tables import LEDGER
from corecast_app import automation
from corecast_app.jobs import build_tables, read_filings, refresh_sources, score_auc, simulate
from corecast_assets import (
    bookkeeping,
    core_earnings,
    evaluation,
    filings,
    forecasts,
    market,
    pooling,
    returns,
    sources,
    xbrl,
)
from corecast_assets.checks import checks_of
from corecast_assets.declare import NOT_IN_A_BUILD
from corecast_assets.report import latest, report
from corecast_resources import project
from corecast_resources.build import build
from corecast_resources.io_manager import warehouse_io_manager
from corecast_resources.llm import llm
from corecast_resources.own_files import own_files

TABLE_ASSETS = [
    asset
    for module in (sources, filings, xbrl, core_earnings, forecasts, market, returns, pooling, evaluation)
    for asset in vars(module).values()
    if isinstance(asset, dg.AssetsDefinition)
] + [latest]
ASSETS = [*TABLE_ASSETS, bookkeeping.problems, report]


@dg.definitions
def defs() -> dg.Definitions:
    return with_plugin(load().plugin)


def with_plugin(path: Path | None) -> dg.Definitions:
    """corecast's graph, with the assets of a user's plugin downstream."""
    own = plugin.load(path).assets
    if any(not isinstance(asset, dg.AssetsDefinition) or asset.partitions_def for asset in own):
        raise CorecastError(
            f"ASSETS in {path} must list functions under `@dagster.asset`, with no partitions."
        )
    in_a_build = [
        spec.key for each in (*ASSETS, *own) for spec in each.specs if spec.group_name not in NOT_IN_A_BUILD
    ]
    found = dg.Definitions(
        assets=[*ASSETS, *own, bookkeeping.ledger_after(list(dict.fromkeys(in_a_build)))],
        asset_checks=[checks_of(asset) for asset in TABLE_ASSETS],
        jobs=[refresh_sources, build_tables, read_filings, score_auc, simulate],
        schedules=[automation.daily_refresh],
        sensors=[each for each in vars(automation).values() if isinstance(each, dg.SensorDefinition)],
        resources={
            "settings": project.settings,
            "sources": project.sources,
            "warehouse": project.warehouse,
            "workers": project.workers,
            "llm": llm,
            "build": build,
            "tables": warehouse_io_manager,
            "io_manager": own_files,
        },
        # The assets spread their own work over the cores. A process a step would only repeat the imports.
        executor=dg.in_process_executor,
    )
    try:
        keys = found.resolve_asset_graph().executable_asset_keys
    except dg.DagsterInvalidDefinitionError as error:
        raise CorecastError(f"The assets in {path} do not fit corecast's: {error}") from None
    for asset in own:
        _check_inputs(asset, keys)
    return found


def _check_inputs(asset: dg.AssetsDefinition, keys: Collection[dg.AssetKey]) -> None:
    """Refuse a misspelt input, which Dagster takes for an outside source, and one of a wrong type."""
    for given in asset.node_def.input_defs:
        key, kind = asset.keys_by_input_name[given.name], given.dagster_type
        takes = f"The asset {asset.node_def.name} takes {key.to_user_string()}"
        if key not in keys:
            raise CorecastError(f"{takes}, which is no asset. Check the spelling, and the list ASSETS.")
        if key.path == [LEDGER.name]:
            raise CorecastError(f"{takes}, which follows every other asset. Read it with `corecast.open`.")
        is_readable = kind.is_nothing or kind.typing_type in (Any, pl.DataFrame, Slice)
        if key.to_user_string() in TABLES and not is_readable:
            raise CorecastError(f"{takes} as another type. Annotate it as polars' DataFrame, or as Slice.")
