"""Keep Dagster's records of runs from growing for ever."""

from collections import defaultdict
from datetime import UTC, datetime, timedelta
from pathlib import Path

import dagster as dg
from dagster._core.storage.event_log import SqliteEventLogStorage
from dagster._core.storage.event_log.schema import AssetCheckExecutionsTable as CHECKS

from corecast_resources.liveness import sign_of_life
from corecast_resources.partitions import RANGE_TAGS

KEPT = timedelta(days=45)  # longer than an LLM batch lives, as its order is read from its run
AT_A_TIME = 20  # A sensor has a minute.


def forget_old_runs(instance: dg.DagsterInstance) -> int:
    """Delete some old runs that a later one has repeated, and give their number.

    The latest run of each job and year stays, or the UI would show its partitions as missing.
    """
    repeated: dict[str, set[int]] = defaultdict(set)
    old = []
    for record in instance.get_run_records():  # newest first
        run = record.dagster_run
        first, last = (int(run.tags.get(tag, 0)) for tag in RANGE_TAGS)
        years = set(range(first, last + 1))
        is_old = run.is_finished and datetime.now(UTC) - record.create_timestamp > KEPT
        if is_old and years <= repeated[run.job_name]:
            old.append(run.run_id)
        elif run.is_success and not run.asset_selection:
            repeated[run.job_name] |= years
    for run_id in old[-AT_A_TIME:]:
        instance.delete_run(run_id)
        Path(sign_of_life(instance, run_id).lock_file).unlink(missing_ok=True)
        if isinstance(events := instance.event_log_storage, SqliteEventLogStorage):
            # Dagster leaves the run's emptied file at its full size, and the results of its checks.
            Path(events.path_for_shard(run_id)).unlink(missing_ok=True)
            with events.index_connection() as connection:
                connection.execute(CHECKS.delete().where(CHECKS.c.run_id == run_id))
    return len(old[-AT_A_TIME:])
