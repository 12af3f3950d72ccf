"""Everything that Dagster loads."""

import dagster as dg

from corecast_assets import core_earnings, evaluation, filings, forecasts, market, pooling, sources, xbrl
from corecast_assets.declare import key_check
from corecast_resources import project
from corecast_resources.io_manager import warehouse_io_manager

ASSETS = [
    asset
    for module in (sources, filings, xbrl, core_earnings, forecasts, market, pooling, evaluation)
    for asset in vars(module).values()
    if isinstance(asset, dg.AssetsDefinition)
]
SOURCES = dg.AssetSelection.groups(sources.GROUP)

defs = dg.Definitions(
    assets=ASSETS,
    asset_checks=[key_check(asset) for asset in ASSETS],
    jobs=[
        dg.define_asset_job(
            "refresh_sources", SOURCES, description="Find and download what there is to read."
        ),
        dg.define_asset_job(
            "build_tables",
            dg.AssetSelection.all() - SOURCES,
            description="From the sources to scored forecasts.",
        ),
    ],
    resources={
        "settings": project.settings,
        "sources": project.sources,
        "warehouse": project.warehouse,
        "workers": project.workers,
        "io_manager": warehouse_io_manager,
    },
    # The assets spread their own work over the cores. A process a step would only repeat the imports.
    executor=dg.in_process_executor,
)
