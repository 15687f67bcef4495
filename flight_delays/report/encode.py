"""Packs a cube's rows as the page unpacks them: a column at a time, a byte of each at a time."""

import base64
import gzip
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from flight_delays.report.cubes import Cube


def pack(content: bytes) -> str:
    """gzip is what a browser can undo by itself."""
    return base64.b64encode(gzip.compress(content, 6, mtime=0)).decode()


def encode(cube: Cube, rows: pa.Table) -> tuple[dict[str, Any], str]:
    """The layout, and the packed bytes. A key is stored as its place in a list of its values."""
    columns: list[dict[str, Any]] = []
    planes: list[bytes] = []

    def add(numbers: np.ndarray[Any, np.dtype[np.int64]], **layout: object) -> None:
        signed = bool(numbers.min() < 0)
        if signed:
            # Zigzag, so that small numbers of either sign have zeros for their upper bytes.
            numbers = (numbers << 1) ^ (numbers >> 63)
        width = (int(numbers.max()).bit_length() + 7) // 8
        planes.extend((numbers >> (8 * n)).astype(np.uint8).tobytes() for n in range(width))
        columns.append({**layout, "width": width, "signed": signed})

    for name in cube.keys:
        values = pc.unique(rows[name]).sort()
        places = pc.index_in(rows[name], values).to_numpy().astype(np.int64)
        add(places, name=name, values=values.to_pylist())
    for name in cube.measures:
        numbers, near = rows[name].to_numpy(), cube.near.get(name)
        add(rows[near].to_numpy() - numbers if near else numbers, name=name, near=near)
    return {"rows": rows.num_rows, "columns": columns}, pack(b"".join(planes))
