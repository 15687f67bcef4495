from dataclasses import replace

import pytest

from flight_delays.live.airports import find_airports
from flight_delays.live.detection import find_events
from flight_delays.live.opensky.rows import read_reply
from flight_delays.live.stream.fleet import Fleet
from tests.live import tracks
from tests.live.stream.flights import as_positions

PARIS = ["LFPB", "LFPG", "LFPO"]


@pytest.fixture(scope="module")
def paris():
    """An hour's positions, and the events in them."""
    replies, airports = tracks.replies("quickstart")[:120], find_airports(PARIS)
    events = find_events(map(read_reply, replies), airports).events
    assert len(events) > 10
    return as_positions(replies, airports), events


def in_batches(positions, size, codes=lambda _start: PARIS):
    state, events = Fleet().dumps(), []
    for start in range(0, len(positions), size):
        fleet = Fleet.loads(state)
        events += fleet.advance(positions[start : start + size], find_airports(codes(start)))
        state = fleet.dumps()
    return Fleet.loads(state), sorted(events, key=lambda event: (event.time, event.id))


@pytest.mark.parametrize("size", [97, 10**6])
def test_forgetting_aircraft_changes_no_event(paris, size):
    positions, expected = paris
    fleet, events = in_batches(positions, size)
    assert events == expected
    assert len(fleet.aircraft) < 0.8 * len({position.icao24 for position in positions})


@pytest.mark.parametrize("error", [10**8, -(10**8)])
def test_a_whole_poll_with_an_absurd_time_forgets_nobody(paris, error):
    positions, expected = paris
    wrong = [
        replace(p, icao24="ffffff", polled_at=positions[0].polled_at + error) for p in positions
    ]
    mixed = []
    for start in range(0, len(positions), 100):
        mixed += [*positions[start : start + 100], *wrong[:100]]
    assert in_batches(mixed, 200)[1] == expected


def test_a_change_of_airports_loses_nothing_at_those_that_stay(paris):
    positions, expected = paris
    _, events = in_batches(positions, 200, lambda start: PARIS if start % 400 else PARIS[:2])
    at_roissy = [event for event in expected if event.airport == "LFPG"]
    assert at_roissy and [event for event in events if event.airport == "LFPG"] == at_roissy
