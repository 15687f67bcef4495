"""Distances and directions on a flat earth, which is within 1% over an airport's surroundings."""

from math import atan2, cos, degrees, hypot, radians, sin
from typing import Protocol

METRES_A_DEGREE = 111_195.0


class Place(Protocol):
    @property
    def latitude(self) -> float: ...

    @property
    def longitude(self) -> float: ...


def turn_deg(start: float, end: float) -> float:
    """The shorter way round. Right is positive."""
    return (end - start + 180) % 360 - 180


def _east_north_m(start: Place, end: Place) -> tuple[float, float]:
    narrowing = cos(radians((start.latitude + end.latitude) / 2))
    return (
        turn_deg(start.longitude, end.longitude) * narrowing * METRES_A_DEGREE,
        (end.latitude - start.latitude) * METRES_A_DEGREE,
    )


def distance_m(start: Place, end: Place) -> float:
    return hypot(*_east_north_m(start, end))


def bearing_deg(start: Place, end: Place) -> float:
    return degrees(atan2(*_east_north_m(start, end))) % 360


def miss_m(start: Place, track_deg: float, near_m: float, far_m: float, target: Place) -> float:
    """How close the target is to the stretch from `near_m` to `far_m` ahead."""
    east, north = _east_north_m(start, target)
    x, y = sin(radians(track_deg)), cos(radians(track_deg))
    ahead = min(max(east * x + north * y, near_m), far_m)
    return hypot(east - ahead * x, north - ahead * y)
