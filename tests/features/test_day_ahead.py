from collections import Counter
from datetime import datetime, time, timedelta

import pytest

from flight_contracts import contract
from flight_contracts.types import Column
from flight_delays.features import build, compute
from flight_delays.features.guard import check_columns
from flight_delays.home import Home
from flight_delays.periods import between
from tests.flights import flight, month_of_flights, write_archive
from tests.support import checks, fingerprints, query, records

MONTHS = between("1999-01", "1999-07")
GRAINS = {
    "route": ("origin_airport_id", "dest_airport_id"),
    "origin": ("origin_airport_id",),
    "carrier": ("carrier_dot_id",),
}
EXTRA = [
    flight("1999-07-05", 2400, "HNL", "DEN", number=90),
    flight("1999-07-05", number=91, CRSDepTime="0000", CRSArrTime="0000"),
    # Scheduled before the cutoff of the next one, and still on the ground then.
    flight("1999-07-10", 900, "IND", "DEN", number=92, delay=3000),
    flight("1999-07-12", 900, "IND", "DEN", number=93),
]


@pytest.fixture(scope="module")
def lake(load, tmp_path_factory):
    source, home = tmp_path_factory.mktemp("source"), Home(tmp_path_factory.mktemp("home"))
    for period in MONTHS:
        write_archive(source, period, month_of_flights(period, 8) + EXTRA * (period == MONTHS[-1]))
    assert not any(load(home, source, MONTHS, "features").values())
    return home


def test_every_rate_equals_one_worked_out_flight_by_flight(lake):
    history = records(lake, "from fact_flight where dep_del15 is not null")
    for row in records(lake, "from features_day_ahead")[::5]:
        assert row["cutoff_utc"] == row["sched_dep_utc"] - timedelta(hours=24)
        end = datetime.combine(row["cutoff_utc"].date(), time(), row["cutoff_utc"].tzinfo)
        for grain, keys in GRAINS.items():
            known = [
                (max(past["dep_utc"], past["sched_dep_utc"]), past["dep_del15"])
                for past in history
                if all(past[key] == row[key] for key in keys)
            ]
            for window, days in (("all", 9999), ("90d", 90)):
                labels = [late for at, late in known if end - timedelta(days) <= at < end]
                expected = pytest.approx(sum(labels) / len(labels)) if labels else None
                assert row[f"{grain}_late_rate_{window}"] == expected


def test_no_history_gives_null_and_a_flight_still_on_the_ground_is_not_history(lake):
    assert query(
        lake,
        "select route_late_rate_all, origin_late_rate_90d from features_day_ahead "
        "where flight_number in (90, 93)",
    ) == [(None, None), (None, None)]


def test_calendar_features(lake):
    assert query(
        lake,
        "select sched_dep_hour, weekday, month_of_year, days_from_holiday "
        "from features_day_ahead where flight_number in (90, 93) order by flight_number",
    ) == [(0, 1, 7, 1), (9, 1, 7, None)]


def test_cancelled_flights_count_as_congestion_and_have_no_label(lake):
    flights = records(lake, "from fact_flight where not schedule_unknown")
    leaving = Counter((f["flight_date"], f["origin"], f["sched_dep_hhmm"] // 100) for f in flights)
    landing = Counter((f["flight_date"], f["dest"], f["sched_arr_utc"].hour) for f in flights)
    rows = records(
        lake,
        "select a.*, origin, dest, sched_dep_hhmm, sched_arr_utc, cancelled "
        f"from features_day_ahead a join fact_flight using ({', '.join(contract.FEATURE_KEY)})",
    )
    assert len(rows) == len(flights)
    for row in rows:
        day = row["flight_date"]
        assert (
            row["origin_hour_departures"]
            == leaving[day, row["origin"], row["sched_dep_hhmm"] // 100]
        )
        assert row["dest_hour_arrivals"] == landing[day, row["dest"], row["sched_arr_utc"].hour]
        assert (row["dep_del15"] is None) == row["cancelled"]
    assert any(row["cancelled"] and row["origin_hour_departures"] > 1 for row in rows)


def test_a_recovered_schedule_is_left_out(lake):
    assert query(lake, "select count(*) from fact_flight where flight_number = 91") == [(1,)]
    assert query(lake, "from features_day_ahead where flight_number = 91") == []


@pytest.mark.parametrize(
    ("change", "check"),
    [
        (lambda world, rows: {"taxi_out_minutes": rows}, "no_banned_column"),
        (lambda world, rows: {"sched_block_minutes": world.dep_delay[rows]}, "no_leak_by_value"),
    ],
)
def test_faulty_features_publish_nothing(lake, load, monkeypatch, change, check):
    before, sound = fingerprints(lake, ["features_day_ahead"]), compute.congestion
    monkeypatch.setattr(compute, "congestion", lambda *args: sound(*args) | change(*args))
    failures = load(lake, "unused", [MONTHS[0]], steps=["features"], force=True)
    assert f"[{check}]" in failures[MONTHS[0]]["message"]
    assert checks(lake, MONTHS[0])[check]["status"] == "failed"
    assert fingerprints(lake, ["features_day_ahead"]) == before


def test_a_flight_with_no_features_fails_the_month(lake, load, monkeypatch):
    sound = build.as_table
    monkeypatch.setattr(build, "as_table", lambda *args: sound(*args).slice(1))
    load(lake, "unused", [MONTHS[0]], steps=["features"], force=True)
    assert checks(lake, MONTHS[0])["one_row_per_flight"]["status"] == "failed"


def test_the_guard_names_each_fault(monkeypatch):
    allowed = (Column("weekday", "integer", ""), Column("DEP_DELAY", "integer", ""))
    monkeypatch.setitem(contract.ALLOW_LISTS, "day_ahead", allowed)
    assert check_columns("day_ahead", ["DEP_DELAY", "mood"]).sample == [
        {"column": "weekday", "fault": "missing"},
        {"column": "DEP_DELAY", "fault": "banned: not known at the cutoff"},
        {"column": "mood", "fault": "not on day_ahead's allow-list"},
    ]
