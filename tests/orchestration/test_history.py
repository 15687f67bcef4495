"""These lean on how Dagster works inside, so they must fail when an upgrade changes that."""

import inspect

import dagster as dg
from dagster._daemon import backfill, controller

from flight_delays.orchestration.history import quick_events
from flight_delays.orchestration.instance import prepare_instance


def test_events_are_neither_synced_nor_checkpointed_one_by_one_and_all_are_kept(home):
    folder = prepare_instance(home)
    log = folder / "history" / "runs" / "index.db-wal"
    with dg.DagsterInstance.from_config(str(folder)) as instance:
        with quick_events(instance):
            instance.report_runless_asset_event(dg.AssetMaterialization("month"))
            assert log.stat().st_size
            with instance.event_log_storage.index_connection() as db:
                assert db.exec_driver_sql("pragma synchronous").scalar() == 1
            with instance.event_log_storage.index_connection() as again:
                assert again.engine is db.engine
        assert not log.exists()
        assert instance.get_latest_materialization_event(dg.AssetKey("month"))


def test_the_daemon_looks_for_backfills_and_runs_within_seconds(home, monkeypatch):
    monkeypatch.setattr(controller, "DEFAULT_DAEMON_INTERVAL_SECONDS", 30)
    with dg.DagsterInstance.from_config(str(prepare_instance(home))) as instance:
        assert instance.run_coordinator.dequeue_interval_seconds == 1
    assert controller.DEFAULT_DAEMON_INTERVAL_SECONDS == 3
    loop = inspect.getsource(backfill.execute_backfill_iteration_loop)
    assert "controller import DEFAULT_DAEMON_INTERVAL_SECONDS" in loop
