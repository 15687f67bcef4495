import dagster as dg
import pytest

from flight_delays.orchestration.automation import upkeep
from flight_delays.orchestration.liveness import alive, reap_dead_runs


@pytest.mark.parametrize("status", [dg.DagsterRunStatus.STARTED, dg.DagsterRunStatus.CANCELING])
def test_a_run_fails_once_nothing_holds_its_lock(home, status):
    with dg.DagsterInstance.ephemeral() as instance:
        run_id = instance.create_run_for_job(upkeep, status=status).run_id
        with alive(home, run_id):
            reap_dead_runs(instance, home)
        assert instance.get_run_by_id(run_id).status == status

        # What a killed process leaves.
        (home.running / run_id).touch()
        reap_dead_runs(instance, home)
        assert instance.get_run_by_id(run_id).is_finished
