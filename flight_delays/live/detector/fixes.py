"""Decides what to believe of a message: stale, repeated and impossible values stop here."""

from collections.abc import Sequence
from typing import NamedTuple

from flight_delays.live.airports import Airport
from flight_delays.live.detector import thresholds as limit
from flight_delays.live.detector.state import Aircraft, Fix
from flight_delays.live.geometry import Place, bearing_deg, distance_m
from flight_delays.live.messages import Position


class Step(NamedTuple):
    """A new fix, with what the rules need to know of it."""

    fix: Fix
    previous: Fix | None
    covered_mps: float | None
    """Speed by the positions. The reported speed often stays at its last value in the air."""
    is_climb_reported: bool
    nearest: Airport
    distance_m: float


def height_m(aircraft: Aircraft, altitude_m: float, airport: Airport) -> float:
    return altitude_m + aircraft.correction_m - airport.elevation_m


def nearest_airport(place: Place, airports: Sequence[Airport]) -> tuple[Airport, float]:
    distances = ((airport, distance_m(place, airport)) for airport in airports)
    return min(distances, key=lambda pair: (pair[1], pair[0].icao))


def new_place(aircraft: Aircraft, position: Position) -> Fix | None:
    """A receiver that has lost an aircraft may repeat its place, with new times and altitudes."""
    time, latitude, longitude = position.time_position, position.latitude, position.longitude
    if time is None or latitude is None or longitude is None:
        return None
    if position.polled_at - time > limit.STALE_SECONDS:
        return None
    last = aircraft.fix
    if last and time <= last.time:
        return None
    is_contact = position.on_ground and aircraft.phase == "flying"
    if last and (latitude, longitude) == (last.latitude, last.longitude) and not is_contact:
        return None
    return Fix(time, latitude, longitude, None, None, None, None)


def take_step(
    aircraft: Aircraft, position: Position, place: Fix, airports: Sequence[Airport]
) -> Step | None:
    """None if the aircraft cannot have got there. Missing rates come from the previous fix."""
    previous, covered = aircraft.fix, None
    track, climb = position.track_deg, position.vertical_rate_mps
    if previous:
        seconds, metres = place.time - previous.time, distance_m(previous, place)
        if metres <= limit.POSITION_SLACK_M + limit.MAX_SPEED_MPS * seconds:
            covered = metres / seconds
            track = bearing_deg(previous, place) if track is None else track
        elif aircraft.doubted_positions < limit.DOUBTS:
            aircraft.doubted_positions += 1
            return None
        else:
            previous = None
    aircraft.doubted_positions = 0

    nearest, distance = nearest_airport(place, airports)
    before, since = aircraft.altitude_m, place.time - aircraft.altitude_time
    altitude = _believed_altitude(aircraft, position, since)
    if altitude is not None:
        if distance < limit.VICINITY_M and altitude - nearest.elevation_m < limit.MIN_HEIGHT_M:
            altitude = None
        elif climb is None and before is not None and _is_reachable(altitude - before, since):
            climb = (altitude - before) / since
    if altitude is not None:
        aircraft.altitude_m, aircraft.altitude_time = altitude, place.time
    speed = covered if position.velocity_mps is None else position.velocity_mps
    aircraft.fix = Fix(place.time, place.latitude, place.longitude, altitude, speed, track, climb)
    is_climb_reported = position.vertical_rate_mps is not None
    return Step(aircraft.fix, previous, covered, is_climb_reported, nearest, distance)


def _believed_altitude(aircraft: Aircraft, position: Position, since: int) -> float | None:
    baro, geo = position.baro_altitude_m, position.geo_altitude_m
    altitude = geo - aircraft.correction_m if baro is None and geo is not None else baro
    if altitude is None:
        return None
    if aircraft.altitude_m is not None and not _is_reachable(altitude - aircraft.altitude_m, since):
        if aircraft.doubted_altitudes < limit.DOUBTS:
            aircraft.doubted_altitudes += 1
            return None
        # What was measured from the old altitude means nothing beside the new one.
        aircraft.approach = aircraft.peak_m = None
    aircraft.doubted_altitudes = 0
    estimate = _instead_of_spike(aircraft, altitude, position.vertical_rate_mps, since)
    aircraft.altitude_is_estimate = estimate is not None
    if estimate is not None:
        return estimate
    if baro is not None and geo is not None and abs(geo - baro) <= limit.MAX_CORRECTION_M:
        most = limit.MAX_CORRECTION_M if aircraft.altitude_m is None else limit.CORRECTION_STEP_M
        aircraft.correction_m += max(-most, min(geo - baro - aircraft.correction_m, most))
    return altitude


def _instead_of_spike(
    aircraft: Aircraft, altitude_m: float, rate_mps: float | None, since: int
) -> float | None:
    """What the vertical rates say, if the altitude contradicts them. Never twice in a row."""
    last = aircraft.fix
    if not last or last.altitude_m is None or last.climb_mps is None or rate_mps is None:
        return None
    if aircraft.altitude_is_estimate or aircraft.phase != "flying" or since > limit.OUTAGE_SECONDS:
        return None
    least, most = sorted((last.climb_mps * since, rate_mps * since))
    slack = limit.ALTITUDE_SLACK_M + limit.RATE_SLACK_MPS * since
    if least - slack <= altitude_m - last.altitude_m <= most + slack:
        return None
    return last.altitude_m + (least + most) / 2


def _is_reachable(metres: float, seconds: int) -> bool:
    return seconds > 0 and abs(metres) <= limit.ALTITUDE_SLACK_M + limit.MAX_VERTICAL_MPS * seconds
