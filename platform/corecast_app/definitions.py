"""Everything that Dagster loads."""

import dagster as dg

from corecast_app.automation import changed_files, daily_refresh, finished_batches, new_filings
from corecast_app.jobs import build_tables, refresh_sources, simulate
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
from corecast_resources import project
from corecast_resources.io_manager import warehouse_io_manager
from corecast_resources.llm import llm

ASSETS = [
    asset
    for module in (sources, filings, xbrl, core_earnings, forecasts, market, returns, pooling, evaluation)
    for asset in vars(module).values()
    if isinstance(asset, dg.AssetsDefinition)
]

defs = dg.Definitions(
    assets=ASSETS,
    asset_checks=[checks_of(asset) for asset in ASSETS],
    jobs=[refresh_sources, build_tables, simulate],
    schedules=[daily_refresh],
    sensors=[new_filings, changed_files, finished_batches],
    resources={
        "settings": project.settings,
        "sources": project.sources,
        "warehouse": project.warehouse,
        "workers": project.workers,
        "llm": llm,
        "io_manager": warehouse_io_manager,
    },
    # The assets spread their own work over the cores. A process a step would only repeat the imports.
    executor=dg.in_process_executor,
)
