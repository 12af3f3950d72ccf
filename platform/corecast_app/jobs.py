"""The jobs that the command line, the UI and the schedule all launch."""

import dagster as dg

from corecast.refresh import circumstances, own_files
from corecast.settings import Settings
from corecast_assets import returns, sources
from corecast_resources.history import RANGE_TAGS

SOURCES = dg.AssetSelection.groups(sources.GROUP)
SIMULATIONS = dg.AssetSelection.groups(returns.SIMULATIONS)
COMPLETE_TAG, FILES_TAG = "corecast/complete", "corecast/files"

refresh_sources = dg.define_asset_job(
    "refresh_sources", SOURCES, description="Find and download what there is to read."
)
build_tables = dg.define_asset_job(
    "build_tables",
    dg.AssetSelection.all() - SOURCES - SIMULATIONS,
    description="From the sources to scored forecasts.",
)
read_filings = dg.define_asset_job(
    "read_filings",
    dg.AssetSelection.assets("core_readings").downstream(),
    description="Ask the LLM what the `llm` resource orders, and update what follows from that.",
)
simulate = dg.define_asset_job(
    "simulate", SIMULATIONS, description="Try the return models on simulated worlds."
)


def standing(settings: Settings) -> str:
    """While this stays the same, only filings can outdate a complete build. The month is in it so that the
    checks still run, and find the tables stale, when no filings arrive."""
    return f"{settings.today:%Y-%m}-{circumstances(settings)}"


def covering(settings: Settings, first: int, last: int, complete: bool) -> dict[str, str]:
    """The tags of a run over these fiscal years. A `complete` one leaves every table up to date."""
    tags = dict(zip(RANGE_TAGS, (str(first), str(last)), strict=True)) | {FILES_TAG: own_files(settings)}
    return tags | ({COMPLETE_TAG: standing(settings)} if complete else {})
