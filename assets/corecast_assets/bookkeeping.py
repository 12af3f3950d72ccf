"""The two tables to which every other asset writes."""

from collections.abc import Iterable, Sequence

import dagster as dg

from corecast.store.tables import LEDGER, PROBLEMS
from corecast.store.update import Update
from corecast_assets.declare import table_assets
from corecast_assets.step import Step

GROUP = "bookkeeping"
WRITE_PROBLEMS = (
    *(
        "documents",
        "companies",
        "fact_files",
        "filing_sections",
        "xbrl_facts",
        "statements",
        "fundamentals",
        *("core_readings", "core_findings", "core_overrides", "core_earnings"),
    ),
    *("forecasts", "direction_predictions", "earnings_forecasts", "pooled_forecasts"),
    *("prices", "security_prices", "stock_characteristics", "return_predictions"),
    *("eval_core_earnings", "eval_portfolios", "eval_returns", "eval_drift", "eval_pooling"),
)


@table_assets(PROBLEMS, group=GROUP, years=None, after=list(map(dg.AssetKey, WRITE_PROBLEMS)))
def problems(step: Step) -> Iterable[Update]:
    """Count the problems by code. Each asset has written its own, in one transaction with its rows."""
    return []


def ledger_after(build: Sequence[dg.AssetKey]) -> dg.AssetsDefinition:
    """The last asset of a build, which consists of these."""

    @table_assets(LEDGER, group=GROUP, years=None, after=build)
    def ledger(step: Step) -> Iterable[Update]:
        """Record that every table is up to date, if this run has covered every asset and year."""
        has_covered = step.context.resources.build.finish(step.context)
        step.metadata[LEDGER] = {"covered every asset and year": has_covered}
        return []

    return ledger
