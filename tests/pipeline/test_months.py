from flight_delays.cli.status import read_status
from flight_delays.lake.manifest import read_manifest
from flight_delays.pipeline import run
from flight_delays.settings import Thresholds
from tests.flights import flight, write_archive
from tests.support import checks, fingerprints, query

DATA = ["bronze_flights", "silver_flights", "silver_rejects"]


def test_a_failing_month_publishes_nothing_and_the_others_go_on(load, home, source, monkeypatch):
    monkeypatch.setattr(run, "BATCH_MONTHS", 2)
    write_archive(source, "2019-01", [flight(), flight()])
    write_archive(source, "2019-02", [flight("2019-02-01")])
    write_archive(source, "2019-04", [flight("2019-04-01")])
    failures = load(home, source, ["2019-01", "2019-02", "2019-03", "2019-04"])
    assert [failure and failure["step"] for failure in failures.values()] == [
        *("silver", None, "landing", None)
    ]
    assert query(home, "select period from bronze_flights order by all") == [
        ("2019-02",),
        ("2019-04",),
    ]


def test_a_failed_reload_leaves_the_last_good_month(load, home, source):
    write_archive(source, "2019-01", [flight()])
    load(home, source, ["2019-01"])
    before = fingerprints(home, DATA)
    write_archive(source, "2019-01", [flight(), flight()])
    assert load(home, source, ["2019-01"])["2019-01"]["step"] == "silver"
    assert fingerprints(home, DATA) == before

    write_archive(source, "2019-01", [flight()])
    assert load(home, source, ["2019-01"]) == {"2019-01": None}
    assert checks(home, "2019-01")["rows_set_aside"]["status"] == "passed"


def test_only_what_is_stale_is_built(load, home, source):
    def versions():
        return [read_manifest(home)["tables"][name]["version"] for name in DATA[:2]]

    archive = write_archive(source, "2019-01", [flight()])
    load(home, source, ["2019-01"])
    archive.touch()
    load(home, source, ["2019-01"])
    assert versions() == [1, 1]
    load(home, source, ["2019-01"], checks=Thresholds(min_agreement=0.5))
    assert versions() == [1, 2]


def test_a_step_run_alone_reads_the_one_before_and_leaves_the_next_stale(load, home, source):
    write_archive(source, "2019-01", [flight(delay=1)])
    assert (
        "has no bronze yet"
        in load(home, source, ["2019-01"], steps=["silver"])["2019-01"]["message"]
    )
    for step in ("landing", "bronze", "silver"):
        assert load(home, source, ["2019-01"], steps=[step]) == {"2019-01": None}
    assert query(home, "select dep_delay from silver_flights") == [(1,)]

    write_archive(source, "2019-01", [flight(delay=2)])
    load(home, source, ["2019-01"], "landing")
    assert list(read_status(home)["months"][0]["steps"].values()) == [
        "ok",
        "stale",
        "stale",
        *["missing"] * 2,
    ]
