"""The parts of the sky that are watched, and the cheapest way to ask for them."""

from bisect import bisect_left
from collections.abc import Sequence
from itertools import combinations
from math import ceil, cos, floor, radians
from typing import NamedTuple

from flight_delays.live.airports import Airport
from flight_delays.live.detector.thresholds import HOLD_RADIUS_M
from flight_delays.live.geometry import METRES_A_DEGREE

# The largest areas, in square degrees, that cost one, two and three credits.
_PRICED_AREAS = (25, 100, 400)


class Box(NamedTuple):
    """The fields are named as OpenSky's parameters."""

    lamin: float
    lomin: float
    lamax: float
    lomax: float

    @property
    def area(self) -> float:
        return (self.lamax - self.lamin) * (self.lomax - self.lomin)

    @property
    def credits(self) -> int:
        return 1 + bisect_left(_PRICED_AREAS, self.area)

    def holds(self, latitude: float, longitude: float) -> bool:
        return self.lamin <= latitude <= self.lamax and self.lomin <= longitude <= self.lomax


def surroundings(airports: Sequence[Airport]) -> list[Box]:
    """A box for each airport, or two where the 180th meridian cuts it."""
    boxes = []
    for airport in airports:
        tall = HOLD_RADIUS_M / METRES_A_DEGREE
        wide = min(tall / cos(radians(airport.latitude)), 180)
        south, north = max(airport.latitude - tall, -90), min(airport.latitude + tall, 90)
        for longitude in (airport.longitude - 360, airport.longitude, airport.longitude + 360):
            west, east = max(longitude - wide, -180), min(longitude + wide, 180)
            if west < east:
                low = (floor(edge * 100) / 100 for edge in (south, west))
                high = (ceil(edge * 100) / 100 for edge in (north, east))
                boxes.append(Box(*low, *high))
    return boxes


def cheapest_boxes(airports: Sequence[Airport]) -> list[Box]:
    """Joins boxes, smallest result first, and keeps the cheapest stage. Ties go to fewer boxes."""
    stages = [surroundings(airports)]
    while len(boxes := list(stages[-1])) > 1:
        first, second = min(combinations(boxes, 2), key=lambda pair: _around(*pair).area)
        boxes.remove(first)
        boxes.remove(second)
        stages.append([*boxes, _around(first, second)])
    return min(reversed(stages), key=lambda stage: sum(box.credits for box in stage))


def _around(a: Box, b: Box) -> Box:
    return Box(
        min(a.lamin, b.lamin), min(a.lomin, b.lomin), max(a.lamax, b.lamax), max(a.lomax, b.lomax)
    )
