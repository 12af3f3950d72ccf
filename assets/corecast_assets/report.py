"""The HTML report, which is a file in the home and not a table."""

import dagster as dg

from corecast.fingerprints import code_version
from corecast.report.wording import SIMULATED
from corecast.warehouse import Warehouse

EVALUATIONS = ("core_earnings", "direction", "levels", "pooling", "portfolios", "returns")


@dg.asset(
    deps=["pooled_forecasts", *(f"eval_{name}" for name in EVALUATIONS)],
    group_name="evaluation",
    kinds={"html"},
    code_version=code_version(),
    backfill_policy=dg.BackfillPolicy.single_run(),  # or Dagster refuses a range of years for the whole graph
)
def report(warehouse: dg.ResourceParam[Warehouse]) -> dg.MaterializeResult:
    """report.html in the home: a screen of the companies, a page for each, and the evaluation."""
    from corecast.report import evaluation, page  # a process that only loads the graph is spared Altair

    panels = evaluation.panels(warehouse)
    path = page.write(warehouse, evaluation=panels)
    plots = {each.section.grid.title: dg.MetadataValue.md(each.markdown()) for each in panels if each.chart}
    about = {"data": SIMULATED} if warehouse.is_simulated() else {}
    return dg.MaterializeResult(metadata={"path": dg.MetadataValue.path(path), **about, **plots})
