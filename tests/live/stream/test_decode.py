import json
import random
from dataclasses import asdict

import pytest

from flight_delays.live.airports import find_airports
from flight_delays.live.messages import Alert, Observation, Poll, Position
from flight_delays.live.stream.decode import MAX_AHEAD_SECONDS, clean_json, decode
from flight_delays.live.stream.fleet import Fleet
from flight_delays.live.stream.sinks import upsert

T = 1_700_000_000
POSITION = Position("abc123", T, T, T, "AFR1", 2.5, 49.0, 300.0, 310.0, False, 70.0, 90.0, -3.0, 0)
MESSAGES = [
    POSITION,
    Poll(T, ["KJFK"], 3, {"malformed": 1}, None),
    Observation("KJFK", T, T, 20.0, 5.0, None, 310.0, 16000.0, None, 0.0, "Cloudy"),
    Alert("a", "KJFK", T, "Wind Advisory", "Minor", None, T + 86400, T + 90000, ["b"]),
]
ODD = [
    None,
    True,
    0,
    -1,
    1.5,
    2**31,
    -(2**31) + 1,
    2**70,
    1e308,
    float("nan"),
    T - 10**8,
    10**11 - 1,
]
ODD += ["", "\0", "\ud800", "é" * 256, "x" * 5000, [], [None], ["\0"], {}, {"a": 2**70}]


def written(message, **changes):
    return json.dumps(asdict(message) | changes).encode()


@pytest.mark.parametrize("message", [*MESSAGES, Position("abc123", T)])
def test_a_message_comes_back_even_with_fields_of_a_later_release(message):
    value = written(message, added_later=1)
    assert decode(type(message), value, T) == message
    assert json.loads(clean_json(type(message), value, T)) == asdict(message)


@pytest.mark.parametrize(
    "value",
    [
        *(None, b"", b"\xff", b"[]", b"null", b"{}", written(POSITION)[:-1], b"[" * 5000),
        written(POSITION, polled_at=str(T)),
        written(POSITION, polled_at=T * 1000),
        written(POSITION, polled_at=0),
        written(POSITION, polled_at=T + MAX_AHEAD_SECONDS + 1),
        written(POSITION, time_position=T + MAX_AHEAD_SECONDS + 1),
        written(POSITION, latitude=91),
    ],
    ids=range(14),
)
def test_anything_else_is_malformed(value):
    assert decode(Position, value, T) is None and clean_json(Position, value, T) is None


def test_whatever_passes_can_be_stored(db):
    passed = 0
    with db.transaction():
        for message in MESSAGES:
            changed = [written(message, **{name: odd}) for name in asdict(message) for odd in ODD]
            rows = [row for value in changed if (row := decode(type(message), value, T))]
            if message is POSITION:
                rows = [p for p in rows if None not in (p.time_position, p.latitude, p.longitude)]
            upsert(db, rows)
            passed += len(rows)
    assert 100 < passed < 300


def test_whatever_passes_the_detector_can_take():
    chance, fleet, airports = random.Random(1), Fleet(), find_airports(["LFPG"])
    taken = 0
    for now in range(T, T + 90_000, 30):
        changes = {"polled_at": now, "time_position": now}
        changes[chance.choice(list(asdict(POSITION)))] = chance.choice(ODD)
        if position := decode(Position, written(POSITION, **changes), now):
            fleet.advance([position], airports)
            taken += 1
    assert taken > 500 and "abc123" in Fleet.loads(fleet.dumps()).aircraft
