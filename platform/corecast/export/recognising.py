"""Tell an earlier export, which a new one may replace, from a file of the user's."""

import csv
from collections.abc import Collection, Iterable
from datetime import datetime
from pathlib import Path
from zipfile import BadZipFile, ZipFile

from corecast.export.identity import IDENTITY, with_identity_columns
from corecast.export.selection import LONG
from corecast.store.schema import Table

OPENING = 1_000_000  # bytes, which hold the widest header
EXPORTED = datetime(2000, 1, 1)  # the date of every export to Excel


def is_export(path: Path, tables: Collection[Table], columns: Iterable[str]) -> bool:
    """Whether a file bears the marks of an export of one of these tables, or is a CSV of these `columns`."""
    with path.open("rb") as file:
        start = file.read(OPENING)
    try:
        if start.startswith(b"PAR1"):
            return _is_described(path, tables)
        if start.startswith(b"PK"):
            return is_unsaved(path, EXPORTED)
        if start.startswith(b"<stata_dta>"):
            return b"01 Jan 2000 00:00</timestamp>" in start
        if start.startswith(rb"% Needs \usepackage{booktabs,longtable}"):
            return True
        header = next(csv.reader([start.partition(b"\n")[0].decode()]), [])
    except (ValueError, csv.Error):
        return False
    return header == list(columns) or any(_is_header(header, table) for table in tables)


def is_unsaved(path: Path, made: datetime) -> bool:
    """Whether a workbook still has the date that corecast gave it. Saving it changes that."""
    try:
        with ZipFile(path) as parts:
            return f">{made.isoformat()}Z</dcterms:modified>".encode() in parts.read("docProps/core.xml")
    except (ValueError, KeyError, BadZipFile):
        return False


def _is_described(path: Path, tables: Iterable[Table]) -> bool:
    import pyarrow.parquet as pq

    description = (pq.read_schema(path).metadata or {}).get(b"description", b"").decode()
    return any(f"{table.name}: " in description for table in tables)


def _is_header(header: list[str], table: Table) -> bool:
    """Whether these are all of the table's columns, or some of them after those that exports add."""
    source, _ = with_identity_columns(table)
    named = [name for name in header if name != "simulated"]
    if "datadate" not in source:
        return named == [name for name in source if name != "simulated"]
    identity = [name for name in source if name in IDENTITY]
    may_be_wide = set(LONG) <= set(source)
    return named[: len(identity)] == identity and (may_be_wide or set(named) <= set(source))
