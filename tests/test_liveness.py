import time

import dagster as dg

from corecast_resources import liveness, project


def test_only_a_run_whose_process_is_gone_is_failed(tmp_path, monkeypatch):
    instance = dg.DagsterInstance.ephemeral(str(tmp_path))
    killed = instance.add_run(dg.DagsterRun(job_name="build_tables", status=dg.DagsterRunStatus.STARTED))
    assert liveness.fail_dead_runs(instance) == 0  # It may be just starting.
    monkeypatch.setattr(liveness, "GRACE", -1)

    @dg.asset(required_resource_keys={"settings"})
    def alive():
        return liveness.fail_dead_runs(instance)

    result = dg.materialize([alive], instance=instance, resources={"settings": project.settings})
    assert result.output_for_node("alive") == 1
    assert instance.get_run_by_id(killed.run_id).is_failure


def test_a_long_run_that_has_just_ended_its_last_step_is_not_failed(tmp_path, monkeypatch):
    instance = dg.DagsterInstance.ephemeral(str(tmp_path))
    run = instance.add_run(dg.DagsterRun(job_name="build_tables", status=dg.DagsterRunStatus.STARTED))
    later = time.time() + 2 * liveness.GRACE
    monkeypatch.setattr(time, "time", lambda: later)
    instance.report_engine_event("Finished steps", run)
    assert liveness.fail_dead_runs(instance) == 0
    later += 2 * liveness.GRACE
    assert liveness.fail_dead_runs(instance) == 1
