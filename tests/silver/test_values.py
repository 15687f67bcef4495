from flight_contracts.contract import SOURCE_COLUMNS
from tests.flights import as_csv, flight, write_archive
from tests.support import query

WITHOUT_IDS = [name for name in SOURCE_COLUMNS if "ID" not in name]
CAUSES = ("CarrierDelay", "WeatherDelay", "NASDelay", "SecurityDelay", "LateAircraftDelay")


def column(rows, name):
    return [row[name] for row in rows]


def test_late_is_15_minutes_or_more_and_a_cancelled_flight_has_no_label(silver):
    rows = silver(
        flight(number=1, delay=14),
        flight(number=2, delay=15),
        flight(number=3, cancelled=True, DepTime="0930", DepDelay="30.00"),
        flight(number=4, DepDelay=""),
        flight(number=5, delay=40, Diverted="1.00", ArrDelay="", ActualElapsedTime=""),
    )
    assert column(rows, "dep_del15") == [0, 1, None, None, 1]
    assert column(rows, "arr_del15") == [0, 1, None, 0, None]
    assert (rows[2]["dep_delay"], rows[4]["dest"], rows[4]["arr_utc"]) == (30, "LAX", None)


def test_the_delay_is_not_the_clipped_one(silver):
    assert column(silver(flight(delay=-7, DepDelayMinutes="0.00")), "dep_delay") == [-7]


def test_unknown_tails_are_null(silver):
    tails = ["N100AA", " n1 ", "N526@@", "EI-BWD", "UNKNOW", "", "\ufffdNKNO\ufffd", "000000"]
    rows = silver(*(flight(number=n, Tail_Number=tail) for n, tail in enumerate(tails)))
    assert column(rows, "tail_number") == ["N100AA", "N1", "N526", "EI-BWD", *[None] * 4]


def test_zeros_for_causes_that_bts_did_not_give_are_null(silver):
    zeros = dict.fromkeys(CAUSES, "0")
    rows = silver(flight(number=1, **zeros), flight(number=2, delay=20))
    assert column(rows, "weather_delay") == [None, 0]
    assert column(silver(flight("2003-05-01", delay=20, **zeros)), "weather_delay") == [None]


def test_codes_without_ids_resolve_by_date(silver):
    def ids(day, carrier):
        (row,) = silver(flight(day, Origin="AUS", Reporting_Airline=carrier), columns=WITHOUT_IDS)
        return row["origin_airport_id"], row["carrier_dot_id"], row["carrier_code"]

    assert ids("1998-01-05", "AA") == (16440, 19805, "AA")
    assert ids("2006-01-05", "OH (1)") == (10423, 20417, "OH")
    assert ids("2019-01-05", "OH") == (10423, 20397, "OH")


def test_closed_and_renamed_airports_have_their_ids_and_zones(silver):
    def origin(day, code):
        (row,) = silver(flight(day, Origin=code, OriginState=""), columns=WITHOUT_IDS)
        return row["origin_airport_id"], row["origin_time_zone"]

    assert origin("2005-01-05", "PFN") == (14078, "America/Chicago")
    assert origin("2015-01-05", "ISN") == (12389, "America/Chicago")
    assert origin("2026-07-05", "PBI") == origin("2026-09-05", "DJT") == (14027, "America/New_York")


def test_bytes_that_are_not_utf_8_cost_only_their_tail_number(load, home, source):
    content = as_csv([flight("2001-01-05", Tail_Number="\xe4NKNO\xe6")]).encode("latin-1")
    write_archive(source, "2001-01", content=content)
    (source / "copy.csv").write_bytes(
        content.replace(b"2001-01", b"2001-02").replace(b"2001,,1,", b"2001,,2,")
    )
    load(home, source, ["2001-01", "2001-02"])
    assert query(home, "select origin, tail_number from silver_flights") == [("JFK", None)] * 2


def test_what_bts_did_not_yet_collect_is_null_not_zero(silver):
    (row,) = silver(flight("1988-01-05", delay=30, TaxiOut="", TaxiIn="", Tail_Number=""))
    later = (
        "taxi_out_minutes",
        "wheels_off_utc",
        "tail_number",
        "nas_delay",
        "diverted_reached_dest",
    )
    assert [row[name] for name in later] == [None] * 5


def test_bad_values_set_their_rows_aside_with_the_reason(silver, home):
    kept = silver(
        flight(number=1),
        flight(number=2, DepDelay="soon"),
        flight(number=3, CRSDepTime="0975"),
        flight(number=4, ArrDelay="1.7"),
        flight(number=5, Cancelled="2.00"),
        flight(number=6, FlightDate="2019-01-32", DayofMonth="32"),
        flight(number=7, Origin="", OriginAirportID=""),
        flight(number=8, DepDelay="1e30"),
    )
    assert column(kept, "flight_number") == [1]
    assert query(home, "select reason, detail from silver_rejects order by flight_number") == [
        ("bad_value", "DepDelay = soon"),
        ("bad_value", "CRSDepTime = 0975"),
        ("bad_value", "ArrDelay = 1.7"),
        ("bad_value", "Cancelled = 2.00"),
        ("bad_value", "FlightDate = 2019-01-32 (Year/Month/Day 2019/1/32)"),
        ("missing_identity", "origin_airport_id is empty"),
        ("bad_value", "DepDelay = 1e30"),
    ]


def test_of_a_repeated_key_the_flight_that_flew_is_kept_in_any_order(silver, home):
    rows = [flight(cancelled=True), flight(delay=65), flight(delay=65), flight(number=2)]
    for ordered in (rows, rows[::-1]):
        assert column(silver(*ordered), "dep_delay") == [65, 0]
        assert query(home, "select reason, cancelled from silver_rejects order by all") == [
            ("repeated_key", False),
            ("repeated_key", True),
        ]


def test_the_key_is_null_safe(silver, home):
    rows = silver(flight(number=""), flight(number=""), flight(number="", at=1000))
    assert sorted(column(rows, "sched_dep_hhmm")) == [900, 1000]
    assert query(home, "select reason, flight_number from silver_rejects") == [
        ("repeated_key", None)
    ]
