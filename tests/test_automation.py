"""What the sensors ask for, and which of Dagster's records stay."""

from datetime import date, timedelta
from pathlib import Path

import dagster as dg
import pytest

from corecast.home.warehouse import HomeWarehouse
from corecast.settings import load
from corecast_app import automation
from corecast_app.instance import dagster_home
from corecast_app.jobs import covering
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


def test_a_file_that_changed_before_the_first_tick_is_built_once(instance, tmp_path, monkeypatch):
    (file := tmp_path / "analysts.csv").write_text("before")
    monkeypatch.setenv("CORECAST_ANALYSTS", str(file))
    ran(instance, "build_tables", covering(load(), 2009, 2020, complete=True))
    assert isinstance(asks(automation.changed_files, instance), dg.SkipReason)
    file.write_text("and after")
    ran(instance, "build_tables", asks(automation.changed_files, instance).tags, dg.DagsterRunStatus.STARTED)
    assert isinstance(asks(automation.changed_files, instance), dg.SkipReason)


def test_a_new_fiscal_year_or_setting_is_built_though_nobody_filed(instance, monkeypatch):
    refresh = ran(instance, "refresh_sources", tick(instance).tags)
    event = dg.DagsterEvent("PIPELINE_SUCCESS", "refresh_sources")

    def years_built_on(day):
        monkeypatch.setattr("corecast.settings.Settings.today", day)
        answer = automation.new_filings(dg.build_run_status_sensor_context("any", event, instance, refresh))
        if isinstance(answer, dg.SkipReason):
            return None
        ran(instance, "build_tables", answer.tags)
        return [answer.tags[tag] for tag in history.RANGE_TAGS]

    assert years_built_on(date(2021, 5, 30)) == ["2008", "2020"]
    assert years_built_on(date(2021, 5, 31)) is None
    assert years_built_on(date(2021, 6, 10)) == ["2008", "2021"]
    monkeypatch.setenv("CORECAST_TRADING_COST", "3")
    assert years_built_on(date(2021, 6, 10)) == ["2008", "2021"]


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
