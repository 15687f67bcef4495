"""Which airport or carrier held a code on which days."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from datetime import date, timedelta
from itertools import groupby
from typing import NamedTuple

FIRST_DAY = date(1950, 1, 1)
"""Stands for a start that is not known."""
ONE_DAY = timedelta(days=1)


class Span(NamedTuple):
    """The days, both ends included, on which a code named one airport or carrier."""

    code: str
    holder_id: int
    valid_from: date
    valid_to: date


class CodeHistory:
    def __init__(self, spans: Sequence[Span]) -> None:
        self._by_code: dict[str, list[Span]] = defaultdict(list)
        self._by_holder: dict[int, list[Span]] = defaultdict(list)
        # Newest first, so that a tie goes to the later span.
        for span in sorted(spans, key=lambda span: span.valid_from, reverse=True):
            self._by_code[span.code].append(span)
            self._by_holder[span.holder_id].append(span)

    def holder(self, code: str, day: date) -> int | None:
        spans = self._by_code.get(code)
        return _nearest(spans, day).holder_id if spans else None

    def is_held(self, code: str, day: date) -> bool:
        return any(span.valid_from <= day <= span.valid_to for span in self._by_code.get(code, []))

    def code(self, holder_id: int, day: date) -> str | None:
        spans = self._by_holder.get(holder_id)
        return _nearest(spans, day).code if spans else None


def _nearest(spans: Sequence[Span], day: date) -> Span:
    if len(spans) == 1:
        return spans[0]
    n = day.toordinal()
    return min(
        spans, key=lambda s: max(s.valid_from.toordinal() - n, n - s.valid_to.toordinal(), 0)
    )


def without_overlaps(spans: Iterable[Span]) -> list[Span]:
    """Give each day of a code to the holder that took it last, and join adjacent spans."""
    result: list[Span] = []
    for code, group in groupby(sorted(spans), key=lambda span: span.code):
        claims = sorted(group, key=lambda span: (span.valid_from, span.valid_to, span.holder_id))
        starts = sorted(
            {span.valid_from for span in claims}
            | {span.valid_to + ONE_DAY for span in claims if span.valid_to < date.max}
        )
        ends = [start - ONE_DAY for start in starts[1:]] + [date.max]
        for first, last in zip(starts, ends, strict=True):
            holders = [s.holder_id for s in claims if s.valid_from <= first <= s.valid_to]
            if not holders:
                continue
            span = Span(code, holders[-1], first, last)
            if result and result[-1][:2] == span[:2] and result[-1].valid_to + ONE_DAY == first:
                span = span._replace(valid_from=result.pop().valid_from)
            result.append(span)
    return result
