"""Events by subject and by the minute at which they became known.

Every feature that looks at an outcome asks a ledger, and a ledger shows only what was known
before the cutoff that it is asked with. Times are whole minutes since 1970.
"""

from collections.abc import Sequence
from functools import cached_property
from typing import Any, NamedTuple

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
_BLOCK_ROWS = 8192


def key(*columns: ArrayLike) -> Array:
    """One 64-bit hash for a subject that several whole numbers identify."""
    mixed = np.zeros(np.broadcast(*columns).shape, np.uint64)
    for column in columns:
        np.bitwise_xor(mixed, column, out=mixed, dtype=np.uint64, casting="unsafe")
        mixed *= np.uint64(0x9E3779B97F4A7C15)
        mixed ^= mixed >> np.uint64(29)
    return mixed


def circle_key(rows: int, *columns: Array) -> Array:
    """As `key`; with no columns, all the rows are one subject."""
    return key(*columns) if columns else np.zeros(rows, np.uint64)


def _sorted(values: Array, rows: Array) -> tuple[Array, Array]:
    """The values in order, and the rising row numbers that go with them. A stable argsort takes
    five times as long as this plain sort of both in one number."""
    bits = int(rows[-1]).bit_length() if len(rows) else 0
    assert int(values.max(initial=0)).bit_length() + bits < 64
    packed = np.left_shift(values, bits, dtype=np.int64)
    packed |= rows
    packed.sort()
    rows = packed & ((1 << bits) - 1)
    packed >>= bits
    return packed, rows


def order_by(*columns: Array) -> Array:
    """The rows' order by columns of 32 bits, in half the time of `np.lexsort` or DuckDB."""
    order = rows = np.arange(len(columns[0]))
    for column in reversed(columns):
        order = order[_sorted(column[order], rows)[1]]
    return order


def blocks(rows: int) -> list[slice]:
    """At least one. Work with many values a row is faster on what fits the processor's cache."""
    return [slice(start, start + _BLOCK_ROWS) for start in range(0, rows or 1, _BLOCK_ROWS)]


def joined(parts: Sequence[Columns]) -> Columns:
    return {name: np.concatenate([part[name] for part in parts]) for name in parts[0]}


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
        found: Array = self._rows[self._index.get_indexer(pd.Index(keys))]
        return found


class Subjects:
    """Numbers distinct keys from 0. One that is not among them is NONE."""

    def __init__(self, distinct: Array) -> None:
        self._index = pd.Index(distinct)
        # pandas builds its hash table at the first question, which two threads must not share.
        self.codes(np.zeros(1, np.uint64))
        assert self._index.is_unique

    def __len__(self) -> int:
        return len(self._index)

    def codes(self, keys: Array) -> Array:
        codes: Array = self._index.get_indexer(pd.Index(keys, copy=False))
        return codes


class Numbered(NamedTuple):
    """Some rows' subjects. Ledgers that are made from the same can be asked the same questions."""

    subjects: Subjects
    codes: Array


def numbered(keys: Array) -> Numbered:
    codes, distinct = pd.factorize(keys, size_hint=min(len(keys), _USUAL_SUBJECTS))
    return Numbered(Subjects(distinct), codes)


class Totals:
    """Sums of whole numbers by subject, with no regard to time."""

    def __init__(self, subjects: Array, *values: Array) -> None:
        self._subjects, codes = numbered(subjects)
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

    def __init__(self, subjects: Array | Numbered, known: Array, *values: Array) -> None:
        rows = np.flatnonzero(known < NEVER)
        if isinstance(subjects, Numbered):
            self.subjects, places = subjects.subjects, subjects.codes[rows]
        else:
            self.subjects, places = numbered(subjects[rows])
        known = known[rows]
        self.start = int(known.min(initial=NEVER))
        self.span = int(known.max(initial=self.start)) - self.start + 1
        places *= self.span
        places += known - self.start
        self.places, rows = _sorted(places, rows)
        self.rows = np.concatenate([rows, [NONE]], dtype=np.int32)
        """The events' rows, by subject and then by time, and lastly NONE."""
        # A running sum may wrap around, and the difference of two is right all the same.
        self.sums = [np.zeros(len(rows) + 1, np.int32) for _ in values]
        for running, value in zip(self.sums, values, strict=True):
            np.cumsum(value[rows], dtype=np.int32, out=running[1:])

    @cached_property
    def starts(self) -> Array:
        """How many events lie before each subject's stretch, and lastly before that of NONE."""
        return self.places.searchsorted(np.append(np.arange(len(self.subjects)), NONE) * self.span)

    def before(self, subjects: Array, cutoffs: Array) -> "Past":
        return Past(self, Questions(self.subjects, subjects, cutoffs))


class Questions:
    """Subjects with a cutoff each. In order and without repeats, they are answered several times
    faster; `as_asked` gives each one's place among the answers."""

    def __init__(self, subjects: Subjects, keys: Array, cutoffs: Array) -> None:
        codes, order = _sorted(subjects.codes(keys), np.arange(len(keys)))
        cutoffs, is_new = cutoffs[order], np.ones(len(keys), bool)
        is_new[1:] = (codes[1:] != codes[:-1]) | (cutoffs[1:] != cutoffs[:-1])
        (new,) = is_new.nonzero()
        self.codes, self.cutoffs = codes[new], cutoffs[new]
        self.as_asked = np.empty_like(order)
        self.as_asked[order] = is_new.cumsum() - 1


class Past:
    """For each of some subjects, its events that were known before its cutoff."""

    def __init__(self, ledger: Ledger, questions: Questions) -> None:
        self._ledger, self._questions = ledger, questions
        self._end = self._position(0)

    def totals(self, minutes: int | None = None, values: int | None = None) -> tuple[Array, ...]:
        """The count of events in that many minutes, or ever, and the sum of each value, or of
        only the first so many."""
        start, end = self._position(minutes), self._end
        count = np.subtract(end, start, dtype=np.int32)
        sums = (running[end] - running[start] for running in self._ledger.sums[:values])
        return tuple(total[self._questions.as_asked] for total in (count, *sums))

    def count(self, minutes: int | None = None) -> Array:
        return self.totals(minutes, 0)[0]

    def mean(self, minutes: int, prior: ArrayLike, weight: float) -> Array:
        """Of the first value, smoothed."""
        count, total = self.totals(minutes, 1)
        return smoothed(total, count, prior, weight)

    def latest(self, events: int, minutes: int) -> Array:
        """A line for each subject, of the rows of its last events, newest first; else NONE."""
        start, end = self._position(minutes), self._end
        rows = np.empty((len(end), events), np.int32)
        for block in blocks(len(end)):
            places = end[block, None] - np.arange(1, events + 1)
            places[places < start[block, None]] = NONE
            rows[block] = self._ledger.rows[places]
        return rows.take(self._questions.as_asked, axis=0)

    def _position(self, back: int | None) -> Array:
        """How many of the ledger's events lie before that many minutes back from each cutoff."""
        ledger, asked = self._ledger, self._questions
        if back is None:
            return ledger.starts.take(asked.codes)
        within = np.minimum(np.maximum(asked.cutoffs - (ledger.start + back), 0), ledger.span)
        found: Array = ledger.places.searchsorted(asked.codes * ledger.span + within)
        return found
