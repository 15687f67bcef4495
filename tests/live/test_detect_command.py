"""`live detect`, and the files that it reads."""

import gzip
import json
import random

import pytest
from click.testing import CliRunner

from flight_delays.cli.live.detect import detect
from flight_delays.errors import UserError
from flight_delays.live.opensky import recording
from tests.live.sky import LGA, START, Flight, as_replies

REPLIES = as_replies(
    Flight().descend(150).positions(silence=300),
    Flight(airport=LGA, icao24="a00002").descend(70).fly(100, 80, 8).positions(),
)
LINES = [json.dumps(reply) for reply in REPLIES]
TEXT = "\n".join(LINES)


@pytest.fixture
def run(tmp_path):
    def printed(content, name="replies.jsonl"):
        (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return CliRunner().invoke(detect, [str(tmp_path / name)], catch_exceptions=False).stdout

    return printed


def test_events_are_printed_in_order_with_no_server_library(command, tmp_path):
    (file := tmp_path / "replies.jsonl").write_text(TEXT)
    imports = {"PYTHONPROFILEIMPORTTIME": "1"}
    done = command("live", "detect", file, "--airports", "jfk,KLGA", env=imports)
    events = [json.loads(line) for line in done.stdout.splitlines()]
    assert [(e["type"], e["icao24"], e["airport"], e["time"] - START) for e in events] == [
        ("arrival", "a00001", "KJFK", 150),
        ("go_around", "a00002", "KLGA", 180),
    ]
    assert "Replies: 16. Rows: 16. Events: 2." in done.stderr
    imported = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert "click" in imported
    assert not imported & {"psycopg", "confluent_kafka", "pyspark", "dagster"}


def by_aircraft():
    rows = ((reply["time"], row) for reply in REPLIES for row in reply["states"] or [None])
    return [json.dumps({"time": time, "states": row and [row]}) for time, row in rows]


@pytest.mark.parametrize(
    "content",
    [
        pytest.param("\ufeff" + "\r\n\r\n".join(LINES) + "\r\n \r\n", id="Windows"),
        pytest.param("\n".join(random.Random(1).sample(LINES * 2, 2 * len(LINES))), id="shuffled"),
        pytest.param("\n".join(by_aircraft()), id="a line for each aircraft"),
        pytest.param(TEXT.replace('"states": null', '"states": []'), id="empty lists"),
    ],
)
def test_other_forms_give_the_same_events(run, content):
    assert run(content) == run(TEXT) != ""


def test_gzipped_and_empty_files(run):
    assert run(gzip.compress(TEXT.encode()), "replies.jsonl.gz") == run(TEXT)
    assert run("") == ""
    with pytest.raises(UserError, match="not a whole gzip file"):
        run(gzip.compress(TEXT.encode())[:-30], "cut.gz")


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (f"{LINES[0]}\n\n{LINES[1][:50]}", "line 3: it is not whole JSON"),
        (f"{LINES[0]}\nToo many requests", "line 2: it is not whole JSON"),
        (json.dumps(REPLIES[0], indent=2), "line 1: .*jq -c"),
        (json.dumps(REPLIES), 'line 1: it is not an object with "time"'),
        ('{"time": 1780000020000, "states": null}', "line 1: .* seconds since 1970"),
        ('{"time": 1780000020, "states": 3}', "line 1: .* neither a list nor null"),
        ('{"time": 1780000020, "states": [{"icao24": "a00001"}]}', "No row .* state vector"),
        (TEXT.encode("utf-16"), "not UTF-8"),
    ],
    ids=range(8),
)
def test_a_bad_file_is_refused_with_its_line(run, content, message):
    with pytest.raises(UserError, match=message):
        run(content)


def test_an_endless_line_is_refused(run, monkeypatch):
    monkeypatch.setattr(recording, "MAX_LINE_CHARACTERS", 100)
    with pytest.raises(UserError, match="line 1: it has over 100 characters"):
        run(TEXT)
