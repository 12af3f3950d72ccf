"""Fail a run that has achieved nothing, with the cause."""

from collections.abc import Sequence

from corecast.base.errors import CorecastError
from corecast.store.warehouse import Warehouse

SOURCE_TABLES = ("documents", "companies", "fact_files")
RESULTS = ("xbrl_facts", "filing_sections")  # the first tables that each kind of source fills


def refuse_no_sources(warehouse: Warehouse) -> None:
    """Raise if the sources gave no file to read, which spares the wait for a build."""
    if not _has_rows(warehouse, "fact_files", "documents WHERE path NOTNULL"):
        cause = _cause(warehouse, SOURCE_TABLES) or "Name a company, or give a panel."
        raise CorecastError(f"There are no facts and no documents to read. {cause}")


def are_empty(warehouse: Warehouse, selected: Sequence[str]) -> bool:
    """Whether the selected assets are all empty tables or, with no selection, whether nothing is read."""
    return set(selected) <= set(warehouse.declared) and not _has_rows(warehouse, *(selected or RESULTS))


def why_empty(warehouse: Warehouse, selected: Sequence[str]) -> str:
    """The message for a run that has left these tables as empty as it found them."""
    if not selected:
        return f"No file could be read. {_cause(warehouse, (*SOURCE_TABLES, *RESULTS))}".strip()
    upstream = 'Put * before each name, as in --select "*fundamentals", to run all that it is made from.'
    cause = (
        _cause(warehouse, selected) if _has_rows(warehouse, "companies") else "The home has no companies yet."
    )
    return " ".join(filter(None, ["--select left all of its tables empty.", cause, upstream]))


def _has_rows(warehouse: Warehouse, *tables: str) -> bool:
    return warehouse.query("SELECT " + " OR ".join(f"EXISTS (FROM {table})" for table in tables)).item()


def _cause(warehouse: Warehouse, tables: Sequence[str]) -> str:
    """The gravest of these tables' problems, as a sentence, or nothing if they have none."""
    reasons = warehouse.query(
        "SELECT reason FROM problems WHERE asset IN ? ORDER BY severity != 'error', reason LIMIT 1",
        [[warehouse.declared[table].lead.name for table in tables]],
    )
    return "".join(f"The first cause: {reason.rstrip('.')}." for reason in reasons["reason"])
