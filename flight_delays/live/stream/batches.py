"""Keeps Spark's report of each batch in `stream_batches`, and warns of what was not read."""

import logging
from collections.abc import Mapping
from typing import Any

from flight_delays.live.database import open_database
from flight_delays.live.stream.source import COUNTS

log = logging.getLogger(__name__)

_INSERT = """
insert into stream_batches values (
    %(query)s, %(started_at)s, %(seconds)s, %(messages)s, %(malformed)s, %(lost)s, %(aircraft)s,
    %(state_bytes)s
) on conflict do nothing
"""
_PRUNE = "delete from stream_batches where lost = 0 and started_at < now() - interval '7 days'"


def _lost(source: Mapping[str, Any]) -> int:
    """Offsets that the batch passed without getting a message. The topics have no other gaps."""
    if not (start := source["startOffset"]):
        return 0
    passed: int = sum(
        max(end - start[topic].get(partition, 0), 0)
        for topic, ends in source["endOffset"].items()
        for partition, end in ends.items()
    )
    return max(passed - int(source["numInputRows"]), 0)


def record_batch(progress: Mapping[str, Any]) -> None:
    (source,), stores = progress["sources"], progress["stateOperators"]
    counts = progress.get("observedMetrics", {}).get(COUNTS, {})
    sizes = stores[0]["customMetrics"] if stores else {}
    row = {
        "query": progress["name"],
        "started_at": progress["timestamp"],
        "seconds": progress["durationMs"]["triggerExecution"] / 1000,
        "messages": source["numInputRows"],
        "malformed": counts.get("malformed") or 0,
        "lost": _lost(source),
        "aircraft": counts.get("aircraft"),
        "state_bytes": sizes.get("stateOnCurrentVersionSizeBytes"),
    }
    if row["malformed"]:
        log.warning(
            "The %(query)s query skipped %(malformed)d messages that are malformed, or dated "
            "ahead of the poller's clock.",
            row,
        )
    if row["lost"]:
        log.warning(
            "Kafka deleted %(lost)d messages before the %(query)s query had read them. "
            "It goes on from the oldest that is left.",
            row,
        )
    with open_database() as db:
        db.execute(_INSERT, row)
        db.execute(_PRUNE)
