"""Two machines and one lake. Each home stands for a machine: they share no file lock."""

import logging
from concurrent.futures import ThreadPoolExecutor
from threading import Event

import pytest

from flight_contracts.tables import FEATURE_TABLES
from flight_delays.errors import UserError
from flight_delays.lake import delta, lease, vacuum
from flight_delays.lake.lock import is_being_written
from flight_delays.lake.staging import Staged
from flight_delays.lake.writer import open_writer
from flight_delays.storage.blob import Blob
from tests.servers.processes import wait_for
from tests.support import query, stored_home

TABLE = FEATURE_TABLES["day_ahead"]


@pytest.fixture
def machines(storage, tmp_path):
    url = storage.new_url()
    return [stored_home(tmp_path / str(n), url) for n in range(4)]


@pytest.fixture
def asleep(monkeypatch):
    """Leases are short, and nothing renews them in the background."""
    monkeypatch.setattr(lease, "TERM_SECONDS", 0.3)
    monkeypatch.setattr(lease.Thread, "run", _only_pool_threads(lease.Thread.run))


def _only_pool_threads(run):
    return lambda thread: None if "(keep)" in thread.name else run(thread)


def month(lake, period, weekday=1):
    return Staged(lake.staging, TABLE, period).write_rows([{"weekday": weekday}])


def write(home, period, weekday=1):
    with open_writer(home) as lake:
        lake.publish([month(lake, period, weekday)])


def rows(home):
    """As our readers see them, which must be what any other reader of the Delta table sees."""
    ours = query(home, f"select period, weekday from {TABLE.name} order by all")
    theirs = (
        delta.open_table(home.table(TABLE.name)).to_pyarrow_table(engine="datafusion").to_pylist()
    )
    assert ours == sorted((row["period"], row["weekday"]) for row in theirs)
    return ours


def test_machines_that_start_together_lose_no_month(machines, monkeypatch):
    monkeypatch.setattr(lease, "TERM_SECONDS", 6)
    periods = [f"2019-0{n}" for n in range(1, 5)]
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(write, machines, periods))
    assert rows(machines[0]) == [(period, 1) for period in periods]


def test_a_second_machine_waits_past_the_term_of_one_that_is_alive(machines, monkeypatch, caplog):
    monkeypatch.setattr(lease, "TERM_SECONDS", 1.5)
    caplog.set_level(logging.INFO)
    first, second, *_ = machines
    with ThreadPoolExecutor(1) as pool:
        with open_writer(first) as lake:
            waiting = pool.submit(write, second, "2019-01", 2)
            wait_for(lambda: "Waiting until it finishes" in caplog.text, "the second machine")
            Event().wait(2)
            lake.publish([month(lake, "2019-01")])
            assert not waiting.done()
        waiting.result()
    assert rows(first) == [("2019-01", 2)]


def test_a_run_elsewhere_can_be_seen_without_waiting(machines):
    with open_writer(machines[0]):
        assert is_being_written(machines[1])
    assert not is_being_written(machines[1])


def test_a_machine_that_wakes_after_its_term_writes_nothing(machines, asleep):
    first, second, *_ = machines
    with open_writer(first) as lake:
        write(second, "2019-02")
        with pytest.raises(UserError, match="Another run took over"):
            lake.publish([month(lake, "2019-01")])
    assert rows(second) == [("2019-02", 1)]


def test_one_that_wakes_in_the_middle_of_publishing_is_undone(machines, asleep, monkeypatch):
    first, second, third, _ = machines
    write(first, "2019-01")
    with open_writer(first) as sleeper, open_writer(second):
        # As if it had confirmed its lease just before it fell asleep.
        monkeypatch.setattr(sleeper, "confirm", lambda: None)
        with pytest.raises(UserError, match="Another run took over"):
            sleeper.publish([month(sleeper, "2019-01", 7)])
    assert query(second, f"select weekday from {TABLE.name}") == [(1,)]
    write(third, "2019-02")
    assert rows(second) == [("2019-01", 1), ("2019-02", 1)]


def test_one_that_wakes_in_its_vacuum_deletes_nothing(machines, asleep, monkeypatch):
    first, second, third, _ = machines
    write(first, "2019-01")

    def late(*arguments):
        write(second, "2019-02")
        return delta.roll_back(*arguments)

    monkeypatch.setattr(vacuum, "roll_back", late)
    with open_writer(first) as lake, pytest.raises(UserError, match="Another run took over"):
        vacuum.vacuum(lake, 0)
    write(third, "2019-03")
    assert rows(second) == [("2019-01", 1), ("2019-02", 1), ("2019-03", 1)]


def test_a_damaged_lease_is_taken_over_and_other_folders_are_left(machines, asleep):
    home = machines[0]
    home.lease.write_bytes(b"")
    (theirs := home.stored / "staging/report.csv").write_bytes(b"theirs")
    write(home, "2019-01")
    assert (rows(home), theirs.read_bytes()) == ([("2019-01", 1)], b"theirs")


def test_a_stray_commit_beside_ours_is_never_published(home):
    write(home, "2019-01")
    with open_writer(home) as lake:

        def with_a_stray(folder, parts):
            delta.commit_files(folder, [month(lake, "2019-01", 7)])
            delta.commit_files(folder, parts)

        with pytest.raises(UserError, match="Something else wrote"):
            lake.publish([month(lake, "2019-02")], {TABLE.name: with_a_stray})
    write(home, "2019-02")
    assert rows(home) == [("2019-01", 1), ("2019-02", 1)]


def test_a_commit_that_lacks_checked_rows_is_never_published(home):
    with open_writer(home) as lake, pytest.raises(UserError, match="rows that were checked"):
        parts = [month(lake, "2019-01"), month(lake, "2019-02")]
        lake.publish(parts, {TABLE.name: lambda folder, p: delta.commit_files(folder, p[:1])})
    assert not home.manifest.exists()


def test_a_server_that_ignores_conditions_is_refused(s3, home, monkeypatch):
    def unconditional(blob, _tag, data):
        blob.write_bytes(data)
        return blob.stat().tag

    monkeypatch.setattr(Blob, "write_if", unconditional)
    with pytest.raises(UserError, match="ignores conditional writes"):
        write(home.with_storage(s3.new_url()), "2019-01")
