"""A run's dealings with the ledger's entry for the whole build."""

from dataclasses import dataclass

import dagster as dg

from corecast.home.state import build_inputs, user_files
from corecast.report.wording import REPORT
from corecast.settings import Settings
from corecast.store.ledger import RunLedger
from corecast.store.tables import LEDGER
from corecast_resources.partitions import BACKFILL_TAG, covers_every_year

LAST_ASSET = dg.AssetKey(LEDGER.name)


@dataclass
class Build:
    """It starts with the first step that follows the sources."""

    settings: Settings
    ledger: RunLedger
    asks_a_model: bool
    inputs: str | None = None  # as it started, so as not to miss a file that changes meanwhile
    is_needless: bool = False

    def has_work(self, context: dg.AssetExecutionContext) -> bool:
        """Start it, unless the run is of every asset, and the ledger vouches for them all.

        Dagster must have its own record of them too, and a backfill counts an idle asset as a failure.
        """
        layer = context.job_def.asset_layer
        if self.inputs is None and LAST_ASSET in layer.executable_asset_keys:
            self.inputs = build_inputs(self.settings, self.ledger.warehouse)
            self.is_needless = (
                not (self.asks_a_model or BACKFILL_TAG in context.run.tags)
                and is_whole(context)
                and not self.ledger.is_stale(self.inputs)
                and (self.settings.home / REPORT).is_file()
                and bool(context.instance.get_latest_materialization_event(LAST_ASSET))
            )
            if self.is_needless:
                context.log.info("Nothing has changed since the last run.")
            elif covers_every_year(context.run):
                self.ledger.begin(context.run.run_id, user_files(self.settings))
        return not self.is_needless

    def finish(self, context: dg.AssetExecutionContext) -> bool:
        """Record it as finished if the run has covered every asset and year, and say whether it has."""
        has_covered = covers_every_year(context.run) and is_whole(context)
        if has_covered and self.inputs:
            self.ledger.finish(context.run.run_id, self.inputs)
        return has_covered


def is_whole(context: dg.AssetExecutionContext) -> bool:
    """Whether a run that has the last asset has all that this follows."""
    layer = context.job_def.asset_layer
    return layer.get(LAST_ASSET).parent_keys <= set(layer.executable_asset_keys)


@dg.resource(
    required_resource_keys={"settings", "warehouse", "llm"},
    description="Tells whether a build has any work, and notes what it starts from.",
)
def build(context: dg.InitResourceContext) -> Build:
    resources = context.resources
    return Build(resources.settings, RunLedger(resources.warehouse), bool(resources.llm.order.methods))
