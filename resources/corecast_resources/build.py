"""Open a build's entry in the ledger as its run starts, so as not to miss a file that changes meanwhile."""

from collections.abc import Callable
from functools import partial

import dagster as dg

from corecast.home.state import build_inputs, user_files
from corecast.store.ledger import RunLedger
from corecast_resources.partitions import covers_every_year


@dg.resource(
    required_resource_keys={"settings", "warehouse"},
    description="Notes what a run over every year starts from. The `ledger` asset records it at the end.",
)
def record_build(context: dg.InitResourceContext) -> Callable[[], None] | None:
    """The call that records the build as finished, or None for a run that leaves some years out."""
    assert context.run
    if not covers_every_year(context.run):
        return None
    settings, warehouse = context.resources.settings, context.resources.warehouse
    ledger, inputs = RunLedger(warehouse), build_inputs(settings, warehouse)
    ledger.begin(context.run.run_id, user_files(settings))
    return partial(ledger.finish, context.run.run_id, inputs)
