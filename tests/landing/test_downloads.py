"""A slow and flaky server, and months that it is not expected to have."""

import gzip
import random
import re
import shutil
import ssl
import subprocess
import threading
import zipfile
from datetime import UTC, datetime

import pytest

from flight_delays.lake.manifest import read_manifest
from flight_delays.landing import download
from flight_delays.landing.sources import archive_names
from flight_delays.periods import between, period_of, shift
from flight_delays.pipeline import month as month_steps
from tests.bts_server import serve_bts
from tests.flights import (
    MARKETING_LAYOUT,
    as_csv,
    as_zip,
    flight,
    month_of_flights,
    sold_by,
    write_archive,
)
from tests.support import need, query

MONTH = "2019-01"
NAME = archive_names(MONTH)[0]


def archive(period=MONTH, seed=0):
    return as_zip(as_csv(month_of_flights(period, 20, seed)), zipfile.ZIP_STORED)


def landed(home):
    return [file.read_bytes() for file in home.landing.rglob("*.zip")]


def test_busy_answers_are_retried_with_longer_waits(load, home, bts, caplog):
    caplog.set_level("INFO", "flight_delays")
    bts.files[NAME], bts.faults[NAME] = archive(), [503, 429]
    assert load(home, bts.url, [MONTH], "landing") == {MONTH: None}
    assert re.findall(r"HTTP (\d+). Trying again in (\S+) s", caplog.text) == [
        ("503", "0.01"),
        ("429", "0.02"),
    ]


def test_retries_end_and_a_refusal_is_not_retried(load, home, bts):
    bts.files[NAME], bts.faults[NAME] = archive(), [500] * 3 + [403]
    assert "HTTP 500. It was tried several times" in load(home, bts.url, [MONTH])[MONTH]["message"]
    assert "HTTP 403" in load(home, bts.url, [MONTH])[MONTH]["message"]
    assert len(bts.requests) == 4


@pytest.mark.parametrize("honours_range", [True, False])
def test_a_cut_download_is_resumed_or_else_started_again(load, home, bts, honours_range):
    bts.files[NAME], bts.faults[NAME], bts.honours_range = archive(), ["cut", "cut"], honours_range
    assert load(home, bts.url, [MONTH], "landing") == {MONTH: None}
    assert landed(home) == [archive()]
    first, second, third = (int((asked or "bytes=0-")[6:-1]) for _, _, asked in bts.requests)
    assert first == 0 < second
    assert (third > second) == honours_range


@pytest.mark.parametrize("seed", [0, 1], ids=["same file", "republished meanwhile"])
def test_the_next_run_resumes_only_the_same_version(load, home, bts, seed):
    bts.files[NAME], bts.faults[NAME] = archive(), ["cut", 403]
    assert load(home, bts.url, [MONTH], "landing")[MONTH]
    bts.files[NAME] = archive(seed=seed)
    assert load(home, bts.url, [MONTH], "landing") == {MONTH: None}
    assert bts.requests[-1][2].startswith("bytes=")
    assert landed(home) == [archive(seed=seed)]


def test_months_download_together_and_are_processed_meanwhile(load, home, bts, monkeypatch):
    """No file is sent until four are asked for, and the last not until the first is in silver."""
    months = between("2019-01", "2019-04")
    bts.files = {archive_names(period)[0]: archive(period) for period in months}
    all_asked, first_done, overlapped = threading.Barrier(4), threading.Event(), []
    build = month_steps.build_silver
    monkeypatch.setattr(month_steps, "build_silver", lambda *a: first_done.set() or build(*a))

    def hold(name):
        all_asked.wait(30)
        if name.endswith("_4.zip"):
            overlapped.append(first_done.wait(30))

    bts.on_request = hold
    assert load(home, bts.url, months) == dict.fromkeys(months)
    assert overlapped == [True]


def test_progress_is_shown_in_bytes(load, home, bts, caplog, monkeypatch):
    caplog.set_level("INFO", "flight_delays")
    monkeypatch.setattr(download, "PROGRESS_SECONDS", 0)
    bts.files[NAME] = random.Random(0).randbytes(2_000_000)
    load(home, bts.url, [MONTH], "landing")
    assert "2019-01  downloaded 1.0 of 2.0 MB" in caplog.text


def test_tls_is_verified_and_a_bundle_can_be_named(load, home, tmp_path):
    key, certificate = tmp_path / "key.pem", tmp_path / "certificate.pem"
    options = "req -x509 -newkey rsa:2048 -nodes -subj /CN=test -addext subjectAltName=IP:127.0.0.1"
    openssl = need(shutil.which("openssl"), "openssl on PATH")
    subprocess.run([openssl, *options.split(), "-keyout", key, "-out", certificate], check=True)
    tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    tls.load_cert_chain(certificate, key)
    with serve_bts(tls) as bts:
        bts.files[NAME] = archive()
        assert re.search(
            "could not be verified.*ca_bundle", load(home, bts.url, [MONTH])[MONTH]["message"]
        )
        assert bts.requests == []
        assert load(home, bts.url, [MONTH], "landing", ca_bundle=str(certificate)) == {MONTH: None}


def test_months_that_are_not_expected_are_told_apart_from_failures(load, home, bts):
    last_month = shift(period_of(datetime.now(UTC)), -1)
    months = ["1999-12", "2018-12", MONTH, "2019-02", last_month]
    bts.files[NAME], bts.faults[archive_names(last_month)[0]] = archive(), ["html"]
    failures = load(home, bts.url, months)
    assert [period for period in months if failures[period]] == ["2018-12"]
    reasons = {
        p: month.get("unavailable", "")[:38] for p, month in read_manifest(home)["months"].items()
    }
    assert reasons["1999-12"] == "1990 to 1999 is not in BTS's archive f"
    assert reasons["2019-02"] == reasons[last_month] == "It is not published yet: BTS takes six"
    assert query(home, "select distinct period from silver_flights") == [(MONTH,)]


def test_a_run_succeeds_despite_them(command, home, bts):
    bts.files[archive_names("2000-01")[0]] = archive("2000-01")
    options = ["--home", home.root, "--source", bts.url, "--until", "landing"]
    printed = command("run", *options, "--from", "1999-11", "--to", "2000-02").stdout
    assert "Up to date through landing: 2000-01." in printed
    assert (
        "Not available: 1999-11 to 1999-12. 1990 to 1999 is not in BTS's archive folder" in printed
    )
    assert "Not available: 2000-02. It is not published yet" in printed


def test_the_marketing_table_is_a_download_option(load, home, bts):
    name = "On_Time_Marketing_Carrier_On_Time_Performance_Beginning_January_2018_2019_1.zip"
    bts.files = {NAME: archive(), name: as_zip(as_csv([flight(**sold_by("DL"))], MARKETING_LAYOUT))}
    assert load(home, bts.url, [MONTH], table="marketing") == {MONTH: None}
    assert query(home, "select carrier_code, marketing_carrier_code from silver_flights") == [
        ("AA", "DL")
    ]


def test_a_url_can_name_one_file(load, home, bts):
    bts.files["mine.csv.gz"] = gzip.compress(as_csv([flight(), flight("2019-02-01")]).encode())
    for _ in range(2):
        assert not any(load(home, f"{bts.url}mine.csv.gz", [MONTH, "2019-02"]).values())
    assert query(home, "select count(*) from silver_flights") == [(2,)]
    assert [method for method, _, _ in bts.requests] == ["GET", "HEAD"]


def test_a_month_from_a_folder_is_available_again_after_the_server_lacked_it(
    load, home, source, bts
):
    write_archive(source, "1995-01")
    for place, marked in ((source, False), (bts.url, True), (source, False)):
        load(home, place, ["1995-01"], "landing")
        assert ("unavailable" in read_manifest(home)["months"]["1995-01"]) == marked
