"""Tell a run that is going from one that was killed, which Dagster shows as going for ever."""

import time
from pathlib import Path

import dagster as dg
from filelock import FileLock, Timeout

GRACE = 300  # seconds for a launched run to reach its first step


def sign_of_life(instance: dg.DagsterInstance, run_id: str) -> FileLock:
    """A run holds this lock. The system frees it however the process ends, and keeps it through sleep."""
    return FileLock(Path(instance.root_directory, "running", f"{run_id}.lock"))


def fail_dead_runs(instance: dg.DagsterInstance) -> int:
    going = [dg.DagsterRunStatus.STARTING, dg.DagsterRunStatus.STARTED, dg.DagsterRunStatus.CANCELING]
    dead = 0
    for record in instance.get_run_records(dg.RunsFilter(statuses=going)):
        run = record.dagster_run
        if time.time() - record.update_timestamp.timestamp() > GRACE:
            try:
                with sign_of_life(instance, run.run_id).acquire(blocking=False):
                    instance.report_run_failed(run, "Its process is gone. The next run carries on from here.")
                    dead += 1
            except Timeout:
                pass
    return dead
