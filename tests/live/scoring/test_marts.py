"""One run of dbt over many cases, each at an airport of its own."""

import random
from collections import Counter
from datetime import timedelta

import pytest
from scipy.optimize import linear_sum_assignment

from flight_delays.gold.project import DATABASE
from flight_delays.home import DATABASE_VARIABLE
from flight_delays.lake.reader import open_duckdb
from flight_delays.live.scoring.marts import refresh_scores
from flight_delays.live.scoring.project import live_project
from flight_delays.live.scoring.tables import connected
from flight_delays.orchestration.dbt import run_dbt
from tests.live.scoring.rows import at, dicts, event, march, observe, pull, watch

# An aircraft's detected arrivals, its listed ones, and the pairs, in seconds after noon.
PAIRINGS = {
    "edge": ([0], [600], [(0, 600)]),
    "earlyedge": ([600], [0], [(600, 0)]),
    "beyond": ([0], [601], []),
    "twice": ([0, 300], [20, 310], [(0, 20), (300, 310)]),
    "nearerlater": ([0, 480], [500], [(480, 500)]),
    "nearerearlier": ([0, 480], [30], [(0, 30)]),
    "listedtwice": ([400], [0, 420], [(400, 420)]),
    "nearestwouldlose": ([0, 480], [420, 960], [(0, 420), (480, 960)]),
    "samesecond": ([0, 0], [0], [(0, 0)]),
}
NOON = at(10, "12:00")

# Listed the day before, hours observed, detected and listed on the day, and the verdict.
LISTS = {
    "FULL": (40, 24, 40, 38, "landed"),
    "THIN": (40, 24, 40, 19, "thin"),
    "SNOW": (40, 24, 6, 5, "landed"),
    "DOWN": (40, 3, 6, 5, "thin"),
    "NEW": (0, 24, 40, 19, "thin"),
    "WEEK": (2, 24, 40, 3, "thin"),
    "NOISY": (10, 24, 40, 10, "landed"),
    "EMPTY": (40, 24, 40, 0, "empty"),
}


def after_noon(seconds):
    return NOON + timedelta(seconds=seconds)


def fleet(count, day=10):
    return [(f"a{n}", at(day, "01:00") + timedelta(minutes=n)) for n in range(count)]


def crowds():
    chance = random.Random(7)
    return {
        f"r{n}": [chance.sample(range(0, 3600, 60), chance.randrange(7)) for _ in range(2)]
        for n in range(150)
    }


def write_pairings(db):
    for airport, cases in (("PAIR", PAIRINGS), ("CROWD", crowds())):
        for name, (detected, *_) in cases.items():
            for seconds in detected:
                event(db, name, after_noon(seconds), airport)
        pull(db, 10, [(n, after_noon(s)) for n, case in cases.items() for s in case[1]], airport)
    event(db, "beyond", after_noon(601), "ELSEWHERE")
    event(db, "beyond", after_noon(601), "PAIR", "go_around")


def write_days(db):
    for airport, (before, hours, detected, listed, _) in LISTS.items():
        watch(db, at(10), at(10) + timedelta(hours=hours), [airport])
        pull(db, 9, fleet(before, 9), airport)
        pull(db, 10, fleet(listed), airport)
        for arrival in fleet(detected):
            event(db, *arrival, airport)
    for airport, until, every in (
        ("H20", "19:50", 100),
        ("H19", "19:45", 100),
        ("SLOW", "23:59", 216),
    ):
        watch(db, at(10), at(10, until), [airport], every)
        event(db, "a", NOON, airport)
        pull(db, 10, [("a", NOON), ("unwatched", at(10, "22:00"))], airport)
    watch(db, at(10), at(11), ["BLIND", "UNPULLED"])
    pull(db, 10, fleet(3), "BLIND")
    event(db, "a", NOON, "UNPULLED")

    watch(db, at(10), at(12), ["NIGHT"])
    for name, time in (("x", at(10, "23:58")), ("y", at(11, "00:01")), ("z", at(11, "23:57"))):
        event(db, name, time, "NIGHT")
    event(db, "false", at(10, "23:55"), "NIGHT")
    pull(db, 10, [("y", at(10, "23:59"))], "NIGHT")
    pull(db, 11, [("x", at(11, "00:03")), ("missed", at(11, "09:00"))], "NIGHT")


def write_hours(db):
    watch(db, at(10, "23:00"), at(11, "03:30"))
    event(db, "h", at(10, "23:50"), type="hold", minutes=25)
    event(db, "g", at(11, "00:20"), type="go_around")
    event(db, "g", at(11, "00:35"))
    observe(db, at(10, "23:51"), wind_mps=5, temperature_c=1)
    observe(db, at(10, "23:55"), temperature_c=2)
    observe(db, at(11, "00:00:01"), wind_mps=20, temperature_c=3)
    observe(db, at(10, "23:59"), "KLGA", wind_mps=9, temperature_c=9)


@pytest.fixture(scope="module")
def built(postgres, tmp_path_factory):
    copy = tmp_path_factory.mktemp("dbt") / DATABASE

    def build(folder):
        results = run_dbt(folder, [], live_project())
        copy.write_bytes((folder / DATABASE).read_bytes())
        return results

    with pytest.MonkeyPatch.context() as patch:
        patch.setenv(DATABASE_VARIABLE, postgres.new_database())
        with connected() as db:
            for write in (write_pairings, write_days, write_hours):
                write(db)
            scoring = refresh_scores(db, build)
            assert scoring.faults == {}
            yield db, scoring.results, copy


@pytest.fixture
def scores(built):
    rows = dicts(built[0], "select * from mart_detection_score")
    return {(row["airport"], row["day_utc"].day): row for row in rows}


def pairs(built, airport):
    return built[0].execute(
        "select icao24, detected_utc, reference_utc from mart_arrival_match "
        "where airport = %s and outcome = 'matched' order by 1, 2",
        [airport],
    )


def pick(row, names):
    return tuple(row[name] for name in names.split())


def test_arrivals_pair_one_to_one_by_aircraft_airport_and_ten_minutes(built, scores):
    expected = [(n, *map(after_noon, pair)) for n, case in PAIRINGS.items() for pair in case[2]]
    assert pairs(built, "PAIR").fetchall() == sorted(expected)
    assert pick(scores["PAIR", 10], "detected reference precision") == (14, 12, 10 / 14)


def test_there_are_as_many_pairs_as_an_assignment_solver_finds(built):
    most = Counter()
    for name, (detected, listed) in crowds().items():
        if close := [[abs(d - r) <= 600 for r in listed] for d in detected if listed]:
            best = zip(*linear_sum_assignment(close, maximize=True), strict=True)
            most[name] = sum(close[d][r] for d, r in best)
    assert most.total() > 200
    assert Counter(name for name, *_ in pairs(built, "CROWD")) == most


def test_a_pair_across_midnight_counts_on_both_days_and_an_open_one_on_neither(scores):
    names = "detected undecided precision reference recall"
    assert pick(scores["NIGHT", 10], names) == (2, 0, 0.5, 1, 1)
    assert pick(scores["NIGHT", 11], names) == (2, 1, 1, 2, 0.5)


def test_an_empty_or_thin_list_has_not_landed(scores):
    verdicts = {airport: scores[airport, 10]["reference_status"] for airport in LISTS}
    assert verdicts == {airport: case[-1] for airport, case in LISTS.items()}
    assert pick(scores["FULL", 10], "precision recall") == (0.95, 1)
    assert pick(scores["NOISY", 10], "precision recall") == (0.25, 1)
    for airport, why in (
        ("THIN", "too short"),
        ("EMPTY", "empty"),
        ("UNPULLED", "not been pulled"),
    ):
        row = scores[airport, 10]
        assert pick(row, "precision recall recall_while_observed") == (None, None, None)
        assert why in row["precision_withheld"] and why in row["recall_withheld"]


def test_recall_needs_twenty_observed_hours(scores):
    names = "observed_hours precision recall recall_while_observed recall_withheld"
    assert pick(scores["H20", 10], names) == (20, 1, 0.5, 1, None)
    assert pick(scores["H19", 10], names) == (
        19,
        1,
        None,
        None,
        "Only 19 of 24 hours were observed",
    )
    assert scores["SLOW", 10]["observed_hours"] == 0


def test_a_detector_that_finds_nothing_has_no_precision_and_a_recall_of_zero(scores):
    assert pick(scores["BLIND", 10], "precision recall") == (None, 0)


def test_hours_have_their_events_and_only_recent_past_weather(built):
    hours = built[0].execute(
        "select watched_minutes, arrivals, go_arounds, holds, holding_minutes, temperature_c, "
        "wind_mps from mart_live_airport_hour "
        "where airport = 'KJFK' and hour_utc between %s and %s order by hour_utc",
        [at(10, "23:00"), at(11, "04:00")],
    )
    assert hours.fetchall() == [
        (60, 0, 0, 1, 10, None, None),
        (60, 1, 1, 0, 15, 2, 5),
        (60, 0, 0, 0, 0, 3, 20),
        (60, 0, 0, 0, 0, 3, 20),
        (30, 0, 0, 0, 0, None, None),
        (0, None, None, None, None, None, None),
    ]


def test_only_days_with_data_have_rows_and_none_is_left_waiting(built):
    days = (
        built[0].execute("select distinct day_utc from mart_detection_score order by 1").fetchall()
    )
    assert days == [(march(9),), (march(10),), (march(11),)]
    assert built[0].execute("select * from changed_days").fetchall() == []


DAMAGE = [
    ("each_detection_is_used_once", "update mart_arrival_match set event_id = 'same'"),
    ("each_reference_is_used_once", "update mart_arrival_match set icao24 = 'same'"),
    ("mart_detection_score_grain", "update mart_detection_score set airport = 'same'"),
    ("mart_live_airport_hour_grain", "update mart_live_airport_hour set airport = 'same'"),
    ("pairs_are_close_and_complete", "update mart_arrival_match set reference_utc = now()"),
    ("pairs_are_close_and_complete", "update mart_arrival_match set icao24 = 'same'"),
    ("scores_count_every_arrival", "delete from mart_detection_score where airport = 'BLIND'"),
    ("scores_count_every_arrival", "update mart_detection_score set recall = coalesce(recall, 0)"),
    ("hours_count_every_event", "update mart_live_airport_hour set go_arounds = 0"),
    ("weather_is_past_and_recent", "update mart_live_airport_hour set wind_utc = now()"),
]


@pytest.mark.parametrize("name, damage", DAMAGE)
def test_each_of_dbts_tests_can_fail(built, name, damage):
    _, results, copy = built
    tests = {r["unique_id"].split(".")[2]: r for r in results if r["unique_id"].startswith("test")}
    assert set(tests) == {name for name, _ in DAMAGE}
    with open_duckdb(file=copy) as duck:
        duck.begin()
        duck.execute(damage)
        assert duck.sql(tests[name]["compiled_code"]).fetchall()
