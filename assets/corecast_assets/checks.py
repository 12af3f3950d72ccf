"""Each asset's checks, in one step: its key, which blocks what follows, and those of `corecast.checks`."""

from collections.abc import Iterator

import dagster as dg

from corecast.checks import CHECKS
from corecast.schema import Table
from corecast.slices import Slice
from corecast.tables import TABLES
from corecast.warehouse import Warehouse
from corecast_resources.io_manager import year_range


def checks_of(asset: dg.AssetsDefinition) -> dg.AssetChecksDefinition:
    table = TABLES[asset.key.path[-1]]
    checks = CHECKS.get(table.name, [])
    key = dg.AssetCheckSpec(
        "key", asset=asset, blocking=True, description=f"({', '.join(table.key)}) is a key."
    )
    others = [
        dg.AssetCheckSpec(c.name, asset=asset, blocking=c.blocking, description=c.description) for c in checks
    ]

    @dg.multi_asset_check(name=f"{table.name}_checks", specs=[key, *others])
    def run_checks(
        context: dg.AssetCheckExecutionContext, warehouse: dg.ResourceParam[Warehouse]
    ) -> Iterator[dg.AssetCheckResult]:
        step = context.op_execution_context
        partitioned = asset.partitions_def and (step.has_partition_key or step.has_partition_key_range)
        years = year_range(step.partition_keys) if partitioned else None
        broken = _broken_keys(warehouse, table, years)
        yield dg.AssetCheckResult(check_name="key", passed=not broken, metadata={"broken keys": broken})
        for check in checks:
            failed, checked = check.failures(warehouse, years)
            yield dg.AssetCheckResult(
                check_name=check.name,
                passed=failed <= check.tolerance * checked,
                severity=dg.AssetCheckSeverity.ERROR if check.blocking else dg.AssetCheckSeverity.WARN,
                metadata={"rows that fail": failed, "rows checked": checked},
            )

    return run_checks


def _broken_keys(warehouse: Warehouse, table: Table, years: range | None) -> int:
    """A large table is checked a year at a time, which bounds the memory."""
    parts = [years]
    if years and warehouse.query(f"SELECT count(*) FROM {table.name}").item() > 1_000_000:
        parts = [range(year, year + 1) for year in years]
    counts = (table.broken_keys(f"({Slice(warehouse, table, part).sql})") for part in parts)
    return sum(warehouse.query(count).item() for count in counts)
