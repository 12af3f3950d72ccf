"""The checks of a step's tables: their keys, their problems, and what each subject declares."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import cast

import dagster as dg

from corecast.home.tables import CHECKS, TABLES
from corecast.store.checks import Check, broken_keys
from corecast.store.codes import Severity
from corecast.store.ledger import expire
from corecast.store.schema import Table
from corecast.store.warehouse import Warehouse
from corecast_resources.metadata import problem_counts

Runner = Callable[[Warehouse], dg.AssetCheckResult]
YEARS = "their fiscal years"
WARN, ERROR = dg.AssetCheckSeverity.WARN, dg.AssetCheckSeverity.ERROR


def checks_of(assets: dg.AssetsDefinition) -> dg.AssetChecksDefinition:
    """One step for them all, which follows the one that writes the tables."""
    found = [check for key in sorted(assets.keys) for check in _checks(TABLES[key.path[-1]])]

    @dg.multi_asset_check(
        name=f"{assets.node_def.name}_checks",
        specs=[spec for spec, _ in found],
        can_subset=True,
        op_tags={"dagster/priority": 1},
    )
    def run_checks(
        context: dg.AssetCheckExecutionContext, warehouse: dg.ResourceParam[Warehouse]
    ) -> Iterator[dg.AssetCheckResult]:
        selected = context.selected_asset_check_keys
        with warehouse.reading():
            results = [(spec, run(warehouse)) for spec, run in found if spec.key in selected]
        for spec, result in results:
            if spec.blocking and not result.passed:  # or the ledger would keep the faulty rows for ever
                expire(warehouse, [each.path[-1] for each in assets.keys], _failed_years(result))
            yield result._replace(asset_key=spec.asset_key, check_name=spec.name)

    return run_checks


def _failed_years(result: dg.AssetCheckResult) -> list[int]:
    return cast(list[int], result.metadata[YEARS].value) if YEARS in result.metadata else []


def _checks(table: Table) -> Iterator[tuple[dg.AssetCheckSpec, Runner]]:
    spec = partial(dg.AssetCheckSpec, asset=table.name)
    yield spec("key", blocking=True, description=f"({', '.join(table.key)}) is a key."), partial(_key, table)
    if table.lead is table:
        yield (
            spec("no_errors", description="None of its `problems` needs attention."),
            partial(_no_errors, table),
        )
    for check in (check for check in CHECKS if check.table is table):
        yield (
            spec(check.name, blocking=check.blocking, description=check.description),
            partial(_declared, check),
        )


def _key(table: Table, warehouse: Warehouse) -> dg.AssetCheckResult:
    broken = broken_keys(warehouse, table)
    return dg.AssetCheckResult(passed=not broken, metadata={"broken keys": broken})


def _no_errors(table: Table, warehouse: Warehouse) -> dg.AssetCheckResult:
    errors = problem_counts(warehouse, table).filter(severity=Severity.ERROR.value)
    first = {"the first": dg.MetadataValue.text(errors["example"][0])} if errors.height else {}
    return dg.AssetCheckResult(
        passed=errors.is_empty(), severity=WARN, metadata={"errors": int(errors["count"].sum()), **first}
    )


def _declared(check: Check, warehouse: Warehouse) -> dg.AssetCheckResult:
    verdict = check.run(warehouse)
    years = {YEARS: verdict.years} if verdict.years else {}
    rate = {"pass rate": round(1 - verdict.failed / verdict.checked, 4)} if verdict.checked else {}
    return dg.AssetCheckResult(
        passed=verdict.passed,
        severity=ERROR if check.blocking else WARN,
        metadata={"rows that fail": verdict.failed, "rows checked": verdict.checked, **rate, **years},
    )
