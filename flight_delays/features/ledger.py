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
NEVER = (1 << 26) - 1
"""The time of an event that has not happened. It is in 2097."""
NONE = -1
"""In place of a row number."""
# pandas would size its hash table for every row being a new subject, which is four times slower.
_USUAL_SUBJECTS = 1 << 15


def key(*columns: ArrayLike) -> Array:
    """One 64-bit hash for a subject that several whole numbers identify."""
    mixed = np.zeros(np.broadcast(*columns).shape, np.uint64)
    for column in columns:
        np.bitwise_xor(mixed, column, out=mixed, dtype=np.uint64, casting="unsafe")
        mixed *= np.uint64(0x9E3779B97F4A7C15)
        mixed ^= mixed >> np.uint64(29)
    return mixed


def _sorted(values: Array, limit: int) -> tuple[Array, Array]:
    """Values from −1 up to the limit, in order, and their places. A stable argsort takes five
    times as long as this plain sort of both in one number."""
    bits = len(values).bit_length()
    assert limit.bit_length() + bits < 64
    packed = np.left_shift(values, bits, dtype=np.int64)
    packed |= np.arange(len(values), dtype=np.int32)
    packed.sort()
    places = packed & ((1 << bits) - 1)
    packed >>= bits
    return packed, places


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


class Subjects:
    """Numbers distinct keys from 0. One that is not among them is NONE."""

    def __init__(self, distinct: Array) -> None:
        self._index = pd.Index(distinct)
        # pandas builds its hash table at the first question, which two threads must not share.
        self.codes(np.zeros(1, np.uint64))
        assert self._index.is_unique

    @classmethod
    def of(cls, keys: Array) -> tuple["Subjects", Array]:
        """With each key's number."""
        codes, distinct = pd.factorize(keys, size_hint=min(len(keys), _USUAL_SUBJECTS))
        return cls(distinct), codes

    def __len__(self) -> int:
        return len(self._index)

    def codes(self, keys: Array) -> Array:
        codes: Array = self._index.get_indexer(pd.Index(keys, copy=False))
        return codes


class Totals:
    """Sums of whole numbers by subject, with no regard to time."""

    def __init__(self, subjects: Array, *values: Array) -> None:
        self._subjects, codes = Subjects.of(subjects)
        # The subject NONE reads the last sum, which is zero.
        size = len(self._subjects) + 1
        self._sums = [np.bincount(codes, value, size).astype(np.int32) for value in values]

    def of(self, subjects: Array) -> tuple[Array, ...]:
        codes = self._subjects.codes(subjects)
        return tuple(sums[codes] for sums in self._sums)


class Ledger:
    """Values are whole numbers, so that a total is exact whatever else the ledger holds.

    Each subject has a stretch of `span` minutes on one line, and an event is a place on it.
    """

    def __init__(self, subjects: Array, known: Array, *values: Array) -> None:
        rows = np.flatnonzero(known < NEVER)
        self.subjects, places = Subjects.of(subjects[rows])
        known = known[rows]
        self.start = int(known.min(initial=NEVER))
        self.span = int(known.max(initial=self.start)) - self.start + 1
        places *= self.span
        places += known - self.start
        self.places, order = _sorted(places, len(self.subjects) * self.span)
        rows = rows[order]
        self.rows = np.concatenate([rows, [NONE]], dtype=np.int32)
        """The events' rows, by subject and then by time, and lastly NONE."""
        # A running sum may wrap around, and the difference of two is right all the same.
        self.sums = [np.zeros(len(rows) + 1, np.int32) for _ in values]
        for running, value in zip(self.sums, values, strict=True):
            np.cumsum(value[rows], dtype=np.int32, out=running[1:])

    def before(self, subjects: Array, cutoffs: Array) -> "Past":
        return Past(self, subjects, cutoffs)


class Past:
    """For each of some subjects, its events that were known before its cutoff."""

    def __init__(self, ledger: Ledger, subjects: Array, cutoffs: Array) -> None:
        self._ledger = ledger
        # Questions that come in order are several times faster, so only the answers are put back.
        self._codes, self._order = _sorted(ledger.subjects.codes(subjects), len(ledger.subjects))
        self._asked = np.empty_like(self._order)
        self._asked[self._order] = np.arange(len(subjects))
        self._cutoffs = cutoffs[self._order] - ledger.start
        self._end = self._position(0)

    def totals(
        self, minutes: Array | int | None = None, values: int | None = None
    ) -> tuple[Array, ...]:
        """The count of events in that many minutes, or ever, and the sum of each value, or of
        only the first so many."""
        start, end = self._position(minutes), self._end
        count = np.subtract(end, start, dtype=np.int32)
        sums = (running[end] - running[start] for running in self._ledger.sums[:values])
        return tuple(total[self._asked] for total in (count, *sums))

    def count(self, minutes: Array | int | None = None) -> Array:
        return self.totals(minutes, 0)[0]

    def mean(self, minutes: int, prior: ArrayLike, weight: float) -> Array:
        """Of the first value, smoothed."""
        count, total = self.totals(minutes, 1)
        return smoothed(total, count, prior, weight)

    def latest(self, events: int, minutes: int) -> Array:
        """A line for each subject, of the rows of its last events, newest first; else NONE."""
        start, end = self._position(minutes)[self._asked], self._end[self._asked]
        places = end[:, None] - np.arange(1, events + 1)
        places[places < start[:, None]] = NONE
        rows: Array = self._ledger.rows[places]
        return rows

    def _position(self, back: Array | int | None) -> Array:
        """How many of the ledger's events lie before that many minutes back from each cutoff."""
        ledger = self._ledger
        places = self._codes * ledger.span
        if back is not None:
            back = back if isinstance(back, int) else back[self._order]
            places += np.clip(self._cutoffs - back, 0, ledger.span)
        return np.searchsorted(ledger.places, places)
