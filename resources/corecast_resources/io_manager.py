"""The DuckDB IO manager: an asset is the warehouse table of the same name."""

import logging
import time
from collections.abc import Iterable
from dataclasses import dataclass

import dagster as dg
import polars as pl

from corecast.slices import Slice
from corecast.tables import TABLES
from corecast.warehouse import Update, Warehouse

log = logging.getLogger("corecast")


@dataclass(frozen=True)
class Batches:
    """An asset's output. Each update is computed when its turn comes and committed at once, which bounds
    memory and lets an interrupted run resume."""

    updates: Iterable[Update]


def year_range(keys: Iterable[str]) -> range:
    years = sorted(map(int, keys))
    return range(years[0], years[-1] + 1)


class WarehouseIOManager(dg.IOManager):
    def __init__(self, warehouse: Warehouse) -> None:
        self.warehouse = warehouse

    def handle_output(self, context: dg.OutputContext, obj: Batches) -> None:
        table, started, written = TABLES[context.asset_key.path[-1]], time.monotonic(), 0
        for update in obj.updates:
            self.warehouse.write(table, update)
            written += update.rows.height
        log.info("%s: %s rows written in %.1f s", table.name, f"{written:,}", time.monotonic() - started)

        about = {"data": "SIMULATED"} if self.warehouse.is_simulated() else {}
        if not context.has_asset_partitions:
            rows = self.warehouse.query(f"SELECT count(*) FROM {table.name}").item()
            context.add_output_metadata(about | {"dagster/row_count": rows})
            return
        counts = dict(
            self.warehouse.query(f"SELECT fiscal_year, count(*) FROM {table.name} GROUP BY 1").rows()
        )
        for key in context.asset_partition_keys:
            metadata = about | {"dagster/partition_row_count": counts.get(int(key), 0)}
            context.step_context.add_asset_metadata(metadata, context.asset_key, partition_key=key)

    def load_input(self, context: dg.InputContext) -> Slice | pl.DataFrame:
        """The partitions that the lineage maps to: as a frame, or lazily for an input annotated `Slice`."""
        years = year_range(context.asset_partition_keys) if context.has_asset_partitions else None
        rows = Slice(self.warehouse, TABLES[context.asset_key.path[-1]], years)
        return rows if context.dagster_type.typing_type is Slice else rows.read()


@dg.io_manager(required_resource_keys={"warehouse"})
def warehouse_io_manager(context: dg.InitResourceContext) -> WarehouseIOManager:
    return WarehouseIOManager(context.resources.warehouse)
