"""Scoring with recent operations: June is given as a file to a lake that ends in May."""

import gc
import shutil
import weakref
from datetime import UTC, date, datetime, timedelta

import numpy as np
import pytest

from flight_contracts.contract import ALLOW_LISTS
from flight_delays import Predictor, UserError
from flight_delays.home import Home
from flight_delays.lake.manifest import read_manifest, write_manifest
from flight_delays.periods import days_in
from flight_delays.prediction import predictor as predicting
from flight_delays.prediction import recent
from flight_delays.prediction.flights import as_schedule, parse_flights
from flight_delays.prediction.loading import load_operations
from flight_delays.prediction.schedule import from_records
from flight_delays.server.models import CurrentModels, Unready
from tests import airline
from tests.flights import as_csv, scheduled
from tests.reports import as_reply
from tests.support import query, records

TODAY, NOW = date(2019, 6, 20), datetime(2019, 6, 20, 17, 0, tzinfo=UTC)
# The columns that become known so many minutes after a flight leaves.
KNOWN = {
    0: ("Tail_Number", "DepTime", "DepDelay", "Cancelled", "CancellationCode"),
    12: ("TaxiOut", "WheelsOff"),
    airline.BLOCK: ("WheelsOn", "TaxiIn", "ArrTime", "ArrDelay", "ActualElapsedTime", "AirTime"),
}


def as_it_stood(row):
    leaves = scheduled(row["FlightDate"], int(row["CRSDepTime"]), row["Origin"])
    left = leaves + timedelta(minutes=float(row.get("DepDelay", 0)))
    later = [
        n for after, names in KNOWN.items() if left + timedelta(minutes=after) >= NOW for n in names
    ]
    return {
        name: value for name, value in row.items() if name not in later and "Delay" not in name[4:]
    } | {name: row[name] for name in ("DepDelay", "ArrDelay") if name in row and name not in later}


def asked(*days):
    names = ("FlightDate", "Reporting_Airline", "Origin", "Dest", "CRSDepTime")
    number = "Flight_Number_Reporting_Airline"
    return [{name: row[name] for name in (*names, number)} for row in airline.flights(days)]


@pytest.fixture(scope="module")
def until_may(trained, tmp_path_factory):
    home = Home(tmp_path_factory.mktemp("until-may") / "home")
    shutil.copytree(trained.root, home.root)
    manifest = read_manifest(home)
    del manifest["months"]["2019-06"]
    for table in manifest["tables"].values():
        table["files"].pop("2019-06", None)
    write_manifest(home, manifest)
    return home


@pytest.fixture(scope="module")
def files(tmp_path_factory):
    folder = tmp_path_factory.mktemp("recent")
    rows = airline.flights(days_in("2019-06")[: TODAY.day])
    (folder / "operations.csv").write_text(as_csv(map(as_it_stood, rows)))
    reports = [row for row in airline.reports(["2019-06"]) if row["valid"] < "2019-06-20 17"]
    (folder / "asos.csv").write_text(as_reply(reports))
    return folder / "operations.csv", folder / "asos.csv"


@pytest.fixture
def predict(until_may, files, monkeypatch):
    """With the operations first changed by some SQL, as if the file had been so."""

    def run(flights, *changes, as_of=NOW):
        def changed(*arguments, load=predicting.with_operations):
            facts, seen = load(*arguments)
            for change in changes:
                facts.db.execute(change.format("recent_fact_flight"))
            return facts, seen

        with monkeypatch.context() as patch:
            patch.setattr(predicting, "with_operations", changed)
            return Predictor(until_may.root, *files, as_of).predict(flights)

    return run


def test_predict_computes_the_features_that_training_did(trained, until_may, files):
    """Tomorrow's flights are not in the operations, so they come from the schedule alone."""
    typed = from_records(asked(TODAY, TODAY + timedelta(1)))
    schedule = as_schedule(parse_flights(typed, {}, {}))
    found = Predictor(until_may.root, *files, NOW).features(
        schedule, np.full(len(typed), "", object)
    )
    assert {some.model for some in found} == set(ALLOW_LISTS)
    assert sum(typed[n].date > str(TODAY) for n in found[1].places) > 10
    for some in found:
        rows = records(trained, f"from features_{some.model} where flight_date >= '{TODAY}'")
        stored = {(str(row["flight_date"]), str(row["flight_number"])): row for row in rows}
        assert set(some.features) == {feature.name for feature in ALLOW_LISTS[some.model]}
        for name, values in some.features.items():
            expected = [stored[typed[n].date, typed[n].number][name] for n in some.places]
            np.testing.assert_array_equal(values, np.array(expected, np.float32), name)


def test_each_flight_gets_the_sharpest_model_that_its_cutoff_allows_and_the_backtests_chance(
    trained, predict
):
    tested = dict(
        query(
            trained,
            "select (flight_date, flight_number, model), probability from predictions "
            f"where flight_date >= '{TODAY}'",
        )
    )
    for row in predict(asked(TODAY, TODAY + timedelta(1))):
        leaves = scheduled(str(row["date"]), int(row["time"].replace(":", "")), row["origin"])
        hours = (leaves - NOW) / timedelta(hours=1)
        assert "lack" not in row["note"], row
        assert row["model"] == (
            "two_hour" if hours <= 2 else "day_ahead" if hours <= 24 else "planning"
        )
        assert ("after the operations end" in row["note"]) == (hours > 2)
        chance = tested.get((row["date"], row["flight_number"], row["model"]))
        assert chance is None or row["probability"] == pytest.approx(chance, abs=1e-4)


def test_without_a_number_or_the_other_flights_it_is_found_in_the_operations(predict):
    flight = asked(TODAY)[2]
    whole = predict(asked(TODAY))[2]
    del flight["Flight_Number_Reporting_Airline"]
    assert predict([flight]) == [whole | {"flight_number": None}]
    assert whole["model"] == "two_hour"


def test_by_default_the_operations_end_at_their_last_departure(predict):
    assert "at 2019-06-20 16:" in predict(asked(TODAY), as_of=None)[-1]["note"]


@pytest.mark.parametrize(
    ("change", "lack"),
    [
        ("delete from {} where day(flight_date) < 15", "lack flights in the last 14 days"),
        ("delete from {} where carrier_code = 'UA'", "lack flights"),
        ("delete from {} where day(flight_date) = 20 and dep_utc is null", "day's schedule lacks"),
        ("update {} set dep_utc = null where day(flight_date) = 18", "lack outcomes"),
        ("update {} set dep_utc = null where day(flight_date) > 18", "the last hours' outcomes"),
        (
            "update {} set dep_utc = null, cancelled = null "
            "where day(flight_date) >= 18 and origin = 'ORD'",
            "the last hours' outcomes",
        ),
        ("update {} set tail_number = null", "lack tail numbers"),
        ("update {} set arr_utc = null", "lack arrival times"),
    ],
)
def test_a_fragment_is_never_taken_for_the_whole(until_may, predict, change, lack):
    flight = asked(TODAY)[7:8]
    (answer,) = predict(flight, change)
    assert lack in answer["note"]
    assert [answer | {"note": ""}] == Predictor(until_may.root).predict(flight)


def test_a_later_as_of_does_not_make_old_operations_fresh(predict):
    found = predict(asked(TODAY), as_of=NOW + timedelta(hours=4))
    assert found[-1]["model"] == "day_ahead"
    assert "at 2019-06-20 18:" in found[-1]["note"]


def test_one_stray_outcome_does_not_move_the_end(until_may, tmp_path):
    rows = airline.flights(days_in("2019-06")[: TODAY.day])
    (tmp_path / "recent.csv").write_text(as_csv([*map(as_it_stood, rows[:-1]), rows[-1]]))
    found = Predictor(until_may.root, tmp_path / "recent.csv").predict(asked(TODAY))
    assert "at 2019-06-20 16:" in found[-2]["note"]


def test_flights_that_the_operations_do_not_list_are_never_read_as_overdue(predict):
    flights, number = asked(TODAY), "Flight_Number_Reporting_Airline"
    codeshares = [flight | {number: 5000 + n} for n, flight in enumerate(flights)]
    unlisted = [flights[0] | {"CRSDepTime": f"11{n:02}", number: n} for n in range(30)]
    alone, found = predict(flights), predict([*flights, *codeshares, *unlisted])
    assert [row["probability"] for row in found[:-30]] == [row["probability"] for row in alone] * 2
    assert {(row["model"], "is not in them" in row["note"]) for row in found[-30:]} == {
        ("planning", True)
    }


def test_one_flight_is_not_tomorrows_schedule(predict):
    (answer,) = predict(asked(TODAY + timedelta(1))[:1])
    assert (answer["model"], "schedule lacks" in answer["note"]) == ("planning", True)


def test_a_feed_that_stopped_this_morning_serves_only_day_ahead(predict):
    (answer,) = predict(
        asked(TODAY)[3:4],
        "update {} set dep_utc = null where day(flight_date) = 20",
        as_of=NOW + timedelta(hours=1),
    )
    assert (answer["model"], "last hours' outcomes" in answer["note"]) == ("day_ahead", True)


def test_calibration_rolls_on_through_the_operations(trained, until_may, files):
    def chances(newest):
        predictor = Predictor(until_may.root, *files, NOW)
        predictor._db.execute("create table kept as from model_outcomes")
        predictor._db.execute(
            f"create or replace view model_outcomes as from kept where known_date < '{newest}'"
        )
        return [row["probability"] for row in predictor.predict(asked(TODAY))]

    assert chances("2019-06-10") == pytest.approx(chances("2019-07-01"), abs=0.003)


def test_operations_that_cannot_be_read_say_why(until_may, tmp_path):
    (tmp_path / "notes.csv").write_text("date,origin,dest\n2019-06-01,JFK,ORD\n")
    with pytest.raises(UserError, match=r"(?s)could not be loaded.*no column for the carrier"):
        Predictor(until_may.root, tmp_path / "notes.csv")


def test_a_server_recovers_when_the_operations_come_back_unchanged(until_may, files):
    models, away = CurrentModels(until_may, *files), files[0].with_suffix(".away")
    with models.hold():
        files[0].rename(away)
    try:
        with pytest.raises(Unready, match="does not exist"), models.hold():
            pass
    finally:
        away.rename(files[0])
    with models.hold() as predictor:
        assert isinstance(predictor, Predictor)


def test_weather_rows_that_are_left_out_are_told_of(home, files, tmp_path, caplog):
    *rows, last = files[1].read_text().splitlines()
    (tmp_path / "asos.csv").write_text("\n".join([*rows, f"?{last}"]))
    load_operations(home, files[0], tmp_path / "asos.csv")
    assert "1 of 497 rows of asos.csv were left out" in caplog.text


def test_no_world_or_predictor_waits_for_the_cycle_collector(until_may, files, monkeypatch):
    worlds = []

    def load_world(*arguments, load=recent.load_world):
        worlds.append(weakref.ref(world := load(*arguments)))
        return world

    monkeypatch.setattr(recent, "load_world", load_world)
    unlisted = asked(TODAY)[-1] | {"Flight_Number_Reporting_Airline": "9999", "CRSDepTime": "1401"}
    gc.disable()
    try:
        predictor = Predictor(until_may.root, *files, NOW)
        assert predictor.predict([unlisted])[0]["model"] != "planning"
        assert [world() is None for world in worlds] == [False, True]
        del predictor
        assert worlds[0]() is None
    finally:
        gc.enable()
