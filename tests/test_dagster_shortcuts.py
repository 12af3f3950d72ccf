"""Our quicker ways through Dagster give what its own do."""

from contextlib import nullcontext
from datetime import UTC, datetime
from itertools import islice

import dagster as dg
import pytest
from dagster._core.instance.runs.run_domain import RunDomain

from corecast_resources import event_log, partitions
from corecast_resources.event_log import kept_open


@pytest.mark.parametrize("ascending", [True, False])
@pytest.mark.parametrize("cron", [partitions.EACH_JUNE, "0 0 1 7 *"])
def test_fiscal_years_are_counted_as_dagster_finds_them(cron, ascending):
    for year in (1900, 1993, 2024):
        for seconds in (-1e7, -1, -0.5, 0, 0.5, 1, 3600, 2e7):
            asked = datetime(year, 6, 1, tzinfo=UTC).timestamp() + seconds, cron, "UTC", ascending
            assert list(islice(partitions._ticks(*asked), 3)) == list(islice(partitions._search(*asked), 3))


def test_events_stored_together_read_as_those_stored_one_by_one(tmp_path, monkeypatch):
    @dg.asset(partitions_def=partitions.FISCAL_YEARS, backfill_policy=dg.BackfillPolicy.single_run())
    def yearly() -> None:
        pass

    def recorded(folder, quickly):
        folder.mkdir()
        with dg.DagsterInstance.local_temp(str(folder), {"telemetry": {"enabled": False}}) as instance:
            with kept_open(instance) if quickly else nullcontext():
                run = dg.materialize([yearly], instance=instance, tags=partitions.year_tags(2020)).run_id
            made = instance.fetch_materializations(yearly.key, limit=100).records
            entry = instance.get_asset_records([yearly.key])[0].asset_entry
            assert entry.last_materialization_record == made[0] and entry.last_run_id == run
            tags = instance.get_event_tags_for_asset(yearly.key)
            in_run = [each.dagster_event_type for each in instance.all_logs(run)]
            return sorted(each.partition_key for each in made), len(tags), in_run

    ours = recorded(tmp_path / "together", True)
    monkeypatch.setattr(RunDomain, "_log_asset_planned_events", event_log._plan)
    assert ours == recorded(tmp_path / "alone", False) and ours[0][:2] == ["2020", "2021"] and ours[1]
