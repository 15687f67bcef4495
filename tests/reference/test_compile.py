import csv
from datetime import date
from itertools import pairwise
from zoneinfo import available_timezones

import pytest

from flight_delays.reference.compile import compile_tables, main
from flight_delays.reference.compile_airports import compile_airports
from flight_delays.reference.compile_carriers import compile_carriers
from flight_delays.reference.lookup import TABLE_FILES, TABLES_DIR, Airport, Carrier
from flight_delays.reference.spans import Span, without_overlaps


def table(name):
    with (TABLES_DIR / name).open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file))


def lookup_rows(*pairs):
    return [{"Code": str(code), "Description": text} for code, text in pairs]


def master_row(seq_id, code, lat, lon, start="1990-01-01", thru="", country="US"):
    return {
        "AIRPORT_SEQ_ID": str(seq_id),
        "AIRPORT_ID": str(seq_id // 100),
        "AIRPORT": code,
        "DISPLAY_AIRPORT_NAME": "Test Field",
        "DISPLAY_AIRPORT_CITY_NAME_FULL": "Testville, IN",
        "AIRPORT_COUNTRY_CODE_ISO": country,
        "AIRPORT_STATE_CODE": "IN",
        "AIRPORT_STATE_NAME": "Indiana",
        "LATITUDE": str(lat),
        "LONGITUDE": str(lon),
        "AIRPORT_START_DATE": start,
        "AIRPORT_THRU_DATE": thru,
    }


def years(code, holder_id, first, last):
    return Span(code, holder_id, date(first, 1, 1), date(last, 12, 31))


def test_compiling_reproduces_the_committed_tables(shared_data, tmp_path):
    compile_tables(shared_data / "bts" / "lookups", tmp_path)
    for name in TABLE_FILES:
        compiled, committed = (
            (folder / name).read_text(encoding="utf-8") for folder in (tmp_path, TABLES_DIR)
        )
        assert compiled.splitlines() == committed.splitlines(), name


def test_a_zone_comes_from_the_position_and_is_corrected():
    master = [
        master_row(101, "OLD", 39.7, -86.3, thru="12/31/1999 12:00:00 AM"),
        master_row(102, "LHR", 39.7172, -86.2947, start="2000-01-01"),
        master_row(201, "YYZ", 43.7, -79.6, country="CA"),
    ]
    airports, spans = compile_airports(master, lookup_rows((1, "Indy, IN: New Name")))
    zone = "America/Indiana/Indianapolis"
    assert airports == [Airport(1, "LHR", "New Name", "Indy", "IN", 39.7172, -86.2947, zone)]
    assert spans == [years("LHR", 1, 2000, 9999), years("OLD", 1, 1990, 1999)]


def test_an_id_newer_than_the_master_is_found_by_name_unless_its_code_is_taken():
    newer = lookup_rows(
        (2, "Evansville, IN: Evansville Regional"),
        (3, "South Bend, IN: South Bend International"),
        (4, "Nowhere, IN: No Such Strip"),
    )
    airports, _ = compile_airports([master_row(101, "SBN", 41.7, -86.3)], newer)
    assert [(a.airport_id, a.code) for a in airports] == [(1, "SBN"), (2, "EVV")]
    assert airports[1].time_zone == "America/Chicago"


def test_carrier_history_follows_new_names_new_codes_and_reused_codes():
    carriers, spans = compile_carriers(
        lookup_rows((1, "First Air (1): QQ (1)"), (2, "Second Air: QQ"), (3, "Third Air: TT")),
        lookup_rows(
            ("QQ", "First Air (1980 - 1990)"),
            ("QQ", "Old Second Air (2000 - 2005)"),
            ("QQ", "Second Air (2005 - )"),
            ("SS", "Third Air (1995 - 1999)"),
            ("TT", "Third Air (2000 - )"),
            ("UU", "Unlisted Air (2000 - )"),
        ),
    )
    assert carriers[0] == Carrier(1, "QQ", "First Air")
    assert spans == [
        years("QQ", 1, 1980, 1990),
        years("QQ", 2, 2000, 9999),
        years("QQ (1)", 1, 1980, 1990),
        years("SS", 3, 1995, 1999),
        years("TT", 3, 2000, 9999),
    ]


def test_a_contested_day_goes_to_the_later_holder():
    assert without_overlaps([years("A", 1, 1990, 9999), years("A", 2, 1995, 1997)]) == [
        years("A", 1, 1990, 1994),
        years("A", 2, 1995, 1997),
        years("A", 1, 1998, 9999),
    ]


@pytest.mark.parametrize(
    ("kind", "key"), [("airport", "airport_id"), ("carrier", "carrier_dot_id")]
)
def test_committed_spans_name_known_ids_and_never_overlap(kind, key):
    ids, spans = [row[key] for row in table(f"{kind}s.csv")], table(f"{kind}_codes.csv")
    assert len(ids) == len(set(ids))
    assert {span[key] for span in spans} <= set(ids)
    assert all(span["valid_from"] <= span["valid_to"] for span in spans)
    for earlier, later in pairwise(spans):
        assert (earlier["code"], earlier["valid_to"]) < (later["code"], later["valid_from"])


def test_every_committed_airport_has_a_real_zone():
    assert {row["time_zone"] for row in table("airports.csv")} <= available_timezones()


def test_a_missing_lookup_is_named_and_nothing_is_written(tmp_path):
    with pytest.raises(SystemExit, match=r"T_MASTER_CORD\.csv is missing"):
        main([str(tmp_path), "--out", str(tmp_path / "out")])
    assert not (tmp_path / "out").exists()
