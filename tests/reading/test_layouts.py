"""The same flights give the same silver rows in every form."""

import io
import random
import zipfile

import pytest

from flight_contracts.contract import BRONZE_COLUMNS
from flight_delays.home import Home
from flight_delays.reading.header import find_header
from tests.flights import MARKETING_LAYOUT, as_csv, flight, sold_by, write_archive
from tests.reading.layouts import FILES, FLIGHTS, HEADER, ROWS, write
from tests.support import checks, query

MONTHS = ["2019-01", "2019-02"]
SILVER = "select * exclude (_source_sha256) from silver_flights order by flight_number"


@pytest.fixture(scope="module")
def expected(load, tmp_path_factory):
    source, home = tmp_path_factory.mktemp("source"), Home(tmp_path_factory.mktemp("home"))
    for period in MONTHS:
        write_archive(
            source, period, [row for row in FLIGHTS if row["FlightDate"].startswith(period)]
        )
    load(home, source, MONTHS)
    rows = query(home, SILVER)
    assert len(rows) == len(FLIGHTS)
    return rows


@pytest.mark.parametrize("layout", FILES)
def test_a_file_with_any_name_and_two_months(load, home, source, expected, layout):
    (source / "my flights").write_bytes(FILES[layout])
    assert load(home, source / "my flights", MONTHS) == dict.fromkeys(MONTHS)
    assert query(home, SILVER) == expected


@pytest.mark.parametrize(
    "content",
    [
        write(dates="{:%m/%d/%Y}").rsplit("\n", 2)[0],
        "".join([HEADER, *ROWS[:3], "," * HEADER.count(","), "\n"]),
        "".join(["Title\n", HEADER, *ROWS[:3]]),
        write(blank="NA").rsplit("\n", 2)[0] + "\n",
        as_csv(FLIGHTS[:3]) + "," * 109 + "\n",
    ],
    ids=["us dates", "empty cells", "title", "r", "empty row in a regular file"],
)
def test_a_file_saved_again_inside_an_archive_of_bts(load, home, source, expected, content):
    write_archive(source, MONTHS[0], content=content)
    assert load(home, source, MONTHS[:1]) == {MONTHS[0]: None}
    assert query(home, SILVER) == expected[:3]


def test_a_zip_of_several_tables_and_other_things(load, home, source, expected):
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as zipped:
        zipped.writestr("Documentation.csv", "SYS_FIELD_NAME,FIELD_DESC\nYEAR,Year\nMONTH,Month\n")
        zipped.writestr("a.csv", HEADER + ROWS[0])
        zipped.writestr("b.csv", as_csv(FLIGHTS[1:]))
    (source / "all.zip").write_bytes(packed.getvalue())
    (source / "notes.txt").write_text("Downloaded on Tuesday.")
    assert load(home, source, MONTHS) == dict.fromkeys(MONTHS)
    assert query(home, SILVER) == expected


def test_the_marketing_table_keeps_both_carriers_and_keys_on_the_operator(load, home, source):
    operator = ("Reporting_Airline", "IATA_CODE_Reporting_Airline", "DOT_ID_Reporting_Airline")
    no_operator = dict.fromkeys(operator, "")
    rows = [flight(**sold_by("DL", 4001)), flight(number="", **sold_by("UA", 7), **no_operator)]
    content = as_csv(rows, MARKETING_LAYOUT).replace(",Reporting_Airline,", ",Operating_Airline ,")
    (source / "marketing.csv").write_text(content.replace("_Reporting_", "_Operating_"))
    assert load(home, source, MONTHS[:1]) == {MONTHS[0]: None}
    assert query(
        home,
        "select carrier_dot_id, carrier_code, flight_number, marketing_carrier_dot_id, "
        "marketing_carrier_code, marketing_flight_number from silver_flights order by all",
    ) == [(19805, "AA", 1, 19790, "DL", 4001), (19977, "UA", 7, 19977, "UA", 7)]
    assert checks(home, MONTHS[0])["known_columns"]["status"] == "passed"


def test_the_marketing_form_with_no_operator_and_an_origin_by_id_alone(load, home, source):
    (source / "form.csv").write_text(
        "FL_DATE,MKT_UNIQUE_CARRIER,MKT_CARRIER_FL_NUM,ORIGIN_AIRPORT_ID,DEST,CRS_DEP_TIME\n"
        "1/3/2019 12:00:00 AM,DL,12,12478,ATL,0700\n"
    )
    load(home, source, MONTHS[:1])
    assert query(
        home, "select carrier_dot_id, flight_number, origin, dest_airport_id from silver_flights"
    ) == [(19790, 12, "JFK", 10397)]


def test_a_clipped_delay_is_not_the_delay_and_its_checks_do_not_apply(load, home, source):
    (source / "few.csv").write_text(
        "FL_DATE,OP_UNIQUE_CARRIER,ORIGIN,DEST,CRS_DEP_TIME,DEP_TIME,DEP_DELAY_NEW,CANCELLED\n"
        "1/3/2019 12:00:00 AM,NA,PHX,OMA,1955,1954,0.00,0.00\n"
    )
    load(home, source, MONTHS[:1])
    assert query(
        home, "select carrier_code, dep_delay, dep_del15, diverted from silver_flights"
    ) == [("NA", None, None, None)]
    results = checks(home, MONTHS[0])
    needing_more = (
        "arrival_clock",
        "arrival_delay",
        "arrival_date",
        "causes_sum",
        "late_attributed",
    )
    assert {results[name]["status"] for name in needing_more} == {"not_applicable"}


@pytest.mark.parametrize("seed", range(25))
def test_any_order_spelling_case_and_spacing_of_the_header_maps_to_the_same_columns(seed):
    chance = random.Random(seed)
    needed = ["FlightDate", "Reporting_Airline", "Origin", "Dest", "CRSDepTime"]
    names = list({*needed, *chance.sample(sorted(BRONZE_COLUMNS), chance.randrange(119))})
    names = chance.sample(sorted(names), len(names))

    def spell(name):
        word = chance.choice([name, *BRONZE_COLUMNS[name]])
        word = chance.choice([str.upper, str.lower, str.title, str])(word)
        return word.replace("_", chance.choice("_ .-")) + " " * chance.randrange(2)

    quote = chance.choice(["", '"'])
    line = chance.choice(",;\t|").join(f"{quote}{spell(name)}{quote}" for name in names)
    assert find_header(f"A title\n{line}\n", "file").present == names
