"""Turn a table's declaration into an asset, with its partitions, lineage, column schema and key check."""

from collections.abc import Callable, Sequence

import dagster as dg

from corecast.fingerprints import code_version
from corecast.periods import FIRST_YEAR
from corecast.schema import Table
from corecast_resources.io_manager import Batches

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
        io_manager_key="tables",
        code_version=code_version(),
        metadata={"dagster/column_schema": dg.TableSchema(columns)},
        partitions_def=FISCAL_YEARS if yearly else None,
        backfill_policy=dg.BackfillPolicy.single_run(),
        ins={name: dg.AssetIn(partition_mapping=THIS_AND_EARLIER_YEARS) for name in history},
    )
