"""What `corecast ui` does by itself: the daily refresh, and the sensors."""

import os
from datetime import UTC, datetime, timedelta

import dagster as dg

from corecast.core_earnings.order import scheduled_order
from corecast.fingerprints import code_version, fingerprint
from corecast.llm.batches import Batches
from corecast.llm.messages import dig
from corecast.llm.session import Session
from corecast.llm.store import FOLDER
from corecast.market.vendors import market_files
from corecast.periods import fiscal_year_of
from corecast.refresh import first_touched_year, first_year
from corecast.settings import Settings, load
from corecast.sources.archive import file_stamp
from corecast.warehouse import Warehouse
from corecast_app.jobs import CODE_TAG, build_tables, covering, read_filings, refresh_sources
from corecast_resources.liveness import fail_dead_runs

BATCH_LIFE = timedelta(days=31)  # a day to finish, and 30 for which its results are kept


@dg.schedule(
    job=refresh_sources,
    cron_schedule=os.environ.get("CORECAST_SCHEDULE") or Settings.model_fields["schedule"].default,
    execution_timezone="America/New_York",
    default_status=dg.DefaultScheduleStatus.RUNNING,
)
def daily_refresh() -> dg.RunRequest | dg.SkipReason:
    """Download what EDGAR's index shows to be new."""
    if not Warehouse(load().home).path.exists():
        return dg.SkipReason("This home is empty. Fill it with `corecast run` first.")
    return dg.RunRequest()


@dg.run_status_sensor(
    run_status=dg.DagsterRunStatus.SUCCESS,
    monitored_jobs=[refresh_sources],
    request_job=build_tables,
    minimum_interval_seconds=5,
    default_status=dg.DefaultSensorStatus.RUNNING,
)
def new_filings(context: dg.RunStatusSensorContext) -> dg.RunRequest | dg.SkipReason:
    """After the daily refresh, build the fiscal years that it touched, and the later ones that they train."""
    if "dagster/schedule_name" not in context.dagster_run.tags:
        return dg.SkipReason("Whoever started that refresh builds the tables.")
    settings = load()
    warehouse = Warehouse(settings.home)
    # After a failed or partial build, or an upgrade, any year may be out of date.
    last = context.instance.get_run_records(dg.RunsFilter(job_name=build_tables.name), limit=1)
    complete = (
        last and last[0].dagster_run.is_success and last[0].dagster_run.tags.get(CODE_TAG) == code_version()
    )
    first = first_touched_year(warehouse, last[0].start_time or 0) if complete else first_year(warehouse)
    if first is None and not settings.scheduled_llm:
        return dg.SkipReason("No company has filed since the last build.")
    this_year = fiscal_year_of(settings.today)
    return dg.RunRequest(tags=covering(first or this_year, this_year, complete=True))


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
        tags=covering(this_year - 2, this_year, complete=False),  # where a living company's latest 10-K is
    )


@dg.sensor(minimum_interval_seconds=60, default_status=dg.DefaultSensorStatus.RUNNING)
def dead_runs(context: dg.SensorEvaluationContext) -> dg.SkipReason:
    """Mark as failed the runs whose process is gone. Ten of them would block Dagster's queue for good."""
    return dg.SkipReason(f"{fail_dead_runs(context.instance)} runs had died.")


@dg.sensor(job=build_tables, minimum_interval_seconds=60, default_status=dg.DefaultSensorStatus.RUNNING)
def changed_files(context: dg.SensorEvaluationContext) -> dg.RunRequest | dg.SkipReason:
    """Rebuild when a file of prices, factors or analysts' forecasts changes."""
    settings = load()
    warehouse = Warehouse(settings.home)
    paths = [*market_files(settings), *filter(None, [settings.analysts])]
    before, now = context.cursor, fingerprint([file_stamp(path) for path in paths])
    context.update_cursor(now)
    if before in (None, now) or not paths or not warehouse.path.exists():
        return dg.SkipReason("No file has changed.")
    return dg.RunRequest(tags=covering(first_year(warehouse), fiscal_year_of(settings.today), complete=True))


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
    tags = covering(first_year(Warehouse(settings.home)), fiscal_year_of(settings.today), complete=True)
    return [
        dg.RunRequest(run_config={"resources": {"llm": {"config": order | unsent}}}, tags=tags)
        for order in {repr(order): order for order in orders if order.get("batch")}.values()
    ]
