"""A home's warehouse, with every table. It is what `corecast.open` gives."""

from datetime import date
from pathlib import Path
from typing import TYPE_CHECKING, Any

from corecast.base.errors import CorecastError
from corecast.home.tables import TABLES
from corecast.settings import load
from corecast.store.warehouse import Warehouse

if TYPE_CHECKING:
    from corecast.export.files import Exported


class HomeWarehouse(Warehouse):
    declared = TABLES

    def export(self, table: str, to: str | Path, **options: Any) -> "Exported":
        """Write a table as .csv, .parquet, .xlsx, .dta or .tex: see `corecast.export.files.export`."""
        from corecast.export.files import export

        return export(self, load(self.home).inputs, table, to, **options)

    def workbook(self, company: str | int, to: str | Path | None = None) -> Path:
        """Write one company's Excel workbook, by default as TICKER.xlsx, and give its path."""
        from corecast.workbook import book

        settings = load(self.home)
        return book.write(self, settings.inputs, settings.today, str(company), to)

    def refuse_later_than(self, day: date) -> None:
        """Raise if the tables hold a filing or a price from after this day."""
        sql = """SELECT greatest((SELECT max(filed) FROM xbrl_facts), (SELECT max(filed) FROM documents),
            (SELECT date_trunc('month', max(month))::DATE FROM prices))"""
        if (latest := self.query(sql).item()) and latest > day:
            raise CorecastError(
                f"{self.home} holds data up to {latest}, after --as-of {day}. Give --home a new folder."
            )
