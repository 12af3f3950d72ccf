"""Check a table's key, and what else its subject declares to be true of it."""

from math import ceil
from typing import NamedTuple

import numpy as np

from corecast.store.schema import Table
from corecast.store.warehouse import Warehouse

HASHES_AT_A_TIME = 30_000_000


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
    """Count the keys that repeat or are null.

    Sorting their hashes is ten times as quick as grouping them, so only the keys that share one are grouped.
    """
    hashed, shared = f"hash({table.sql_key})", list[int]()
    rows, nulls = warehouse.query(f"SELECT count(*), count_if({table.lacks_key}) FROM {table.name}").row(0)
    parts = ceil(rows / HASHES_AT_A_TIME)
    for part in range(parts):
        sql = f"SELECT {hashed} AS key FROM {table.name} WHERE key % {parts} = {part}"
        hashes = np.sort(warehouse.query(sql).to_series().to_numpy())
        shared += hashes[1:][hashes[1:] == hashes[:-1]].tolist()
    if not (shared or nulls):
        return 0
    repeats = f"{hashed} IN (SELECT unnest(?::UBIGINT[]))" if shared else "false"
    suspects = f"(FROM {table.name} WHERE {repeats} OR {table.lacks_key})"
    return int(warehouse.query(table.broken_keys(suspects), [shared] if shared else []).item())
