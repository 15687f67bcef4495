"""Messages a second through the detector on one core, on three hours of Paris."""

import time
from collections import defaultdict
from itertools import islice
from pkgutil import resolve_name

from benchmarks.bench import Bench
from benchmarks.results import Results
from flight_delays.live.airports import find_airports
from flight_delays.live.detector.machine import advance
from flight_delays.live.messages import Position
from flight_delays.live.opensky.rows import read_reply
from flight_delays.live.opensky.states import Feed


def throughput(bench: Bench, results: Results) -> None:
    airports = find_airports(["LFPB", "LFPG", "LFPO"])
    feed, flights = Feed(airports), defaultdict[str, list[Position]](list)
    # The tests' helpers have no types, so they are not imported where mypy would follow.
    for reply in resolve_name("tests.live.tracks:replies")("quickstart"):
        for position in feed.read(read_reply(reply))[1]:
            flights[position.icao24].append(position)
    messages = sum(map(len, flights.values()))

    for size in (1, 100):
        started, largest = time.process_time(), 0
        for positions in map(iter, flights.values()):
            state = None
            while batch := list(islice(positions, size)):
                state, _ = advance(state, batch, airports)
                largest = max(largest, len(state))
        rate = messages / (time.process_time() - started)
        print(f"{messages:,} messages, {size} a call: {rate:,.0f} a second, state <= {largest} B")
