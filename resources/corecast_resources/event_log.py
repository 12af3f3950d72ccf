"""Keep Dagster's event log open during a run.

Dagster opens, syncs and closes SQLite for each event, and a run has two events for every asset and fiscal
year. That takes longer than a small run's work.
"""

import os
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from functools import cache, partial
from unittest.mock import patch

import dagster as dg
from dagster._core.storage.event_log.sqlite.sqlite_event_log import INDEX_SHARD_NAME, SqliteEventLogStorage
from sqlalchemy import Connection, Engine, create_engine, event


@contextmanager
def kept_open(instance: dg.DagsterInstance) -> Iterator[None]:
    log = instance.event_log_storage
    if not isinstance(log, SqliteEventLogStorage) or "run_connection" in vars(log):  # or it is open already
        yield
        return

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
