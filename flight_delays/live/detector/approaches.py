"""Descents towards an airport, and those that end in a go-around."""

from collections.abc import Sequence

from flight_delays.live.airports import Airport
from flight_delays.live.detector import thresholds as limit
from flight_delays.live.detector.fixes import Step, height_m
from flight_delays.live.detector.state import Aircraft, Approach, Finding, Fix
from flight_delays.live.geometry import distance_m, miss_m


def aimed_at(aircraft: Aircraft, fix: Fix, airports: Sequence[Airport]) -> Airport | None:
    """The airport where a glide from this low would end. The nearest may just be on the way."""
    if aircraft.altitude_m is None:
        return None
    misses = []
    for airport in airports:
        height = height_m(aircraft, aircraft.altitude_m, airport)
        if height >= limit.APPROACH_HEIGHT_M:
            continue
        near = max(height - limit.PRESSURE_ERROR_M, 0) * limit.GLIDE_RATIO
        far = max(height + limit.PRESSURE_ERROR_M, limit.LOST_HEIGHT_M) * limit.GLIDE_RATIO
        far += limit.ROLL_OUT_M
        distance = distance_m(fix, airport)
        track = fix.track_deg
        miss = distance if track is None else miss_m(fix, track, near, far, airport)
        if miss <= limit.AIM_RADIUS_M:
            misses.append((miss, distance, airport.icao, airport))
    return min(misses, key=lambda entry: entry[:3])[-1] if misses else None


def follow_approach(aircraft: Aircraft, step: Step, airports: Sequence[Airport]) -> Finding | None:
    fix, altitude, previous = step.fix, step.fix.altitude_m, step.previous or step.fix
    if altitude is None:
        return None
    before = altitude if previous.altitude_m is None else previous.altitude_m
    if aircraft.peak_m is None or altitude > aircraft.peak_m:
        aircraft.peak_m = altitude
    if aircraft.approach and fix.time - aircraft.approach.time > limit.GO_AROUND_SECONDS:
        aircraft.approach, aircraft.peak_m = None, max(altitude, before)

    approach, climb = aircraft.approach, fix.climb_mps or 0
    was_sinking = (previous.climb_mps or 0) < 0
    if approach:
        is_lowest = altitude < approach.altitude_m
    else:
        # The first low fix may already be in the climb.
        has_sunk = was_sinking and before - altitude > limit.LEVEL_M
        is_lowest = has_sunk or climb <= limit.DESCENDING_MPS
    if is_lowest and (airport := aimed_at(aircraft, fix, airports) or _passed_low(aircraft, step)):
        # A descent that only one altitude shows may be a spike.
        is_witnessed = was_sinking or (step.is_climb_reported and climb < 0)
        descent = approach.descent_m if approach else 0
        if is_witnessed:
            descent = aircraft.peak_m - altitude
        height = height_m(aircraft, altitude, airport)
        approach = Approach(
            airport.icao, fix.time, fix.latitude, fix.longitude, altitude, height, descent
        )
    elif is_lowest and step.distance_m > limit.FAR_RUNWAY_RADIUS_M:
        approach = None
    aircraft.approach = approach
    return _follow_climb(aircraft, approach, altitude, step) if approach else None


def _passed_low(aircraft: Aircraft, step: Step) -> Airport | None:
    if step.fix.altitude_m is None or step.distance_m > limit.LOW_PASS_RADIUS_M:
        return None
    height = height_m(aircraft, step.fix.altitude_m, step.nearest)
    return step.nearest if height < limit.LOW_PASS_HEIGHT_M else None


def _follow_climb(
    aircraft: Aircraft, approach: Approach, altitude_m: float, step: Step
) -> Finding | None:
    regained, climb_mps = altitude_m - approach.altitude_m, step.fix.climb_mps or 0
    # With no rate to check altitudes against, level flight after a low spike would be a rise.
    is_above = regained > limit.LEVEL_M and (
        step.is_climb_reported or climb_mps >= limit.CLIMBING_MPS
    )
    is_rising = climb_mps >= limit.STRONG_CLIMB_MPS or is_above
    aircraft.approach = approach = approach._replace(
        best_climb_mps=max(approach.best_climb_mps, climb_mps),
        rises=approach.rises + 1 if is_rising else 0,
    )
    if not (
        approach.descent_m >= limit.GO_AROUND_DESCENT_M
        and regained >= limit.GO_AROUND_REGAIN_M
        and approach.best_climb_mps >= limit.STRONG_CLIMB_MPS
        and approach.rises >= 2
        and climb_mps > -limit.STRONG_CLIMB_MPS
    ):
        return None
    aircraft.approach, aircraft.peak_m = None, altitude_m
    evidence = {
        "lowest_height_m": approach.height_m,
        "descent_m": approach.descent_m,
        "regained_m": regained,
        "climb_mps": approach.best_climb_mps,
    }
    return Finding("go_around", approach.airport, approach.time, approach, evidence)
