"""The DuckDB IO manager: an asset is the warehouse table of the same name."""

import logging
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

import dagster as dg
import polars as pl

from corecast.progress import track
from corecast.schema import Table
from corecast.slices import Slice
from corecast.tables import TABLES
from corecast.warehouse import Update, Warehouse

log = logging.getLogger("corecast")


@dataclass(frozen=True)
class Batches:
    """An asset's output. Each update is computed when its turn comes and committed at once, which bounds
    memory and lets an interrupted run resume."""

    updates: Iterable[Update]
    count: int | None = None  # how many to expect, for the progress bar


def year_range(keys: Iterable[str]) -> range:
    years = sorted(map(int, keys))
    return range(years[0], years[-1] + 1)


class WarehouseIOManager(dg.IOManager):
    def __init__(self, warehouse: Warehouse) -> None:
        self.warehouse = warehouse

    def handle_output(self, context: dg.OutputContext, obj: Batches) -> None:
        table, written = TABLES[context.asset_key.path[-1]], 0
        for update in track(obj.updates, table.name, obj.count):
            self.warehouse.write(table, update)
            written += update.rows.height
        if written:
            log.info("%s: %s rows written", table.name, f"{written:,}")

        about: dict[str, Any] = {"data": "SIMULATED"} if self.warehouse.is_simulated() else {}
        context.add_output_metadata({"rows written in this run": written})
        if not context.has_asset_partitions:
            rows = self.warehouse.query(f"SELECT count(*) FROM {table.name}").item()
            context.add_output_metadata(about | {"dagster/row_count": rows, "preview": self._preview(table)})
            return
        # Dagster charts each of these numbers across the partitions.
        figures = self.warehouse.query(
            f"""SELECT * FROM (
                SELECT fiscal_year, count(*) AS "dagster/partition_row_count",
                    count(DISTINCT cik) AS companies FROM {table.name} GROUP BY 1
            ) FULL JOIN (SELECT fiscal_year, count(*) AS problems FROM problems WHERE asset = ? GROUP BY 1)
            USING (fiscal_year)""",
            [table.name],
        )
        keys = sorted(context.asset_partition_keys)
        for key in keys:
            metadata = about | figures.filter(fiscal_year=int(key)).drop("fiscal_year").sum().row(
                0, named=True
            )
            if key == keys[-1]:
                metadata["preview"] = self._preview(table)
            context.step_context.add_asset_metadata(metadata, context.asset_key, partition_key=key)

    def _preview(self, table: Table) -> dg.MetadataValue:
        """As a table, not as Markdown, so that a filing's words stay words."""
        shown = ", ".join(f'left("{name}"::VARCHAR, 80) AS "{name}"' for name in list(table.columns)[:12])
        rows = self.warehouse.query(f"SELECT {shown} FROM {table.name} LIMIT 5")
        schema = dg.TableSchema([dg.TableColumn(name) for name in rows.columns])
        return dg.MetadataValue.table([dg.TableRecord(row) for row in rows.to_dicts()], schema)

    def load_input(self, context: dg.InputContext) -> Slice | pl.DataFrame:
        """The partitions that the lineage maps to: as a frame, or lazily for an input annotated `Slice`."""
        years = year_range(context.asset_partition_keys) if context.has_asset_partitions else None
        rows = Slice(self.warehouse, TABLES[context.asset_key.path[-1]], years)
        return rows if context.dagster_type.typing_type is Slice else rows.read()


@dg.io_manager(required_resource_keys={"warehouse"})
def warehouse_io_manager(context: dg.InitResourceContext) -> WarehouseIOManager:
    return WarehouseIOManager(context.resources.warehouse)
