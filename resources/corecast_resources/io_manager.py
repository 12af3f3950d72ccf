"""The DuckDB IO manager: an asset is the warehouse table of the same name."""

import logging
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import dagster as dg
import polars as pl

from corecast.slices import Slice
from corecast.store.ledger import Ledger
from corecast.store.schema import Table
from corecast.store.update import Update
from corecast.store.warehouse import Warehouse
from corecast_resources.metadata import WRITTEN, Described, describe
from corecast_resources.partitions import FISCAL_YEARS, year_range

log = logging.getLogger("corecast")
Written = defaultdict[Table, Counter[int | None]]  # rows, by fiscal year


@dataclass
class StepOutput:
    """What one step gives for all its tables. Each update is computed when its turn comes and committed at
    once, which bounds memory and lets an interrupted run resume."""

    updates: Iterable[Update]
    years: Sequence[int] | None  # those that it does; None if its tables have no partitions
    tables: Sequence[Table]
    unselected: Sequence[Table]  # those that the run did not ask for, which it writes all the same
    metadata: Mapping[Table, Mapping[str, Any]]
    described: dict[Table, Described] = field(default_factory=dict)  # empty until the updates are stored


class WarehouseIOManager(dg.IOManager):
    def __init__(self, warehouse: Warehouse) -> None:
        self._warehouse = warehouse

    def load_input(self, context: dg.InputContext) -> Slice | pl.DataFrame:
        """The partitions that the lineage maps to: as a frame, or lazily for an input annotated `Slice`."""
        years = year_range(context.asset_partition_keys) if context.has_asset_partitions else None
        rows = Slice(self._warehouse, self._table(context), years)
        return rows if context.dagster_type.typing_type is Slice else rows.read()

    def load_own(self, table: Table) -> Slice:
        """What earlier runs stored in a step's own table. The lineage has no edge for that."""
        return Slice(self._warehouse, table)

    def load_ledger(self, table: Table, also_writes: Sequence[Table]) -> Ledger:
        return Ledger(self._warehouse, table, also_writes)

    def load_together(self) -> Warehouse:
        """The tables, for an asset that joins its inputs in SQL. It names each in its `deps`."""
        return self._warehouse

    def handle_output(self, context: dg.OutputContext, obj: StepOutput) -> None:
        """Store the step's updates with its first table, and tell Dagster what each table now holds."""
        if not obj.described:
            self._describe(obj, self._store(obj, context.run_id))
            for table in obj.unselected:
                for year, metadata in obj.described[table].items():
                    key = str(year) if year else None
                    context.log_event(dg.AssetMaterialization(table.name, partition=key, metadata=metadata))
        described = obj.described[self._table(context)]
        if obj.years is None:
            context.add_output_metadata(described[None])
            return
        # Dagster would mark every year of the run as done, those that the step left out too.
        context._asset_partitions_subset = FISCAL_YEARS.subset_with_partition_keys(map(str, obj.years))
        for year, metadata in described.items():
            context.step_context.add_asset_metadata(metadata, context.asset_key, partition_key=str(year))

    def _store(self, output: StepOutput, run: str) -> Written:
        written: Written = defaultdict(Counter)
        for update in output.updates:
            self._warehouse.write(update, run)
            for table, rows in {update.table: update.rows, **update.companions}.items():
                if rows.height:
                    counts = (
                        dict(rows["fiscal_year"].value_counts().rows())
                        if output.years
                        else {None: rows.height}
                    )
                    written[table].update(counts)
        for table, by_year in written.items():
            log.info("%s: %s rows written", table.name, f"{by_year.total():,}")
        return written

    def _describe(self, output: StepOutput, written: Written) -> None:
        output.described = describe(self._warehouse, output.tables, output.years)
        for table, described in output.described.items():
            for year, metadata in described.items():
                metadata.update({WRITTEN: written[table][year], **output.metadata.get(table, {})})

    def _table(self, context: dg.InputContext | dg.OutputContext) -> Table:
        return self._warehouse.declared[context.asset_key.path[-1]]


@dg.io_manager(required_resource_keys={"warehouse"}, description="Reads and writes the warehouse's tables.")
def warehouse_io_manager(context: dg.InitResourceContext) -> WarehouseIOManager:
    return WarehouseIOManager(context.resources.warehouse)
