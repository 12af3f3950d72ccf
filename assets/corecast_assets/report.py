"""The HTML report, which is a file in the home and not a table."""

import logging
from collections.abc import Iterator

import dagster as dg

from corecast.fingerprints import code_version
from corecast.report.wording import SIMULATED
from corecast.warehouse import Warehouse

EVALUATIONS = ("core_earnings", "direction", "levels", "pooling", "portfolios", "returns")
log = logging.getLogger("corecast")


@dg.asset(
    deps=["pooled_forecasts", *(f"eval_{name}" for name in EVALUATIONS)],
    group_name="evaluation",
    kinds={"html"},
    code_version=code_version(),
    output_required=False,
    backfill_policy=dg.BackfillPolicy.single_run(),  # or Dagster refuses a range of years for the whole graph
)
def report(
    context: dg.AssetExecutionContext, warehouse: dg.ResourceParam[Warehouse]
) -> Iterator[dg.MaterializeResult]:
    """report.html in the home: a screen of the companies, a page for each, and the evaluation."""
    from corecast.report import evaluation, page  # a process that only loads the graph is spared Altair

    try:
        panels = evaluation.panels(warehouse)
        path = page.write(warehouse, evaluation=panels)
        plots = {p.section.grid.title: dg.MetadataValue.md(p.markdown()) for p in panels if p.chart}
    except Exception as error:  # a failed run would hold up a plugin's assets and the scheduled readings
        context.log.exception("The report failed.")
        log.warning("The report failed, and the run goes on. %s", error)
        return
    about = {"data": SIMULATED} if warehouse.is_simulated() else {}
    yield dg.MaterializeResult(metadata={"path": dg.MetadataValue.path(path), **about, **plots})
