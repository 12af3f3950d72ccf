"""What `corecast ui` does by itself: the daily refresh, and the sensors."""

import os
import time
from datetime import UTC, datetime, timedelta

import dagster as dg

from corecast.core_earnings.order import scheduled_order
from corecast.llm.batches import Batches
from corecast.llm.messages import dig
from corecast.llm.session import Session
from corecast.llm.store import FOLDER
from corecast.periods import fiscal_year_of
from corecast.refresh import first_touched_year, first_year, own_files
from corecast.settings import Settings, load
from corecast.warehouse import Warehouse
from corecast_app.jobs import (
    COMPLETE_TAG,
    FILES_TAG,
    build_tables,
    covering,
    read_filings,
    refresh_sources,
    standing,
)
from corecast_resources.history import forget_old_runs
from corecast_resources.liveness import GOING, fail_dead_runs

BATCH_LIFE = timedelta(days=31)  # a day to finish, and 30 for which its results are kept
TRY_TAG = "corecast/try"  # of the daily refresh: 0, and one more after each failure
FIRST_PAUSE = 900  # seconds; the SEC lifts a block after ten minutes


def _latest(instance: dg.DagsterInstance, job: str) -> dg.RunRecord | None:
    return next(iter(instance.get_run_records(dg.RunsFilter(job_name=job), limit=1)), None)


def _all_years(settings: Settings) -> dict[str, str]:
    first, last = first_year(Warehouse(settings.home)), fiscal_year_of(settings.today)
    return covering(settings, first, last, complete=True)


@dg.schedule(
    job=refresh_sources,
    cron_schedule=os.environ.get("CORECAST_SCHEDULE") or Settings.model_fields["schedule"].default,
    execution_timezone="America/New_York",
    default_status=dg.DefaultScheduleStatus.RUNNING,
)
def daily_refresh(context: dg.ScheduleEvaluationContext) -> dg.RunRequest | dg.SkipReason:
    """Download what EDGAR's index shows to be new."""
    if not Warehouse(load().home).path.exists():
        return dg.SkipReason("This home is empty. Fill it with `corecast run` first.")
    waiting = dg.RunsFilter(job_name=refresh_sources.name, statuses=[dg.DagsterRunStatus.QUEUED, *GOING])
    if any(TRY_TAG in run.tags for run in context.instance.get_runs(waiting)):
        return dg.SkipReason("The last refresh is still to finish.")
    return dg.RunRequest(tags={TRY_TAG: "0"})


@dg.sensor(job=refresh_sources, minimum_interval_seconds=60, default_status=dg.DefaultSensorStatus.RUNNING)
def failed_refresh(context: dg.SensorEvaluationContext) -> dg.RunRequest | dg.SkipReason:
    """Try a failed daily refresh again, after pauses that double. A laptop wakes before its network does."""
    last = _latest(context.instance, refresh_sources.name)
    if last and last.dagster_run.is_failure and TRY_TAG in last.dagster_run.tags:
        tries = int(last.dagster_run.tags[TRY_TAG])
        if time.time() - last.create_timestamp.timestamp() > FIRST_PAUSE * 2**tries:
            return dg.RunRequest(tags={TRY_TAG: str(tries + 1)})
    return dg.SkipReason("No refresh is due again.")


@dg.run_status_sensor(
    run_status=dg.DagsterRunStatus.SUCCESS,
    monitored_jobs=[refresh_sources],
    request_job=build_tables,
    minimum_interval_seconds=5,
    default_status=dg.DefaultSensorStatus.RUNNING,
)
def new_filings(context: dg.RunStatusSensorContext) -> dg.RunRequest | dg.SkipReason:
    """After the daily refresh, build the fiscal years that it touched, and the later ones that they train."""
    if TRY_TAG not in context.dagster_run.tags:
        return dg.SkipReason("Whoever started that refresh builds the tables.")
    settings, last = load(), _latest(context.instance, build_tables.name)
    if not (
        last and last.dagster_run.is_success and last.dagster_run.tags.get(COMPLETE_TAG) == standing(settings)
    ):
        return dg.RunRequest(tags=_all_years(settings))
    first = first_touched_year(Warehouse(settings.home), last.create_timestamp.timestamp())
    if first is None and not settings.scheduled_llm:
        return dg.SkipReason("No company has filed since the last build.")
    this_year = fiscal_year_of(settings.today)
    return dg.RunRequest(tags=covering(settings, first or this_year, this_year, complete=True))


@dg.run_status_sensor(
    run_status=dg.DagsterRunStatus.SUCCESS,
    monitored_jobs=[build_tables],
    request_job=read_filings,
    default_status=dg.DefaultSensorStatus.RUNNING,
)
def scheduled_readings(context: dg.RunStatusSensorContext) -> dg.RunRequest | dg.SkipReason:
    """With `scheduled_llm` set, read the latest 10-Ks after the daily build. It is a run of its own, so that
    a spent quota never holds up the forecasts."""
    settings = load()
    is_daily = context.dagster_run.tags.get("dagster/sensor_name") == new_filings.name
    if not (is_daily and (order := scheduled_order(settings))):
        return dg.SkipReason("Only the daily build is followed by readings, and only with scheduled_llm set.")
    this_year = fiscal_year_of(settings.today)
    return dg.RunRequest(
        run_config={"resources": {"llm": {"config": order.config()}}},
        # These years hold a living company's latest 10-K.
        tags=covering(settings, this_year - 2, this_year, complete=False),
    )


@dg.sensor(minimum_interval_seconds=60, default_status=dg.DefaultSensorStatus.RUNNING)
def dead_runs(context: dg.SensorEvaluationContext) -> dg.SkipReason:
    """Mark as failed the runs whose process is gone. One would block Dagster's queue for good."""
    return dg.SkipReason(f"{fail_dead_runs(context.instance)} runs had died.")


@dg.sensor(minimum_interval_seconds=3600, default_status=dg.DefaultSensorStatus.RUNNING)
def old_runs(context: dg.SensorEvaluationContext) -> dg.SkipReason:
    """Delete Dagster's records of old runs that a later one has repeated. A build leaves megabytes."""
    return dg.SkipReason(f"{forget_old_runs(context.instance)} runs were deleted.")


@dg.sensor(job=build_tables, minimum_interval_seconds=60, default_status=dg.DefaultSensorStatus.RUNNING)
def changed_files(context: dg.SensorEvaluationContext) -> dg.RunRequest | dg.SkipReason:
    """Rebuild when a file of prices, factors or analysts' forecasts changes."""
    settings = load()
    builds = context.instance.get_runs(dg.RunsFilter(job_name=build_tables.name), limit=20)
    seen = next((run.tags[FILES_TAG] for run in builds if FILES_TAG in run.tags), None)
    if seen in (None, own_files(settings)) or not Warehouse(settings.home).path.exists():
        return dg.SkipReason("No file has changed since the last build.")
    return dg.RunRequest(tags=_all_years(settings))


@dg.sensor(job=build_tables, minimum_interval_seconds=300, default_status=dg.DefaultSensorStatus.RUNNING)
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
    tags = _all_years(settings)
    return [
        dg.RunRequest(run_config={"resources": {"llm": {"config": order | unsent}}}, tags=tags)
        for order in {repr(order): order for order in orders if order.get("batch")}.values()
    ]
