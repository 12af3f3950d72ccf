"""Tell a run that is going from one that was killed, which Dagster shows as going for ever."""

import time
from contextlib import suppress
from pathlib import Path

import dagster as dg
from filelock import FileLock, Timeout

GOING = [dg.DagsterRunStatus.STARTING, dg.DagsterRunStatus.STARTED, dg.DagsterRunStatus.CANCELING]
GRACE = 300  # seconds of silence allowed without the lock: before a run's first step, and after its last


def sign_of_life(instance: dg.DagsterInstance, run_id: str) -> FileLock:
    """A run holds this lock. The system frees it however the process ends, and keeps it through sleep."""
    return FileLock(Path(instance.root_directory, "running", f"{run_id}.lock"))


def fail_dead_runs(instance: dg.DagsterInstance) -> int:
    dead = 0
    for record in instance.get_run_records(dg.RunsFilter(statuses=GOING)):
        run = record.dagster_run
        with suppress(Timeout), sign_of_life(instance, run.run_id).acquire(blocking=False):
            events = instance.get_records_for_run(run.run_id, limit=1, ascending=False).records
            last_heard = events[0].timestamp if events else record.update_timestamp.timestamp()
            if time.time() - last_heard > GRACE:
                instance.report_run_failed(run, "Its process is gone. The next run carries on from here.")
                dead += 1
    return dead
