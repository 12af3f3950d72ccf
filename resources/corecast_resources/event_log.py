"""Make Dagster's event log quick for the length of a run.

A run has an event for every asset and fiscal year. For each, Dagster opens SQLite, asks which tables it has,
syncs and closes it. That takes longer than a small run's work.
"""

import os
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from functools import cache, partial
from itertools import groupby
from typing import Any
from unittest.mock import patch

import dagster as dg
from dagster._core.instance.runs.run_domain import RunDomain
from dagster._core.storage.event_log import InMemoryEventLogStorage, SqlEventLogStorage
from dagster._core.storage.event_log.schema import SqlEventLogStorageTable
from dagster._core.storage.event_log.sqlite.sqlite_event_log import INDEX_SHARD_NAME, SqliteEventLogStorage
from sqlalchemy import Connection, Engine, QueuePool, create_engine, event

BATCH = 1000  # events at most. Dagster ends a batch with each asset's last year.
YEARLY = (dg.DagsterEventType.ASSET_MATERIALIZATION, dg.DagsterEventType.ASSET_MATERIALIZATION_PLANNED)


@contextmanager
def kept_open(instance: dg.DagsterInstance) -> Iterator[None]:
    log = instance.event_log_storage
    if not isinstance(log, SqliteEventLogStorage | InMemoryEventLogStorage) or "has_table" in vars(log):
        yield  # It is another kind of storage, or is open already.
        return
    is_migrated = log.has_asset_key_index_cols()
    with (
        _open_files(log) if isinstance(log, SqliteEventLogStorage) else _open_in_memory(log),
        patch.object(instance, "_get_event_batch_size", lambda: BATCH),
        patch.multiple(
            log,
            store_event_batch=partial(_store_together, log),
            has_table=cache(log.has_table),
            _has_asset_key_index_cols_on_connection=lambda _: is_migrated,
        ),
    ):
        yield


def _plan_quickly(runs: RunDomain, *arguments: Any, **named: Any) -> None:
    """Dagster plans a run before any resource of ours starts, and logs each year of each asset as it does."""
    with kept_open(runs._instance):
        _plan(runs, *arguments, **named)


_plan = RunDomain._log_asset_planned_events
RunDomain._log_asset_planned_events = _plan_quickly  # type: ignore[assignment, method-assign]


def _store_together(log: SqlEventLogStorage, events: Sequence[dg.EventLogEntry]) -> None:
    """Store one asset's years in one transaction, as Dagster does on Postgres. Other events go one by one."""
    for (kind, _), alike in groupby(events, _kind_and_asset):
        if kind in YEARLY:
            _store_years(log, list(alike))
        else:
            SqlEventLogStorage.store_event_batch(log, list(alike))


def _kind_and_asset(entry: dg.EventLogEntry) -> tuple[dg.DagsterEventType | None, dg.AssetKey | None]:
    return entry.dagster_event_type, entry.dagster_event and entry.dagster_event.asset_key


def _store_years(log: SqlEventLogStorage, events: Sequence[dg.EventLogEntry]) -> None:
    rows, insert = list(map(log._event_to_row, events)), SqlEventLogStorageTable.insert()
    if log.is_run_sharded:
        with log.run_connection(events[0].run_id) as connection:
            connection.execute(insert, rows)
    with log.index_transaction() as connection:
        ids = [connection.execute(insert, row).lastrowid for row in rows]
        log._store_asset_event_tags(connection, events, ids)
        log._store_asset_event(connection, events[-1], ids[-1])


@contextmanager
def _open_in_memory(log: InMemoryEventLogStorage) -> Iterator[None]:
    pooled = create_engine(log._engine.url, poolclass=QueuePool, connect_args={"check_same_thread": False})
    with ExitStack() as stack, patch.object(log, "_engine", pooled):
        stack.callback(pooled.dispose)
        yield


@contextmanager
def _open_files(log: SqliteEventLogStorage) -> Iterator[None]:
    @cache
    def engine(shard: str) -> Engine:
        with SqliteEventLogStorage.run_connection(log, shard):  # makes the file and its tables
            made = create_engine(log.conn_string_for_shard(shard), connect_args={"timeout": 60})
        # Under Dagster's write-ahead log, a power cut can then lose the last events, but damages nothing.
        event.listen(made, "connect", lambda sqlite, _: sqlite.execute("PRAGMA synchronous = NORMAL"))
        stack.callback(made.dispose)
        return made

    @contextmanager
    def connect(shard: str) -> Iterator[Connection]:
        with engine(shard).begin() as connection:
            yield connection
        os.utime(log.path_for_shard(shard))  # The UI watches this file, and not the write-ahead log.

    index = partial(connect, INDEX_SHARD_NAME)
    with ExitStack() as stack, patch.multiple(log, run_connection=connect, index_connection=index):
        yield
