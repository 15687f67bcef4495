"""The three queries: what each reads, what it does, and how often."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial

from pyspark.sql import DataFrame

from flight_delays.engines.hadoop import hadoop_path
from flight_delays.home import Home
from flight_delays.live.airports import Airport
from flight_delays.live.messages import TOPICS, Position
from flight_delays.live.stream import archive, detector, latest
from flight_delays.live.stream.source import well_formed

TRIGGER = "5 seconds"


@dataclass(frozen=True)
class Query:
    name: str
    kinds: Sequence[type]
    transform: Callable[[DataFrame], DataFrame]
    write: Callable[[DataFrame, int], None]
    most: int = 50_000
    """Messages in a batch, when it is catching up."""
    patience: Mapping[str, str] = field(default_factory=dict)
    """Options that let a small batch wait for more."""


def all_queries(home: Home, airports: Sequence[Airport]) -> list[Query]:
    return [
        Query(
            "detector",
            [Position],
            partial(detector.events, airports=airports),
            detector.write_events,
        ),
        Query("latest", list(TOPICS), well_formed, latest.write_latest),
        Query(
            "archive",
            [Position],
            archive.positions,
            partial(archive.write_archive, hadoop_path(home.table(archive.TABLE))),
            most=200_000,
            # A commit for each poll would be 2,880 small files a day.
            patience={"minOffsetsPerTrigger": "50000", "maxTriggerDelay": "5m"},
        ),
    ]
