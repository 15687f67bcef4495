"""The third query: the detector, with each aircraft's state kept in Spark's state store."""

import json
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import asdict
from typing import Any

import pandas as pd
from pyspark.sql import DataFrame
from pyspark.sql import functions as F
from pyspark.sql.streaming.state import GroupState, GroupStateTimeout

from flight_delays.live.airports import Airport
from flight_delays.live.database import open_database
from flight_delays.live.events import Event
from flight_delays.live.messages import Position
from flight_delays.live.stream.decode import decode
from flight_delays.live.stream.fleet import Fleet
from flight_delays.live.stream.sinks import upsert
from flight_delays.live.stream.source import COUNTS


def events(records: DataFrame, airports: Sequence[Airport]) -> DataFrame:
    """One row for each partition in the batch. fleet.py says why they are grouped that way."""

    def step(_key: Any, parts: Iterable[pd.DataFrame], state: GroupState) -> Iterator[pd.DataFrame]:
        rows = pd.concat(parts).sort_values("offset")
        decoded = [decode(Position, *row) for row in zip(rows.value, rows.sent_at, strict=True)]
        positions = [position for position in decoded if position]
        fleet = Fleet.loads(state.get[0]) if state.exists else Fleet()
        found = fleet.advance(positions, airports)
        state.update((fleet.dumps(),))
        yield pd.DataFrame(
            {
                "events": [json.dumps([asdict(event) for event in found])],
                "malformed": len(decoded) - len(positions),
                "aircraft": len(fleet.aircraft),
            }
        )

    return (
        records.drop("topic")
        .groupBy("partition")
        .applyInPandasWithState(
            step,
            "events string, malformed long, aircraft long",
            "fleet string",
            "update",
            GroupStateTimeout.NoTimeout,
        )
        .observe(COUNTS, *(F.sum(name).alias(name) for name in ("malformed", "aircraft")))
    )


def write_events(batch: DataFrame, _number: int) -> None:
    if found := [Event(**event) for row in batch.collect() for event in json.loads(row.events)]:
        with open_database() as db, db.transaction():
            upsert(db, found)
