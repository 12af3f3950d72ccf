"""The HTML report, which is a file in the home and not a table."""

import logging
from collections.abc import Iterator

import dagster as dg

from corecast.base.code_versions import release_version
from corecast.base.simulated import SIMULATED
from corecast.report.inputs import TABLES

log = logging.getLogger("corecast")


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
        panels = evaluation.shown_sections(warehouse)
        path = page.write(warehouse, evaluation=panels)
        plots = {p.section.grid.title: dg.MetadataValue.md(p.markdown()) for p in panels if p.chart}
    except Exception as error:  # a failed run would hold up a plugin's assets and the scheduled readings
        context.log.exception("The report failed.")
        log.warning("The report failed, and the run goes on. %s", error)
        return
    about = {"data": SIMULATED} if warehouse.is_simulated() else {}
    yield dg.MaterializeResult(metadata={"path": dg.MetadataValue.path(path), **about, **plots})
