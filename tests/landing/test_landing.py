import hashlib
import zipfile

import pytest

from flight_delays.errors import UserError
from flight_delays.lake.manifest import read_manifest
from flight_delays.landing.locate import choose_periods, open_source
from flight_delays.landing.sources import archive_names
from flight_delays.periods import between
from flight_delays.settings import Settings
from tests.flights import as_csv, as_zip, flight, write_archive
from tests.support import checks, query

MONTH = "2019-01"
NAME = "On_Time_Reporting_Carrier_On_Time_Performance_1987_present_2019_1.zip"
GOOD = as_zip(as_csv([flight()]), zipfile.ZIP_STORED)


def test_an_archive_is_kept_by_checksum_and_its_csv_is_dropped(load, home, bts):
    bts.files[NAME] = GOOD
    assert load(home, bts.url, [MONTH], "bronze") == {MONTH: None}
    kept = home.landing / MONTH / f"{hashlib.sha256(GOOD).hexdigest()}.zip"
    assert kept.read_bytes() == GOOD
    assert query(home, "select _source_sha256, _source_file from bronze_flights") == [
        (kept.stem, NAME)
    ]
    assert not list(home.root.rglob("*.csv"))


def test_the_name_with_parentheses_is_tried_second(load, home, bts):
    plain, other = archive_names(MONTH)
    bts.files[other] = GOOD
    assert load(home, bts.url, [MONTH], "landing") == {MONTH: None}
    assert bts.requests == [("GET", plain, None), ("GET", other, None)]


@pytest.mark.parametrize(
    ("body", "fault", "check", "words"),
    [
        (GOOD, "html", "archive_fetched", "sent a web page, not an archive"),
        (None, None, "archive_fetched", "was not found (HTTP 404)"),
        (GOOD, "cut", "archive_fetched", "was truncated"),
        (GOOD[:-200], None, "archive_fetched", "is truncated"),
        (GOOD.replace(b"N100AA", b"N666AA"), None, "archive_crc", "fails its CRC check"),
    ],
    ids=["html", "404", "connection cut", "short file", "crc"],
)
def test_a_bad_download_says_why_and_nothing_downstream_starts(
    load, home, bts, body, fault, check, words
):
    bts.files |= {NAME: body} if body else {}
    bts.faults[NAME] = [fault] * 9
    failure = load(home, bts.url, [MONTH], "features")[MONTH]
    assert failure["step"] == "landing"
    assert words in failure["message"]
    assert {name: row["status"] for name, row in checks(home, MONTH).items()} == {check: "failed"}
    assert list(read_manifest(home)["tables"]) == ["check_results"]
    assert not list(home.root.rglob("*.zip"))


def test_a_bad_archive_never_replaces_a_good_one(load, home, source):
    (source / NAME).write_bytes(GOOD)
    load(home, source, [MONTH])
    (source / NAME).write_bytes(GOOD.replace(b"N100AA", b"N666AA"))
    assert load(home, source, [MONTH])[MONTH]["step"] == "landing"
    assert [file.read_bytes() for file in home.root.rglob("*.zip")] == [GOOD]
    assert query(home, "select tail_number from silver_flights") == [("N100AA",)]

    (source / NAME).write_bytes(GOOD)
    assert load(home, source, [MONTH]) == {MONTH: None}
    assert "failure" not in read_manifest(home)["months"][MONTH]


def test_an_unchanged_month_is_not_downloaded_again_and_a_changed_one_is(load, home, bts):
    bts.files[NAME] = GOOD
    load(home, bts.url, [MONTH])
    load(home, bts.url, [MONTH])
    assert [method for method, _, _ in bts.requests] == ["GET", "HEAD"]
    bts.files[NAME] = as_zip(as_csv([flight(delay=7)]))
    load(home, bts.url, [MONTH])
    assert query(home, "select dep_delay from silver_flights") == [(7,)]


def test_a_password_in_the_url_stays_out_of_messages(load, home, bts):
    failure = load(home, bts.url.replace("//", "//me:secret@"), [MONTH])[MONTH]
    assert bts.url in failure["message"]
    assert "secret" not in failure["message"]


def test_a_server_gives_its_latest_twelve_months_by_default(home, bts):
    bts.files = {archive_names(period)[0]: GOOD for period in between("2018-06", "2019-10")}
    source = open_source(home, Settings(source=bts.url))
    assert choose_periods(source, None, None) == between("2018-11", "2019-10")
    assert choose_periods(source, "2019-09", None) == ["2019-09", "2019-10"]
    assert choose_periods(source, None, "2018-07") == ["2018-06", "2018-07"]


def test_a_folder_gives_the_months_that_it_holds(home, source):
    for period in ("1995-01", "1995-10", "2006-02"):
        write_archive(source, period, [flight(f"{period}-03")])
    folder = open_source(home, Settings(source=str(source)))
    assert choose_periods(folder, None, None) == ["1995-01", "1995-10", "2006-02"]
    assert choose_periods(folder, "1995-02", "2006-01") == ["1995-10"]
    with pytest.raises(UserError, match="It holds 1995-01, 1995-10, 2006-02"):
        choose_periods(folder, "2010-01", None)
