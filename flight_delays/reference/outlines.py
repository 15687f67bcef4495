"""Compile the report's map from the Census Bureau's state boundaries.

    python -m flight_delays.reference.outlines states-10m.json

That file is in the `us-atlas` package, as TopoJSON. The result is a list of rings, each a list of
longitude and latitude in turn.
"""

import argparse
import json
import math
from collections.abc import Iterator, Mapping
from itertools import accumulate
from pathlib import Path
from typing import Any

from flight_delays.reference.lookup import TABLES_DIR

Point = tuple[float, float]

# About two pixels of the map, and less for the islands that are drawn larger.
_STEP_DEGREES = 0.12
_SMALL_ARC_STEPS = 12


def _thinned(arc: list[Point]) -> list[Point]:
    """Keeps both ends, so that neighbouring states still meet."""
    step = min(_STEP_DEGREES, sum(map(math.dist, arc, arc[1:])) / _SMALL_ARC_STEPS)
    kept = arc[:1]
    for point in arc[1:-1]:
        if math.dist(point, kept[-1]) >= max(step, _STEP_DEGREES / 3):
            kept.append(point)
    return [*kept, arc[-1]]


def rings(topology: Mapping[str, Any]) -> Iterator[list[float]]:
    (x_scale, y_scale), (west, south) = (topology["transform"][k] for k in ("scale", "translate"))
    arcs = []
    for steps in topology["arcs"]:
        xs, ys = (accumulate(axis) for axis in zip(*steps, strict=True))
        points = [(x * x_scale + west, y * y_scale + south) for x, y in zip(xs, ys, strict=True)]
        arcs.append(_thinned(points))
    for state in topology["objects"]["states"]["geometries"]:
        for outer, *_ in state["arcs"] if state["type"] == "MultiPolygon" else [state["arcs"]]:
            ring = [p for n in outer for p in (arcs[n] if n >= 0 else arcs[~n][::-1])[1:]]
            if len(ring) > 3:
                yield [round(degrees, 2) for point in ring for degrees in point]


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("topojson", type=Path)
    found = rings(json.loads(parser.parse_args().topojson.read_bytes()))
    lines = ",\n".join(json.dumps(ring, separators=(",", ":")) for ring in found)
    (TABLES_DIR / "outlines.json").write_text(f"[\n{lines}\n]\n", "utf-8")
