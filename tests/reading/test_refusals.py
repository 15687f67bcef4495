import gzip

import pytest

from flight_delays.errors import UserError
from flight_delays.landing.folder import FolderSource
from flight_delays.reading import unpack
from flight_delays.settings import Thresholds
from tests.flights import as_zip
from tests.reading.layouts import DATE_PARTS, HEADER, PLAIN, write
from tests.support import query

BOMB = HEADER.encode() + b"\n" * 60_000_000


@pytest.mark.parametrize(
    ("content", "words"),
    [
        (
            lambda: b"FL_DATE,ORIGIN,DEST\n2019-01-01,JFK,LAX\n",
            r"no column for the carrier \(DOT_ID",
        ),
        (
            lambda: b"FL_DATE,CARRIER,ORIGIN,DEST,FL_NUM\n1/2/2019,AA,JFK,LAX,1\n",
            "could be 2019-01-02 or 2019-02-01",
        ),
        (
            lambda: write(dates="soon", without=DATE_PARTS).encode(),
            "No date in flights can be read",
        ),
        (lambda: HEADER.encode(), "has a header and no rows"),
        (lambda: b"FL_DATE,CARRIER,ORIGIN,DEST\n", "no column for the flight number or departure"),
        (lambda: as_zip(gzip.compress(PLAIN.encode())), "is packed twice"),
        (lambda: as_zip(PLAIN * 9, 14).replace(b"]\x00\x00", b"]\x00\x00\xff", 1), "is corrupt"),
        (lambda: b"", "holds no flights"),
        (lambda: PLAIN.encode("utf-16"), "Save it as CSV in UTF-8"),
        (lambda: f"Title\n{PLAIN[:-60]}".encode(), "Line 6 of flights has .* fields"),
        (lambda: gzip.compress(PLAIN.encode())[:-30], "is truncated"),
        (lambda: as_zip(PLAIN, 0).replace(b"N100AA", b"N666AA"), "fails its CRC check"),
        (lambda: (PLAIN + "x" * 65_536).encode(), "has a line of over 32 KB"),
        (lambda: as_zip(BOMB), "over 200 times its size"),
        (lambda: gzip.compress(BOMB), "over 200 times its size"),
    ],
)
def test_a_file_that_cannot_be_trusted_is_refused_with_the_cause(home, source, content, words):
    (source / "flights").write_bytes(content())
    with pytest.raises(UserError, match=words):
        FolderSource(home, source, "reporting").periods()


def test_the_limit_on_size(home, source, monkeypatch):
    monkeypatch.setattr(unpack, "MAX_BYTES", len(PLAIN) - 1)
    (source / "flights.zip").write_bytes(as_zip(PLAIN))
    with pytest.raises(UserError, match="is over the limit"):
        FolderSource(home, source, "reporting").periods()


@pytest.mark.parametrize("column", ["TailNum", "Remark"])
@pytest.mark.parametrize("end", ["\n", "\r"])
def test_a_stray_quote_cannot_swallow_a_flight(load, home, source, column, end):
    lines = [f"FlightDate,Carrier,Origin,Dest,FlightNum,{column}", '2019-01-01,AA,JFK,LAX,1,"N1']
    (source / "flights.csv").write_text(end.join([*lines, '2019-01-02,AA,JFK,LAX,2,N2"', ""]))
    assert "a quote is left open" in load(home, source, ["2019-01"])["2019-01"]["message"]


def test_a_row_with_no_readable_date_is_still_counted(load, home, source):
    text = write(without=DATE_PARTS).replace("2019-02-01", "2019-02-31")
    (source / "flights.csv").write_text(text)
    load(home, source, ["2019-01"], checks=Thresholds(max_rejected_share=1))
    assert query(home, "select period, detail from silver_rejects") == [
        ("2019-01", "FlightDate = 2019-02-31")
    ]


def test_a_refused_file_fails_the_run_and_the_others_load(command, home, source):
    (source / "good.csv").write_text(PLAIN)
    (source / "bad.csv").write_text("FL_DATE,ORIGIN,DEST\n2019-01-01,JFK,LAX\n")
    (source / "notes.txt").write_text("Downloaded on Tuesday.")
    done = command("run", "--home", home.root, "--source", source, "--until", "landing", code=1)
    assert "Up to date through landing: 2019-01 to 2019-02." in done.stdout
    assert "Refused: bad.csv cannot identify a flight" in done.stdout
    assert "Skipped: notes.txt (not a flight file)." in done.stderr


def test_a_date_that_contradicts_its_month_column_makes_no_month(load, home, source):
    (source / "flights.csv").write_text(PLAIN.replace("2019-02-01", "2018-02-01"))
    assert FolderSource(home, source, "reporting").periods() == ["2019-01"]
    load(home, source, ["2019-01"], checks=Thresholds(max_rejected_share=1))
    assert query(home, "select detail from silver_rejects") == [
        ("FlightDate = 2018-02-01 (Year/Month/Day 2019/2/1)",)
    ]
