"""Whether an aircraft is flying, and the three signs that it has landed."""

from collections.abc import Sequence

from flight_delays.live.airports import Airport
from flight_delays.live.detector import thresholds as limit
from flight_delays.live.detector.approaches import aimed_at
from flight_delays.live.detector.fixes import Step, height_m
from flight_delays.live.detector.state import Aircraft, Finding
from flight_delays.live.geometry import distance_m


def ground_sign(aircraft: Aircraft, step: Step, flagged: bool) -> str | None:
    """The flag can be set in the air, and can stay unset after landing."""
    fix = step.fix
    is_slow = step.covered_mps is not None and step.covered_mps < limit.TAXI_MPS
    aircraft.slow_fixes = min(aircraft.slow_fixes + 1, 2) if is_slow else 0
    lowest = 0.0
    if aircraft.altitude_m is not None:
        sunk = limit.MAX_SINK_MPS * (fix.time - aircraft.altitude_time)
        lowest = height_m(aircraft, aircraft.altitude_m - sunk, step.nearest)
    is_bound_elsewhere = aircraft.approach and aircraft.approach.airport != step.nearest.icao
    is_aloft = fix.altitude_m is not None and lowest > limit.AIRBORNE_HEIGHT_M
    is_passing = (is_bound_elsewhere or is_aloft) and (step.covered_mps or 0) >= limit.FLYING_MPS
    can_be_down = lowest < limit.GROUND_FLAG_HEIGHT_M and not is_passing
    if flagged and (can_be_down or aircraft.phase != "flying"):
        return "ground_flag"
    is_reported_slow = fix.speed_mps is not None and fix.speed_mps < limit.TAXI_MPS
    is_taxiing = aircraft.slow_fixes == 2 or (is_slow and is_reported_slow)
    return "taxi_speed" if is_taxiing and lowest < limit.AIRBORNE_HEIGHT_M else None


def touch_ground(aircraft: Aircraft, step: Step, sign: str) -> Finding | None:
    fix, airport, approach = step.fix, step.nearest, aircraft.approach
    was_approaching = approach is not None and approach.airport == airport.icao
    radius = limit.FAR_RUNWAY_RADIUS_M if was_approaching else limit.FIELD_RADIUS_M
    was_flying = aircraft.phase == "flying"
    if was_flying and radius < step.distance_m <= limit.FAR_RUNWAY_RADIUS_M:
        # Either a far runway, from which it will taxi in, or a neighbouring field.
        aircraft.approach = aircraft.peak_m = None
        return None
    _ground(aircraft, airport.elevation_m)
    if step.distance_m > radius:
        return None
    # Altitudes sent from the ground are often false, so the next one is judged from the field's.
    aircraft.altitude_m, aircraft.altitude_time = aircraft.landed_altitude_m, fix.time
    aircraft.doubted_altitudes = 0
    if not was_flying:
        return None
    evidence = {
        "sign": sign,
        "distance_m": step.distance_m,
        "approach_height_m": approach.height_m if approach else None,
        "seconds_since_previous_fix": fix.time - step.previous.time if step.previous else None,
    }
    return Finding("arrival", airport.icao, fix.time, fix, evidence)


def notice_flight(aircraft: Aircraft, step: Step) -> None:
    fix = step.fix
    speed = fix.speed_mps if step.covered_mps is None else step.covered_mps
    if aircraft.phase == "flying" or speed is None or speed < limit.FLYING_MPS:
        return
    is_off_field = step.distance_m > limit.FAR_RUNWAY_RADIUS_M and step.covered_mps is not None
    if step.distance_m > limit.VICINITY_M or (is_off_field and fix.altitude_m is None):
        aircraft.phase = "flying"
    elif fix.altitude_m is not None:
        is_high = height_m(aircraft, fix.altitude_m, step.nearest) > limit.AIRBORNE_HEIGHT_M
        if aircraft.landed_altitude_m is None:
            is_flying = is_high or (fix.climb_mps or 0) < 0
        else:
            gain = fix.altitude_m - aircraft.landed_altitude_m
            is_flying = is_high and gain > limit.TAKE_OFF_GAIN_M
        if is_flying:
            aircraft.phase = "flying"


def land_in_silence(aircraft: Aircraft, airports: Sequence[Airport]) -> Finding | None:
    """Receivers often lose an aircraft just before it lands."""
    fix, approach, altitude = aircraft.fix, aircraft.approach, aircraft.altitude_m
    if not fix or not approach or altitude is None:
        return None
    aircraft.approach = None
    has_climbed = approach.rises or altitude - approach.altitude_m > limit.LEVEL_M
    if has_climbed and (fix.climb_mps or 0) > limit.DESCENDING_MPS:
        return None
    if not (airport := aimed_at(aircraft, fix, airports)):
        return None
    _ground(aircraft, altitude + aircraft.correction_m)
    evidence = {
        "sign": "silence",
        "distance_m": distance_m(fix, airport),
        "approach_height_m": height_m(aircraft, altitude, airport),
        "silent_seconds": aircraft.polled_at - fix.time,
    }
    return Finding("arrival", airport.icao, fix.time, fix, evidence)


def _ground(aircraft: Aircraft, elevation_m: float) -> None:
    aircraft.phase, aircraft.landed_altitude_m = "ground", elevation_m - aircraft.correction_m
    aircraft.approach = aircraft.peak_m = None
