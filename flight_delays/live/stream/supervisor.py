"""Starts the queries and watches them, until one fails or the process is told to stop."""

import json
import logging
import signal
import time
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from queue import Empty, SimpleQueue
from typing import Any

import psycopg
from py4j.protocol import Py4JError
from pyspark.errors import PySparkException
from pyspark.sql import DataFrame, SparkSession
from pyspark.sql.streaming import StreamingQueryListener
from pyspark.sql.streaming.listener import QueryProgressEvent, QueryTerminatedEvent

from flight_delays.errors import UserError
from flight_delays.home import Home
from flight_delays.live.airports import find_airports
from flight_delays.live.database import open_database
from flight_delays.live.kafka import create_topics
from flight_delays.live.settings import LiveSettings
from flight_delays.live.stream.batches import record_batch
from flight_delays.live.stream.broker import topic_ids
from flight_delays.live.stream.checkpoints import checkpoint, own_checkpoints
from flight_delays.live.stream.queries import TRIGGER, Query, all_queries
from flight_delays.live.stream.session import open_session
from flight_delays.live.stream.source import read_topics

log = logging.getLogger(__name__)

_LOOK_SECONDS = 10
BROKER_PATIENCE_SECONDS = 60


class _Reports(StreamingQueryListener):
    """Hands what happens on Spark's threads to the main one."""

    def __init__(self) -> None:
        self.queue: SimpleQueue[dict[str, Any] | QueryTerminatedEvent | Exception] = SimpleQueue()

    def onQueryStarted(self, event: object) -> None:
        pass

    def onQueryProgress(self, event: QueryProgressEvent) -> None:
        self.queue.put(json.loads(event.progress.json))

    def onQueryTerminated(self, event: QueryTerminatedEvent) -> None:
        self.queue.put(event)


@dataclass
class _Stream:
    address: str
    topics: Mapping[type, str]
    folder: Path
    until_idle: bool
    stopping: bool = False
    running: dict[str, str] = field(default_factory=dict)
    """Each query's name, by its id."""
    reports: _Reports = field(default_factory=_Reports)
    broker_seen: float = field(default_factory=time.monotonic)

    def stop_on_signals(self) -> None:
        for number in (signal.SIGTERM, signal.SIGINT):
            signal.signal(number, lambda *_: setattr(self, "stopping", True))

    def start(self, spark: SparkSession, query: Query) -> None:
        def write(batch: DataFrame, number: int) -> None:
            try:
                query.write(batch, number)
            except (UserError, psycopg.OperationalError) as error:
                # Spark would report it only as the text of a traceback.
                self.reports.queue.put(error)
                raise

        limits = {"maxOffsetsPerTrigger": str(query.most)}
        limits |= {} if self.until_idle else query.patience
        place = checkpoint(self.folder, query.name, [self.topics[kind] for kind in query.kinds])
        writer = (
            query.transform(read_topics(spark, self.address, query.kinds, limits))
            .writeStream.foreachBatch(write)
            .trigger(**{"availableNow": True} if self.until_idle else {"processingTime": TRIGGER})
        )
        started = writer.start(
            outputMode="update", queryName=query.name, checkpointLocation=str(place)
        )
        self.running[started.id] = query.name

    def watch(self, spark: SparkSession) -> None:
        looked = time.monotonic()
        while self.running and not self.stopping:
            with suppress(Empty):
                self._take(self.reports.queue.get(timeout=0.2))
            if time.monotonic() - looked > _LOOK_SECONDS:
                # A JVM that has died reports nothing, but cannot answer this either.
                spark.conf.get("spark.app.name")
                self._look_at_broker()
                looked = time.monotonic()

    def finish(self, spark: SparkSession) -> None:
        """A batch that is cut short is run again at the next start."""
        for query in spark.streams.active:
            with suppress(Py4JError, PySparkException):
                query.stop()

    def _take(self, report: dict[str, Any] | QueryTerminatedEvent | Exception) -> None:
        if isinstance(report, Exception):
            raise report
        if isinstance(report, dict):
            with open_database() as db:
                record_batch(db, report)
            return
        name = self.running.pop(str(report.id))
        if report.exception:
            (details := self.folder / "last-failure.txt").write_text(report.exception, "utf-8")
            cause = report.exception.splitlines()[0]
            raise UserError(f"The {name} query failed: {cause}\nThe rest is in {details}.")

    def _look_at_broker(self) -> None:
        try:
            topics = topic_ids(self.address)
        except UserError as error:
            if time.monotonic() - self.broker_seen > BROKER_PATIENCE_SECONDS:
                raise
            log.warning("%s Waiting for it.", error)
            return
        self.broker_seen = time.monotonic()
        if topics != self.topics:
            raise UserError("Kafka's topics were made again. Start the stream again to read them.")


def run_stream(home: Home, settings: LiveSettings, until_idle: bool) -> None:
    queries = all_queries(home, find_airports(settings.airports))
    with own_checkpoints(home) as folder:
        open_database().close()
        create_topics(settings)
        stream = _Stream(settings.kafka, topic_ids(settings.kafka), folder, until_idle)
        stream.stop_on_signals()
        try:
            with open_session(home) as spark:
                # PySpark has just taken SIGINT for itself.
                stream.stop_on_signals()
                spark.streams.addListener(stream.reports)
                try:
                    for query in queries:
                        if not stream.stopping:
                            stream.start(spark, query)
                    log.info("Reading %s, for %s.", settings.kafka, ", ".join(settings.airports))
                    stream.watch(spark)
                finally:
                    stream.finish(spark)
        except (Py4JError, ConnectionError, UserError) as error:
            # A signal to the whole process group ends the JVM too.
            if stream.stopping:
                return
            if isinstance(error, UserError):
                raise
            cause = str(error).partition("\n\tat ")[0]
            raise UserError(f"Apache Spark stopped ({cause}). Start the stream again.") from None
