from tests.flights import flight
from tests.support import checks

MOMENTS = ("sched_dep", "dep", "wheels_off", "wheels_on", "sched_arr", "arr")
CLOCKS_ONLY = [
    *("FlightDate", "Reporting_Airline", "Flight_Number_Reporting_Airline", "Origin", "Dest"),
    *("CRSDepTime", "DepTime", "DepDelay", "CRSArrTime", "ArrTime", "ArrDelay"),
]


def utc(row, *moments):
    instants = [row[f"{moment}_utc"] for moment in moments]
    return [instant and instant.strftime("%m-%d %H:%M") for instant in instants]


def test_six_instants_and_six_clocks(silver):
    (row,) = silver(flight("2019-01-15", 900, "JFK", "LAX", delay=20, minutes=360))
    assert utc(row, *MOMENTS) == [
        *("01-15 14:00", "01-15 14:20", "01-15 14:32"),
        *("01-15 20:15", "01-15 20:00", "01-15 20:20"),
    ]
    assert [row[f"{moment}_hhmm"] for moment in MOMENTS] == [900, 920, 932, 1215, 1200, 1220]


def test_midnight(silver):
    delayed, at_2400, early = silver(
        flight("2019-01-31", 2350, number=1, delay=30),
        flight("2019-01-31", 2400, number=2),
        flight("2019-01-31", 5, number=3, delay=-10),
    )
    assert (delayed["dep_hhmm"], utc(delayed, "dep")) == (20, ["02-01 05:20"])
    assert utc(at_2400, "sched_dep") == ["02-01 05:00"]
    assert (early["dep_hhmm"], utc(early, "dep")) == (2355, ["01-31 04:55"])


def test_a_skipped_clock_moves_forward_and_a_repeated_one_is_the_earlier(silver):
    assert utc(*silver(flight("2019-03-10", 230)), "sched_dep") == ["03-10 07:30"]
    assert utc(*silver(flight("2019-11-03", 130)), "sched_dep") == ["11-03 05:30"]


def test_places_without_summer_time(silver):
    indiana, arizona = silver(
        flight("2005-07-01", 1200, "IND", number=1), flight("2005-07-01", 1200, "PHX", number=2)
    )
    assert utc(indiana, "sched_dep") + utc(arizona, "sched_dep") == ["07-01 17:00", "07-01 19:00"]
    assert utc(*silver(flight("2006-07-01", 1200, "IND")), "sched_dep") == ["07-01 16:00"]


def test_a_schedule_of_0000_in_the_nineties_is_recovered_and_flagged(silver):
    blank = {"CRSDepTime": "0000", "CRSArrTime": "0000"}
    flown, cancelled, known = silver(
        flight("1995-08-01", 2350, number=1, delay=25, **blank),
        flight("1995-08-01", number=2, cancelled=True, CRSElapsedTime="", **blank),
        flight("1995-08-01", number=3),
    )
    assert (flown["sched_dep_hhmm"], flown["sched_arr_hhmm"]) == (2350, 250)
    assert utc(flown, "sched_dep", "dep") == ["08-02 03:50", "08-02 04:15"]
    assert (cancelled["sched_dep_hhmm"], cancelled["sched_dep_utc"]) == (None, None)
    assert [row["schedule_unknown"] for row in (flown, cancelled, known)] == [True, True, False]


def test_without_elapsed_times_arrival_is_the_first_such_clock(silver, home):
    rows = silver(
        flight("2019-11-02", 2200, "LAX", "JFK", number=1, delay=9, minutes=300),
        flight("2019-11-02", 900, "ATL", "ORD", number=2, minutes=50),
        flight("2019-11-02", 700, "GUM", "HNL", number=3, minutes=420),
        flight("2019-11-03", 130, "JFK", "ATL", number=4, minutes=45),
        columns=CLOCKS_ONLY,
    )
    assert [utc(row, "sched_arr", "arr") for row in rows] == [
        ["11-03 10:00", "11-03 10:09"],
        ["11-02 13:50", "11-02 13:50"],
        ["11-02 04:00", "11-02 04:00"],
        ["11-03 06:15", "11-03 06:15"],
    ]
    assert all(row["arrival_inferred"] for row in rows)
    results = checks(home, "2019-11")
    circular = ("arrival_clock", "arrival_delay", "causes_sum", "late_attributed")
    assert {results[name]["status"] for name in circular} == {"not_applicable"}


def test_without_flags_status_follows_from_missing_times(silver):
    rows = silver(
        flight(number=1),
        flight(number=2, cancelled=True),
        flight(number=3, ArrDelay="", ArrTime=""),
        columns=CLOCKS_ONLY,
    )
    assert [(r["cancelled"], r["diverted"], r["status_inferred"]) for r in rows] == [
        (False, False, True),
        (True, False, True),
        (False, True, True),
    ]


def test_without_a_scheduled_departure_it_is_clock_minus_delay(silver):
    columns = [name for name in CLOCKS_ONLY if not name.startswith("CRS")]
    (row,) = silver(flight("2019-01-15", 2330, delay=45), columns=columns)
    assert (row["sched_dep_hhmm"], row["schedule_unknown"]) == (2330, True)
    assert utc(row, "dep", "arr") == ["01-16 05:15", "01-16 11:15"]
