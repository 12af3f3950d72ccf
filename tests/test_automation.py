"""What the sensors ask for, and which of Dagster's records stay."""

from datetime import date, timedelta
from pathlib import Path

import dagster as dg
import pytest

from corecast.evaluation.tables import EVAL_LEVELS
from corecast.home.state import build_inputs, user_files
from corecast.home.warehouse import HomeWarehouse
from corecast.settings import load
from corecast.store.ledger import RunLedger
from corecast.store.update import Update
from corecast_app import automation
from corecast_app.definitions import with_plugin
from corecast_app.instance import dagster_home
from corecast_resources import history

SUCCESS, FAILURE = dg.DagsterRunStatus.SUCCESS, dg.DagsterRunStatus.FAILURE


@pytest.fixture
def instance(tmp_path, monkeypatch):
    monkeypatch.setenv("CORECAST_HOME", str(tmp_path))
    HomeWarehouse(tmp_path).create()
    with dg.DagsterInstance.from_config(str(dagster_home(tmp_path))) as instance:
        yield instance


def ran(instance, job, tags, status=SUCCESS):
    return instance.add_run(dg.DagsterRun(job_name=job, tags=tags, status=status))


def tick(instance):
    return automation.daily_refresh(dg.build_schedule_context(instance))


def asks(sensor, instance):
    return sensor(dg.build_sensor_context(instance=instance))


def built():
    """Leave the ledger as a whole build would."""
    warehouse = HomeWarehouse(load().home)
    RunLedger(warehouse).begin("run", user_files(load()))
    RunLedger(warehouse).finish("run", build_inputs(load(), warehouse))


def test_a_file_that_changed_before_the_first_tick_is_built_once(instance, tmp_path, monkeypatch):
    (file := tmp_path / "analysts.csv").write_text("before")
    monkeypatch.setenv("CORECAST_ANALYSTS", str(file))
    built()
    context = dg.build_sensor_context(instance=instance)
    assert isinstance(automation.changed_files(context), dg.SkipReason)
    file.write_text("and after")
    assert [type(automation.changed_files(context)) for _ in range(2)] == [dg.RunRequest, dg.SkipReason]


def test_the_daily_refresh_is_followed_by_a_build_whenever_the_ledger_is_stale(instance, monkeypatch):
    context = dg.build_sensor_context(instance=instance)

    def builds_on(day):
        monkeypatch.setattr("corecast.settings.Settings.today", day)
        ran(instance, "refresh_sources", tick(instance).tags)
        answer = automation.new_filings(context)
        why = answer.skip_message if isinstance(answer, dg.SkipReason) else answer.tags[automation.WHY_TAG]
        assert why in automation.new_filings(context).skip_message  # later ticks repeat it
        built()
        return isinstance(answer, dg.RunRequest)

    ran(instance, "refresh_sources", {})  # whoever started that one builds the tables
    assert automation.new_filings(context).skip_message == "No daily refresh has finished yet."
    days = [date(2021, 6, day) for day in (1, 2, 10, 11)]  # a fiscal year opens in between
    assert [builds_on(day) for day in days] == [True, False, True, False]
    monkeypatch.setenv("CORECAST_TRADING_COST", "3")
    assert [builds_on(days[-1]) for _ in range(2)] == [True, False]
    HomeWarehouse(load().home).write(Update(EVAL_LEVELS), "a run from the launchpad")
    assert builds_on(days[-1])


def test_every_schedule_and_sensor_is_described():
    found = with_plugin(None)
    assert all(each.description for each in (*found.schedules, *found.sensors))


def test_refreshes_do_not_pile_up(instance):
    ran(instance, "refresh_sources", tick(instance).tags, dg.DagsterRunStatus.STARTING)
    assert isinstance(tick(instance), dg.SkipReason)


def test_only_a_failed_daily_refresh_is_tried_again_and_not_at_once(instance, monkeypatch):
    ran(instance, "refresh_sources", tick(instance).tags, FAILURE)
    assert isinstance(asks(automation.failed_refresh, instance), dg.SkipReason)
    monkeypatch.setattr(automation, "FIRST_PAUSE", -1)
    again = asks(automation.failed_refresh, instance)
    for tags, status in ((again.tags, SUCCESS), ({}, FAILURE)):
        ran(instance, "refresh_sources", tags, status)
        assert isinstance(asks(automation.failed_refresh, instance), dg.SkipReason)


def test_an_old_run_goes_whole_once_a_later_one_has_repeated_it(tmp_path, monkeypatch):
    @dg.asset(check_specs=[dg.AssetCheckSpec("key", asset="table")])
    def table():
        return dg.MaterializeResult(check_results=[dg.AssetCheckResult(passed=True)])

    def years(first, last):
        return dict(zip(history.RANGE_TAGS, (first, last), strict=True))

    with dg.DagsterInstance.from_config(str(dagster_home(tmp_path))) as instance:
        job = dg.Definitions([table], jobs=[dg.define_asset_job("job")]).resolve_job_def("job")
        first, second = (job.execute_in_process(instance=instance).run_id for _ in range(2))
        whole, _, recent, failed = (
            ran(instance, "build", years(*span), status).run_id
            for *span, status in (
                ("2009", "2020", SUCCESS),
                ("2019", "2020", SUCCESS),
                ("2018", "2020", SUCCESS),
                ("2009", "2020", FAILURE),
            )
        )
        assert history.forget_old_runs(instance) == 0
        monkeypatch.setattr(history, "KEPT", timedelta(0))
        assert history.forget_old_runs(instance) == 2
        assert set(instance.get_run_ids()) == {second, whole, recent, failed}
        assert not Path(instance.event_log_storage.path_for_shard(first)).exists()
        checks = instance.event_log_storage.get_asset_check_execution_history(*table.check_keys, limit=9)
        assert [check.run_id for check in checks] == [second]


def test_dagsters_settings_are_added_to_the_users_own(tmp_path):
    (tmp_path / "dagster").mkdir()
    (tmp_path / "dagster/dagster.yaml").write_text("python_logs:\n  python_log_level: ERROR")
    with dg.DagsterInstance.from_config(str(dagster_home(tmp_path))) as instance:
        assert instance.get_concurrency_config().run_queue_config.max_concurrent_runs == 1
        assert instance.python_log_level == "ERROR" and not instance.telemetry_enabled
