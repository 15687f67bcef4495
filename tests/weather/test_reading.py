import gzip

import pyarrow.parquet as pq
import pytest

from flight_delays.weather.land import WeatherLander
from flight_delays.weather.sample import write_weather_sample
from tests.reports import as_reply, report

DEBUG = "#DEBUG: Format Typ    -> comma\n#DEBUG: Time Zone     -> Etc/UTC\n"
PLAIN = (
    "station,valid,tmpf,p01i,skyc1,skyl1,wxcodes\n"
    "JFK,2019-01-15 18:00,-1.5,T,VV ,2500,-SN\n"
    "JFK,2019-01-16 00:51,M,0.02,M,M,M\n"
)
HEADER, FIRST, SECOND = PLAIN.splitlines(keepends=True)
SPELLINGS = {
    "plain": PLAIN,
    "debug_and_tabs": DEBUG + PLAIN.replace(",", "\t"),
    "old_header": HEADER.replace(",p", ", p").replace("wxcodes", " presentwx") + FIRST + SECOND,
    "joined_replies": DEBUG + HEADER + FIRST + DEBUG + HEADER + SECOND,
    "null_markers": PLAIN.replace(",M", ",null"),
    "empty_markers": PLAIN.replace(",M", ","),
    "icao": PLAIN.replace("JFK", "kjfk"),
    "iso": PLAIN.replace(" 18:00", "T13:00:00-05:00").replace(" 00:51", "T00:51:00Z"),
    "excel": "\ufeff"
    + HEADER
    + 'JFK,1/15/2019 6:00 PM,-1.5,T,VV,"2,500",=-SN\r\nJFK,1/16/2019 12:51 AM,M,0.02,M,M,M\r\n',
    "german_excel": HEADER.replace(",", ";")
    + "JFK;15.01.2019 18:00;-1,5;T;VV;2.500;-SN\nJFK;16.01.2019 00:51;M;0,02;M;M;M\n;;;;;;\n",
    "serials": PLAIN.replace("2019-01-15 18:00", "43480.75").replace(
        "2019-01-16 00:51", "43481.03542"
    ),
}


@pytest.fixture
def land(home, source, tmp_path):
    def run(period="2019-01"):
        files, faults = WeatherLander(home, tmp_path).land(
            period, sorted(source.iterdir()), ["KJFK"]
        )
        tables = [pq.read_table(home.landing / file["path"]) for file in files]
        return [row for table in tables for row in table.to_pylist()], faults

    return run


@pytest.mark.parametrize("name", SPELLINGS)
def test_every_spelling_reads_alike(land, source, name):
    (source / "asos.gz").write_bytes(gzip.compress(SPELLINGS[name].encode()))
    rows, faults = land()
    assert faults == []
    assert [[value for value in row.values() if value] for row in rows] == [
        ["JFK", "2019-01-15 18:00", "-1.5", "T", "VV", "2500", "-SN"],
        ["JFK", "2019-01-16 00:51", "M", "0.02", "M", "M", "M"],
    ]


def test_a_month_takes_its_own_stations_and_days_and_skips_other_files(land, source, caplog):
    caplog.set_level("INFO", "flight_delays")
    rows = [report(), report(station="LAX"), report("2019-03-15 12:51")]
    (source / "asos.csv").write_text(as_reply(rows))
    (source / "empty.csv").write_text(DEBUG + HEADER)
    (source / "noaa.csv").write_text("DATE,PRCP\n20190101,0.00\n")
    landed, faults = land()
    assert [(row["station"], row["valid"]) for row in landed] == [("JFK", "2019-01-15 12:51")]
    assert faults == []
    assert caplog.messages == ["Skipped: noaa.csv (not a file of IEM's weather reports)."]


@pytest.mark.parametrize(
    ("text", "kept", "said"),
    [
        (DEBUG.replace("Etc/UTC", "America/New_York") + PLAIN, 0, "are in America/New_York"),
        (PLAIN[:-12], 0, "Line 3 of asos.csv has"),
        (PLAIN.replace("valid", "when"), 0, "no column for the time (valid)"),
        (HEADER + FIRST.replace("2019-01-15", "1/2/2019"), 0, "ambiguous"),
        (PLAIN.replace("18:00", "noon"), 1, "1 of 2 rows of asos.csv were left out for their time"),
        (PLAIN.replace("JFK", "J?K", 1), 1, "1 of 2 rows of asos.csv were left out for their st"),
        (PLAIN.replace("JFK", "JF\ufffd"), 0, "2 of 2 rows of asos.csv were left out for their st"),
        (PLAIN.replace("JFK", "", 1), 1, "for their station, such as ''"),
        (PLAIN.replace("JFK", "null", 1), 1, "for their station, such as 'null'"),
    ],
)
def test_what_cannot_be_read_is_named(land, source, text, kept, said):
    (source / "asos.csv").write_text(text)
    rows, [[fault]] = land()
    assert len(rows) == kept
    assert said in fault


def test_the_demos_hours_are_stamped_at_their_end_in_knots(land, source):
    write_weather_sample(source / "sample.csv")
    first = land("2013-01")[0][0]
    assert (first["valid"], first["sknt"], first["skyl1"]) == ("2013-01-01 06:59", "11.00", None)
