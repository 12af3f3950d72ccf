"""Turn a table's declaration into an asset, with its partitions, lineage, column schema and key check."""

import warnings
from collections.abc import Callable, Sequence

import dagster as dg

from corecast.fingerprints import code_version
from corecast.periods import FIRST_YEAR
from corecast.schema import Table
from corecast.slices import Slice
from corecast.tables import TABLES
from corecast.warehouse import Warehouse
from corecast_resources.io_manager import Batches, year_range

warnings.filterwarnings("ignore", "Parameter `(backfill_policy|allow_nonexistent)", dg.BetaWarning)

FISCAL_YEARS = dg.TimeWindowPartitionsDefinition(
    start=str(FIRST_YEAR), cron_schedule="0 0 1 6 *", fmt="%Y", end_offset=1
)
THIS_AND_EARLIER_YEARS = dg.TimeWindowPartitionMapping(
    start_offset=-100, allow_nonexistent_upstream_partitions=True
)


def table_asset(
    table: Table, group: str, *, yearly: bool = True, history: Sequence[str] = ()
) -> Callable[[Callable[..., Batches]], dg.AssetsDefinition]:
    """The inputs named in `history` bring every earlier fiscal year with them."""
    columns = [
        dg.TableColumn(name, column.sql_type, column.description) for name, column in table.columns.items()
    ]
    return dg.asset(
        name=table.name,
        description=table.description,
        group_name=group,
        kinds={"duckdb"},
        code_version=code_version(),
        metadata={"dagster/column_schema": dg.TableSchema(columns)},
        partitions_def=FISCAL_YEARS if yearly else None,
        backfill_policy=dg.BackfillPolicy.single_run(),
        ins={name: dg.AssetIn(partition_mapping=THIS_AND_EARLIER_YEARS) for name in history},
    )


def key_check(asset: dg.AssetsDefinition) -> dg.AssetChecksDefinition:
    table = TABLES[asset.key.path[-1]]

    @dg.asset_check(asset=asset, name="key", blocking=True, description=f"({', '.join(table.key)}) is a key.")
    def check(
        context: dg.AssetCheckExecutionContext, warehouse: dg.ResourceParam[Warehouse]
    ) -> dg.AssetCheckResult:
        # A year at a time, which bounds the memory that the largest tables need.
        parts: list[range | None] = [None]
        if asset.partitions_def:
            filled = warehouse.query(f"SELECT DISTINCT fiscal_year FROM {table.name}").to_series()
            step = context.op_execution_context
            ran = (
                year_range(step.partition_keys)
                if step.has_partition_key or step.has_partition_key_range
                else filled
            )
            parts = [range(year, year + 1) for year in filled if year in ran]
        counts = " + ".join(
            f"({table.broken_keys(f'({Slice(warehouse, table, part).sql})')})" for part in parts
        )
        broken = warehouse.query(f"SELECT {counts or 0}").item()
        return dg.AssetCheckResult(passed=not broken, metadata={"broken keys": broken})

    return check
