"""Events by subject and by the minute at which they became known.

Every feature that looks at an outcome asks a ledger, and a ledger shows only what was known
before the cutoff that it is asked with. Times are whole minutes since 1970.
"""

from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray

Array = NDArray[Any]
Columns = dict[str, Array]

HOUR, DAY = 60, 1440
_TIME_BITS, _ROW_BITS = 26, 32
NEVER = (1 << _TIME_BITS) - 1
"""The time of an event that has not happened. It is in 2097."""
NONE = -1
"""In place of a row number."""


def key(*columns: ArrayLike) -> Array:
    """One 64-bit hash for a subject that several whole numbers identify."""
    mixed = np.zeros(np.broadcast(*columns).shape, np.uint64)
    for column in columns:
        mixed ^= np.asarray(column).astype(np.uint64)
        mixed *= np.uint64(0x9E3779B97F4A7C15)
        mixed ^= mixed >> np.uint64(29)
    return mixed


def stable_order(values: Array) -> Array:
    """As a stable argsort of 32-bit values, which takes five times as long as this plain sort."""
    packed = values.astype(np.int64) << _ROW_BITS | np.arange(len(values))
    packed.sort()
    return packed & ((1 << _ROW_BITS) - 1)


def smoothed(total: Array, count: Array, prior: ArrayLike, weight: float) -> Array:
    """A mean that starts at the prior, as if `weight` events had shown it. Null needs no event."""
    with np.errstate(invalid="ignore"):
        mean: Array = (total + weight * np.asarray(prior)) / (count + weight)
    return mean


def ratio(total: Array, count: Array) -> Array:
    return np.where(count > 0, total / np.maximum(count, 1e-9), np.nan)


def where_found(rows: Array, values: ArrayLike) -> Array:
    return np.where(rows == NONE, np.nan, values)


class Lookup:
    """Finds one of some rows by its key; of several with that key, the first."""

    def __init__(self, keys: Array, rows: Array) -> None:
        index = pd.Index(keys[rows])
        if not index.is_unique:
            first = ~index.duplicated()
            index, rows = index[first], rows[first]
        self._index, self._rows = index, np.append(rows, NONE).astype(np.int32)

    def find(self, keys: Array) -> Array:
        found: Array = self._rows[self._index.get_indexer(pd.Index(keys.ravel()))]
        return found.reshape(keys.shape)


class Ledger:
    """Values are whole numbers, so that a total is exact whatever else the ledger holds."""

    def __init__(self, subjects: Array, known: Array, *values: Array) -> None:
        rows = np.flatnonzero(known < NEVER)
        rows = rows[stable_order(known[rows])]
        codes, distinct = pd.factorize(subjects[rows])
        order = stable_order(codes)
        rows = rows[order]
        self._subjects = pd.Index(distinct)
        # pandas builds its hash table at the first question, which two threads must not share.
        self._subjects.get_indexer(np.zeros(1, np.uint64))
        assert self._subjects.is_unique
        self.places = codes[order] << _TIME_BITS | known[rows]
        self.rows = np.append(rows, NONE).astype(np.int32)
        # A running sum may wrap around, and the difference of two is right all the same.
        self.sums = [np.zeros(len(rows) + 1, np.int32) for _ in values]
        for running, value in zip(self.sums, values, strict=True):
            np.cumsum(value[rows], dtype=np.int32, out=running[1:])

    def before(self, subjects: Array, cutoffs: Array) -> "Past":
        return Past(self, self._subjects.get_indexer(pd.Index(subjects)), cutoffs)


class Past:
    """For each of some subjects, its events that were known before its cutoff."""

    def __init__(self, ledger: Ledger, codes: Array, cutoffs: Array) -> None:
        self._ledger = ledger
        # A search is several times faster for questions that come in order.
        self._order = stable_order(codes)
        self._places = (codes << _TIME_BITS | cutoffs)[self._order]
        self._end = self._position(0)

    def totals(self, minutes: Array | int | None = None) -> tuple[Array, ...]:
        """The count of events in that many minutes, or ever, and the sum of each value."""
        start = self._position(minutes)
        return self._end - start, *(sums[self._end] - sums[start] for sums in self._ledger.sums)

    def count(self, minutes: Array | int | None = None) -> Array:
        return self.totals(minutes)[0]

    def mean(self, minutes: int, prior: ArrayLike, weight: float) -> Array:
        """Of the first value, smoothed."""
        count, total = self.totals(minutes)[:2]
        return smoothed(total, count, prior, weight)

    def latest(self, events: int, minutes: int) -> Array:
        """A line for each subject, of the rows of its last events, newest first; else NONE."""
        places = self._end[:, None] - 1 - np.arange(events)
        rows: Array = self._ledger.rows[
            np.where(places >= self._position(minutes)[:, None], places, NONE)
        ]
        return rows

    def _position(self, back: Array | int | None) -> Array:
        if back is None:
            back = self._places & NEVER
        elif not isinstance(back, int):
            back = back[self._order]
        found = np.empty(len(self._places), np.int32)
        found[self._order] = np.searchsorted(self._ledger.places, self._places - back)
        return found
