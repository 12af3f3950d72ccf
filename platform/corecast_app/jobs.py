"""The jobs that the command line, the UI and the schedule all launch."""

import dagster as dg

from corecast_assets import declare

SOURCES = dg.AssetSelection.groups(declare.SOURCES)
SIMULATIONS = dg.AssetSelection.groups(declare.SIMULATIONS)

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
# The UI's search reads only names, and no table has AUC in its own.
score_auc = dg.define_asset_job(
    "score_auc",
    dg.AssetSelection.assets("eval_direction", "eval_direction_overall", "eval_direction_pairs"),
    description="The AUC of each direction model: by year, over the test years, and against each other one.",
)
