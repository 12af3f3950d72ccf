"""Everything that Dagster loads."""

from pathlib import Path

import dagster as dg

from corecast.errors import CorecastError
from corecast.forecasting import plugin
from corecast.settings import load
from corecast_app import automation
from corecast_app.jobs import build_tables, read_filings, refresh_sources, simulate
from corecast_assets import (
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
from corecast_assets.report import report
from corecast_resources import project
from corecast_resources.io_manager import warehouse_io_manager
from corecast_resources.llm import llm
from corecast_resources.own_files import own_files

TABLE_ASSETS = [
    asset
    for module in (sources, filings, xbrl, core_earnings, forecasts, market, returns, pooling, evaluation)
    for asset in vars(module).values()
    if isinstance(asset, dg.AssetsDefinition)
]
ASSETS = [*TABLE_ASSETS, report]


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
    found = dg.Definitions(
        assets=[*ASSETS, *own],
        asset_checks=[checks_of(asset) for asset in TABLE_ASSETS],
        jobs=[refresh_sources, build_tables, read_filings, simulate],
        schedules=[automation.daily_refresh],
        sensors=[each for each in vars(automation).values() if isinstance(each, dg.SensorDefinition)],
        resources={
            "settings": project.settings,
            "sources": project.sources,
            "warehouse": project.warehouse,
            "workers": project.workers,
            "llm": llm,
            "tables": warehouse_io_manager,
            "io_manager": own_files,
        },
        # The assets spread their own work over the cores. A process a step would only repeat the imports.
        executor=dg.in_process_executor,
    )
    try:
        found.resolve_asset_graph()
    except dg.DagsterInvalidDefinitionError as error:
        raise CorecastError(f"The assets in {path} do not fit corecast's: {error}") from None
    return found
