"""What `corecast ui` does by itself: the daily refresh, and the sensors.

Each says why it did nothing in its tick, and why it started a run in that run's `corecast/why` tag.
"""

import os
import time
from collections.abc import Callable
from datetime import UTC, datetime, timedelta
from inspect import getdoc
from typing import Any

import dagster as dg

from corecast.base.periods import fiscal_year_of
from corecast.core_earnings.readings.order import scheduled_order
from corecast.home.state import build_inputs, user_files
from corecast.home.warehouse import HomeWarehouse
from corecast.llm.batches import Batches
from corecast.llm.messages import dig
from corecast.llm.session import Session
from corecast.llm.store import FOLDER
from corecast.settings import Settings, load
from corecast.store.ledger import RunLedger
from corecast_app.jobs import build_tables, read_filings, refresh_sources
from corecast_resources.history import forget_old_runs
from corecast_resources.liveness import GOING, fail_dead_runs
from corecast_resources.partitions import year_tags

BATCH_LIFE = timedelta(days=31)  # a day to finish, and 30 for which its results are kept
TRY_TAG = "corecast/try"  # of the daily refresh: 0, and one more after each failure
WHY_TAG, SENSOR_TAG = "corecast/why", "dagster/sensor_name"
FIRST_PAUSE = 900  # seconds; the SEC lifts a block after ten minutes

Answer = dg.RunRequest | dg.SkipReason


def _sensor(seconds: int, job: Any = None) -> Callable[[Callable[..., Any]], dg.SensorDefinition]:
    """A sensor that starts switched on, and that the UI describes by its docstring."""
    return lambda function: dg.sensor(
        job=job,
        description=getdoc(function),
        minimum_interval_seconds=seconds,
        default_status=dg.DefaultSensorStatus.RUNNING,
    )(function)


def _once_after(
    context: dg.SensorEvaluationContext,
    what: str,
    runs: dg.RunsFilter,
    tag: str | None,
    decide: Callable[[], Answer],
) -> Answer:
    """`decide`, once for the latest of these runs that has the tag. Until the next, each tick repeats why."""
    records = context.instance.get_run_records(runs, limit=20)
    if not (last := next((each for each in records if not tag or tag in each.dagster_run.tags), None)):
        return dg.SkipReason(f"No {what} has finished yet.")
    seen, _, outcome = (context.cursor or "").partition(" ")
    if seen == last.dagster_run.run_id:
        return dg.SkipReason(outcome)
    answer = decide()
    why = (
        answer.skip_message
        if isinstance(answer, dg.SkipReason)
        else f"A run was started: {answer.tags[WHY_TAG]}."
    )
    outcome = f"After the {what} of {last.create_timestamp:%d %b %Y, %H:%M} UTC: {why}"
    context.update_cursor(f"{last.dagster_run.run_id} {outcome}")
    return dg.SkipReason(outcome) if isinstance(answer, dg.SkipReason) else answer


@dg.schedule(
    job=refresh_sources,
    description="Download what EDGAR's index shows to be new.",
    cron_schedule=os.environ.get("CORECAST_SCHEDULE") or Settings.model_fields["schedule"].default,
    execution_timezone="America/New_York",
    default_status=dg.DefaultScheduleStatus.RUNNING,
)
def daily_refresh(context: dg.ScheduleEvaluationContext) -> Answer:
    if not HomeWarehouse(load().home).path.exists():
        return dg.SkipReason("This home is empty. Fill it with `corecast run` first.")
    waiting = dg.RunsFilter(job_name=refresh_sources.name, statuses=[dg.DagsterRunStatus.QUEUED, *GOING])
    if any(TRY_TAG in run.tags for run in context.instance.get_runs(waiting)):
        return dg.SkipReason("The last refresh is still to finish.")
    return dg.RunRequest(tags={TRY_TAG: "0", WHY_TAG: "the daily refresh is due"})


@_sensor(60, refresh_sources)
def failed_refresh(context: dg.SensorEvaluationContext) -> Answer:
    """Try a failed daily refresh again, after pauses that double. A laptop wakes before its network does."""
    last = next(
        iter(context.instance.get_run_records(dg.RunsFilter(job_name=refresh_sources.name), limit=1)), None
    )
    if not (last and last.dagster_run.is_failure and TRY_TAG in last.dagster_run.tags):
        return dg.SkipReason("The latest refresh is no daily one that failed.")
    tries = int(last.dagster_run.tags[TRY_TAG])
    if (wait := last.create_timestamp.timestamp() + FIRST_PAUSE * 2**tries - time.time()) > 0:
        return dg.SkipReason(f"The daily refresh failed, and is tried again in {wait / 60:.0f} minutes.")
    return dg.RunRequest(tags={TRY_TAG: str(tries + 1), WHY_TAG: "the daily refresh failed"})


@_sensor(30, build_tables)
def new_filings(context: dg.SensorEvaluationContext) -> Answer:
    """After the daily refresh, build the tables if the ledger shows that any could be stale."""

    def decide() -> Answer:
        settings = load()
        warehouse = HomeWarehouse(settings.home)
        if RunLedger(warehouse).is_stale(build_inputs(settings, warehouse)):
            why = "filings, files, settings, code or tables differ from those of the last whole build"
        elif settings.scheduled_llm:
            why = "the scheduled readings follow a build"
        else:
            return dg.SkipReason("No company had filed, and nothing else had changed.")
        return dg.RunRequest(tags={WHY_TAG: why})

    refreshes = dg.RunsFilter(job_name=refresh_sources.name, statuses=[dg.DagsterRunStatus.SUCCESS])
    return _once_after(context, "daily refresh", refreshes, TRY_TAG, decide)


@_sensor(60, read_filings)
def scheduled_readings(context: dg.SensorEvaluationContext) -> Answer:
    """With `scheduled_llm` set, read the latest 10-Ks after the daily build. It is a run of its own, so that
    a spent quota never holds up the forecasts."""

    def decide() -> Answer:
        if not (order := scheduled_order(settings := load())):
            return dg.SkipReason("No 10-K is read, as scheduled_llm is not set.")
        return dg.RunRequest(
            run_config={"resources": {"llm": {"config": order.config()}}},
            # These years hold a living company's latest 10-K.
            tags=year_tags(fiscal_year_of(settings.today) - 2) | {WHY_TAG: "scheduled_llm is set"},
        )

    builds = dg.RunsFilter(statuses=[dg.DagsterRunStatus.SUCCESS], tags={SENSOR_TAG: new_filings.name})
    return _once_after(context, "daily build", builds, None, decide)


@_sensor(60)
def dead_runs(context: dg.SensorEvaluationContext) -> dg.SkipReason:
    """Mark as failed the runs whose process is gone. One would block Dagster's queue for good."""
    return dg.SkipReason(f"{fail_dead_runs(context.instance)} runs had died.")


@_sensor(3600)
def old_runs(context: dg.SensorEvaluationContext) -> dg.SkipReason:
    """Delete Dagster's records of old runs that a later one has repeated. A build leaves megabytes."""
    return dg.SkipReason(f"{forget_old_runs(context.instance)} runs were deleted.")


@_sensor(60, build_tables)
def changed_files(context: dg.SensorEvaluationContext) -> Answer:
    """Rebuild when a file of prices, factors or analysts' forecasts changes."""
    settings = load()
    warehouse, files = HomeWarehouse(settings.home), user_files(settings)
    if not (warehouse.path.exists() and RunLedger(warehouse).have_changed(files)):
        return dg.SkipReason("No file has changed since the last build.")
    if context.cursor == files:
        return dg.SkipReason("A build has been started for the files as they are now.")
    context.update_cursor(files)
    return dg.RunRequest(tags={WHY_TAG: "a file of prices, factors or analysts' forecasts changed"})


@_sensor(300, build_tables)
def finished_batches(context: dg.SensorEvaluationContext) -> list[dg.RunRequest] | dg.SkipReason:
    """Collect the LLM batches that have finished. It sends no request, so it spends nothing."""
    settings = load()
    folder = settings.home / FOLDER
    if not any(folder.glob("batches/*.json")) or not Batches(Session(settings, settings.home)).collect():
        return dg.SkipReason("No batch has finished.")
    recent = dg.RunsFilter(job_name=build_tables.name, created_after=datetime.now(UTC) - BATCH_LIFE)
    orders = [
        dig(dict(run.run_config), "resources", "llm", "config") or {}
        for run in context.instance.get_runs(recent)
    ]
    # The same orders again, with whatever is still unanswered written to a file instead of being sent.
    unsent = {"batch": False, "export_requests": str(folder / "unsent.jsonl")}
    tags = {WHY_TAG: "an LLM batch finished"}
    return [
        dg.RunRequest(run_config={"resources": {"llm": {"config": order | unsent}}}, tags=tags)
        for order in {repr(order): order for order in orders if order.get("batch")}.values()
    ]
