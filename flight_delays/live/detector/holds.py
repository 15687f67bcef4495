"""Holds: a full turn that goes nowhere. One is reported after each turn, and at its end."""

from collections.abc import Sequence
from itertools import pairwise
from math import radians, sin
from statistics import fmean

from flight_delays.live.airports import Airport
from flight_delays.live.detector import thresholds as limit
from flight_delays.live.detector.fixes import Step, height_m, nearest_airport
from flight_delays.live.detector.state import Aircraft, Finding, Fix, Hold, Mark
from flight_delays.live.geometry import bearing_deg, distance_m, turn_deg


def follow_turns(aircraft: Aircraft, step: Step, airports: Sequence[Airport]) -> Finding | None:
    fix, previous, altitude = step.fix, step.previous, aircraft.altitude_m
    if altitude is None or height_m(aircraft, altitude, step.nearest) < limit.HOLD_HEIGHT_M:
        return end_turns(aircraft)
    found = None
    if previous and fix.time - previous.time <= limit.OUTAGE_SECONDS:
        aircraft.turned_deg += _turn_deg(previous, fix)
    else:
        found = end_turns(aircraft)
    trail = aircraft.trail
    if trail and fix.time - trail[-1].time < limit.TRAIL_STEP_SECONDS:
        return None
    # Rounded, because the trail is most of the state's size.
    latitude, longitude = round(fix.latitude, 4), round(fix.longitude, 4)
    trail.append(Mark(fix.time, latitude, longitude, round(altitude), round(aircraft.turned_deg)))
    while fix.time - trail[0].time > limit.HOLD_WINDOW_SECONDS:
        del trail[0]

    if not (hold := aircraft.hold):
        in_circuit = any(
            height_m(aircraft, mark.altitude_m, step.nearest) < limit.CIRCUIT_HEIGHT_M
            and distance_m(mark, step.nearest) < limit.VICINITY_M
            for mark in trail
        )
        needed = limit.CIRCUIT_TURN_DEG if in_circuit else limit.HOLD_TURN_DEG
        aircraft.hold = _find_hold(aircraft, needed, airports)
    elif distance_m(hold, fix) > limit.HOLD_LEAVE_M:
        found = end_turns(aircraft)
    elif _is_turning(trail[-2], trail[-1], hold.direction):
        began = trail[_turn_start(trail, len(trail) - 1, hold.direction)]
        further = abs(trail[-1].turned_deg - began.turned_deg)
        if began.time <= hold.end or further >= limit.HOLD_NEXT_TURN_DEG:
            aircraft.hold = hold._replace(end=fix.time, end_turned_deg=trail[-1].turned_deg)
    elif fix.time - hold.end > limit.HOLD_STRAIGHT_SECONDS:
        found = end_turns(aircraft)
    return found


def end_turns(aircraft: Aircraft) -> Finding | None:
    """Forgets the path, and gives the hold that was open. It ended with its last turn."""
    hold = aircraft.hold
    aircraft.hold, aircraft.trail, aircraft.turned_deg = None, [], 0
    return report_hold(hold, ongoing=False) if hold else None


def report_hold(hold: Hold, ongoing: bool) -> Finding:
    evidence = {
        "ongoing": ongoing,
        "turn_deg": abs(hold.end_turned_deg - hold.start_turned_deg),
        "direction": "right" if hold.direction > 0 else "left",
        "height_m": hold.height_m,
        "displacement_m": hold.displacement_m,
    }
    return Finding("hold", hold.airport, hold.start, hold, evidence, hold.end)


def _turn_deg(previous: Fix, fix: Fix) -> float:
    if previous.track_deg is None or fix.track_deg is None:
        return 0
    if fix.time - previous.time <= limit.AMBIGUOUS_TURN_SECONDS:
        return turn_deg(previous.track_deg, fix.track_deg)
    between = bearing_deg(previous, fix)
    return turn_deg(previous.track_deg, between) + turn_deg(between, fix.track_deg)


def _is_turning(start: Mark, end: Mark, direction: int) -> bool:
    turn = (end.turned_deg - start.turned_deg) * direction
    return turn >= limit.TURNING_DEG_A_SECOND * (end.time - start.time)


def _turn_start(trail: Sequence[Mark], place: int, direction: int) -> int:
    """Where the turn that leads up to that mark began."""
    while place and _is_turning(trail[place - 1], trail[place], direction):
        place -= 1
    return place


def _find_hold(aircraft: Aircraft, needed_deg: float, airports: Sequence[Airport]) -> Hold | None:
    trail, now = aircraft.trail, aircraft.trail[-1]
    for first in reversed(range(len(trail))):
        turn = now.turned_deg - trail[first].turned_deg
        if abs(turn) >= needed_deg and _is_waiting(trail[first:]):
            break
    else:
        return None
    direction, displacement = 1 if turn > 0 else -1, distance_m(trail[first], now)
    marks = trail[_turn_start(trail, first, direction) :]
    turning = [pair for pair in pairwise(marks) if _is_turning(*pair, direction)]
    if not turning:
        return None
    start, end = turning[0][0], turning[-1][1]
    east = fmean(turn_deg(now.longitude, mark.longitude) for mark in marks)
    centre = now._replace(
        latitude=fmean(mark.latitude for mark in marks), longitude=turn_deg(0, now.longitude + east)
    )
    airport, distance = nearest_airport(centre, airports)
    if distance > limit.HOLD_RADIUS_M:
        return None
    return Hold(
        airport=airport.icao,
        latitude=centre.latitude,
        longitude=centre.longitude,
        direction=direction,
        start=start.time,
        start_turned_deg=start.turned_deg,
        end=end.time,
        end_turned_deg=end.turned_deg,
        height_m=height_m(aircraft, start.altitude_m, airport),
        displacement_m=displacement,
    )


def _arc_m(start: Mark, end: Mark) -> float:
    half = radians(min(abs(end.turned_deg - start.turned_deg), 180)) / 2
    return distance_m(start, end) * (half / sin(half) if half else 1)


def _is_waiting(marks: Sequence[Mark]) -> bool:
    """Not a departure that spirals up, nor a helicopter, a glider or a lesson."""
    first, last = marks[0], marks[-1]
    flown = sum(_arc_m(*pair) for pair in pairwise(marks))
    return (
        distance_m(first, last) < limit.HOLD_DISPLACEMENT_M
        and last.altitude_m - first.altitude_m < limit.HOLD_CLIMB_M
        and flown >= limit.HOLD_SPEED_MPS * (last.time - first.time)
    )
