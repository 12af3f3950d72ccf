"""The screen's table, and the HTML report, which is a file in the home."""

import logging
from collections.abc import Iterator

import dagster as dg

from corecast.base.code_versions import release_version
from corecast.base.simulated import SIMULATED
from corecast.report.inputs import TABLES
from corecast.screen import figures
from corecast.screen.latest import read_latest
from corecast.screen.tables import LATEST
from corecast.store.update import Update
from corecast_assets.declare import table_assets
from corecast_assets.step import Step

log = logging.getLogger("corecast")


@table_assets(
    LATEST, group="evaluation", years=None, after=list(map(dg.AssetKey, figures.TABLES)), is_urgent=True
)
def latest(step: Step) -> Iterator[Update]:
    """Each company's newest report, price and forecasts, on one share basis."""
    yield Update.whole({LATEST: read_latest(step.context.resources.tables.load_together())})
    if dg.AssetKey("report") in step.run_assets and step.settings.wants_panel:
        log.info("`corecast show` has the forecasts now. The benchmarks, scores and report follow.")


@dg.asset(
    deps=TABLES,
    required_resource_keys={"tables"},
    group_name="evaluation",
    kinds={"html"},
    code_version=release_version(),
    output_required=False,
    backfill_policy=dg.BackfillPolicy.single_run(),  # or Dagster refuses a range of years for the whole graph
)
def report(context: dg.AssetExecutionContext) -> Iterator[dg.MaterializeResult]:
    """report.html in the home: a screen of the companies, a page for each, and the evaluation."""
    from corecast.report import evaluation, page  # a process that only loads the graph is spared Altair

    warehouse = context.resources.tables.load_together()
    try:
        scored = evaluation.evaluate(warehouse)
        path = page.write(warehouse, evaluation=scored)
        plots = {title: dg.MetadataValue.md(image) for title, image in scored.images().items()}
    except Exception as error:  # a failed run would hold up a plugin's assets and the scheduled readings
        context.log.exception("The report failed.")
        log.warning("The report failed, and the run goes on. %s", error)
        return
    about = {"data": SIMULATED} if warehouse.is_simulated() else {}
    yield dg.MaterializeResult(metadata={"path": dg.MetadataValue.path(path), **about, **plots})
