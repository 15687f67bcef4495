import json
import threading

import pytest
from deltalake import DeltaTable

from flight_delays import UserError, connect
from flight_delays.home import Home
from flight_delays.lake import writer
from flight_delays.lake.writer import open_writer
from tests.flights import flight, write_archive
from tests.support import query

DELAYS = "select period, dep_delay from silver_flights order by all"


def delta_rows(home):
    """What a reader that knows only Delta sees."""
    rows = DeltaTable(home.table("silver_flights")).to_pyarrow_table(
        columns=["period", "dep_delay"], engine="datafusion"
    )
    return sorted(tuple(row.values()) for row in rows.to_pylist())


def test_a_month_is_replaced_whole_and_an_open_reader_keeps_its_moment(load, home, source):
    write_archive(source, "2019-01", [flight(delay=1), flight(number=2, delay=2)])
    write_archive(source, "2019-02", [flight("2019-02-01", delay=3)])
    load(home, source, ["2019-01", "2019-02"])
    reader = connect(home.root)

    write_archive(source, "2019-01", [flight(delay=4), flight(number=2, delay=5)])
    load(home, source, ["2019-01"])
    assert (
        query(home, DELAYS) == delta_rows(home) == [("2019-01", 4), ("2019-01", 5), ("2019-02", 3)]
    )
    assert reader.sql(DELAYS).fetchall() == [("2019-01", 1), ("2019-01", 2), ("2019-02", 3)]


def test_commits_that_never_reached_the_manifest_are_undone(load, home, source, monkeypatch):
    write_archive(source, "2019-01", [flight(delay=1)])
    load(home, source, ["2019-01"])
    write_archive(source, "2019-01", [flight(delay=2)])
    with monkeypatch.context() as patch:
        patch.setattr(writer, "write_manifest", lambda *_: 1 / 0)
        with pytest.raises(ZeroDivisionError):
            load(home, source, ["2019-01"])
    assert query(home, DELAYS) == [("2019-01", 1)]

    write_archive(source, "2019-02", [flight("2019-02-01", delay=3)])
    load(home, source, ["2019-02"])
    assert query(home, DELAYS) == delta_rows(home) == [("2019-01", 1), ("2019-02", 3)]


def test_a_second_writer_waits_and_says_so(home, caplog):
    caplog.set_level("INFO", "flight_delays")
    entered = threading.Event()

    def second():
        with open_writer(home):
            entered.set()

    with open_writer(home):
        threading.Thread(target=second).start()
        assert not entered.wait(0.5)
    assert entered.wait(30)
    assert "Another run is writing" in caplog.text


def test_a_home_may_have_any_characters_in_its_path(load, source, tmp_path):
    home = Home(tmp_path / "l'été [1] 100%20" / "a=b")
    write_archive(source, "2019-01", [flight(delay=1)])
    assert load(home, source, ["2019-01"], "features") == {"2019-01": None}
    assert query(home, "select dep_delay from fact_flight") == [(1,)]
    assert sorted(path.name for path in tmp_path.iterdir()) == ["l'été [1] 100%20", "source"]


def test_no_lake_and_a_newer_lake_are_refused(home):
    with pytest.raises(UserError, match="There is no lake in"):
        connect(home.root)
    home.manifest.parent.mkdir(parents=True)
    home.manifest.write_text(json.dumps({"format_version": 99}))
    with pytest.raises(UserError, match=r"has format 99.*Upgrade flight-delays"):
        connect(home.root)
