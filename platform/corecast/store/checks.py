"""Check a table's key, and what else its subject declares to be true of it."""

from typing import NamedTuple

from corecast.store.schema import Table
from corecast.store.warehouse import Warehouse

LARGE = 1_000_000  # rows


class Check(NamedTuple):
    """A check covers the whole table, whichever years a run does, so it fails until the fault is gone."""

    table: Table
    name: str
    description: str
    sql: str  # gives `fiscal_year` and `holds`; a null `holds` is not counted
    tolerance: float = 0  # the share of rows that may fail, as filers make mistakes
    blocking: bool = False

    def run(self, warehouse: Warehouse) -> "Verdict":
        failed, checked, years = warehouse.query(
            f"""SELECT count(*) FILTER (NOT holds), count(holds),
            list(DISTINCT fiscal_year ORDER BY fiscal_year) FILTER (NOT holds) FROM ({self.sql})"""
        ).row(0)
        return Verdict(failed <= self.tolerance * checked, failed, checked, years or [])


class Verdict(NamedTuple):
    passed: bool
    failed: int  # rows
    checked: int
    years: list[int]  # of the rows that fail


def broken_keys(warehouse: Warehouse, table: Table) -> int:
    """Count the keys that repeat or are null. A large table goes a year at a time, to bound the memory."""
    parts = ["true"]
    if (
        "fiscal_year" in table.columns
        and warehouse.query(f"SELECT count(*) FROM {table.name}").item() > LARGE
    ):
        sql = f"SELECT DISTINCT 'fiscal_year ' || coalesce('= ' || fiscal_year, 'IS NULL') FROM {table.name}"
        parts = warehouse.query(sql).to_series().to_list()
    return sum(
        warehouse.query(table.broken_keys(f"(FROM {table.name} WHERE {part})")).item() for part in parts
    )
