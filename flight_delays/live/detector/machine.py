"""One aircraft's state machine. It has no clock: only messages move it."""

from collections.abc import Iterable, Sequence

from flight_delays.live.airports import Airport
from flight_delays.live.detector import thresholds as limit
from flight_delays.live.detector.approaches import follow_approach
from flight_delays.live.detector.arrivals import (
    ground_sign,
    land_in_silence,
    notice_flight,
    touch_ground,
)
from flight_delays.live.detector.fixes import Step, new_place, take_step
from flight_delays.live.detector.holds import end_turns, follow_turns, report_hold
from flight_delays.live.detector.state import Aircraft, Finding, dump, load
from flight_delays.live.events import Event
from flight_delays.live.messages import Position


def advance(
    state: str | None, positions: Iterable[Position], airports: Sequence[Airport]
) -> tuple[str, list[Event]]:
    """Takes one aircraft's messages, in order. Those that are not newer change nothing.

    A message that comes FORGET_SECONDS or more after the last one ignores the state.
    """
    aircraft, events = load(state), []
    for position in positions:
        aircraft, found = observe(aircraft, position, airports)
        events += found
    return dump(aircraft), events


def observe(
    aircraft: Aircraft, position: Position, airports: Sequence[Airport]
) -> tuple[Aircraft, list[Event]]:
    """`advance` for one message, with no text in between. It changes the aircraft that it gets."""
    gap = position.polled_at - aircraft.polled_at
    if gap <= 0:
        return aircraft, []
    if gap >= limit.FORGET_SECONDS:
        aircraft = Aircraft()
    aircraft.polled_at = position.polled_at
    aircraft.callsign = position.callsign or aircraft.callsign

    findings = []
    if place := new_place(aircraft, position):
        if aircraft.fix and place.time - aircraft.fix.time > limit.OUTAGE_SECONDS:
            aircraft.peak_m = None
        aircraft.silent_polls = 0
        if step := take_step(aircraft, position, place, airports):
            findings = _moved(aircraft, step, bool(position.on_ground), airports)
    else:
        if gap > limit.OUTAGE_SECONDS:
            aircraft.approach = None
        findings = _unheard(aircraft, airports)
    return aircraft, [f.of(position.icao24, aircraft.callsign) for f in findings if f]


def _moved(
    aircraft: Aircraft, step: Step, flagged: bool, airports: Sequence[Airport]
) -> list[Finding | None]:
    if sign := ground_sign(aircraft, step, flagged):
        return [end_turns(aircraft), touch_ground(aircraft, step, sign)]
    notice_flight(aircraft, step)
    if aircraft.phase != "flying":
        return []
    was, ended = aircraft.hold, follow_turns(aircraft, step, airports)
    hold = aircraft.hold
    ongoing = report_hold(hold, ongoing=True) if hold and hold != was else None
    return [ended, ongoing, follow_approach(aircraft, step, airports)]


def _unheard(aircraft: Aircraft, airports: Sequence[Airport]) -> list[Finding | None]:
    aircraft.silent_polls = min(aircraft.silent_polls + 1, limit.SILENT_POLLS)
    if not aircraft.fix or aircraft.silent_polls < limit.SILENT_POLLS:
        return []
    seconds = aircraft.polled_at - aircraft.fix.time
    return [
        end_turns(aircraft) if seconds > limit.OUTAGE_SECONDS else None,
        land_in_silence(aircraft, airports) if seconds >= limit.SILENCE_SECONDS else None,
    ]
