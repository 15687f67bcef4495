"""Starts the queries and watches them, until one fails or the process is told to stop."""

import json
import logging
import signal
import time
import traceback
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from queue import Empty, SimpleQueue
from typing import Any

import psycopg
from pyspark.sql import DataFrame, SparkSession
from pyspark.sql.streaming.listener import (
    QueryProgressEvent,
    QueryTerminatedEvent,
    StreamingQueryListener,
)

from flight_delays.engines.session import SPARK_ERRORS
from flight_delays.errors import UserError, redact, trace
from flight_delays.home import Home
from flight_delays.live.airports import find_airports
from flight_delays.live.database import open_database
from flight_delays.live.kafka import create_topics
from flight_delays.live.settings import LiveSettings
from flight_delays.live.stream.batches import record_batch
from flight_delays.live.stream.broker import topic_ids
from flight_delays.live.stream.checkpoints import checkpoint, own_checkpoints
from flight_delays.live.stream.queries import TRIGGER, Query, all_queries
from flight_delays.live.stream.session import open_stream_session
from flight_delays.live.stream.source import read_topics

log = logging.getLogger(__name__)

BROKER_PATIENCE_SECONDS = 60
_LOOK_SECONDS = 10
_DATABASE_ERRORS = (UserError, psycopg.OperationalError)
_SPARK_ERRORS = (*SPARK_ERRORS, ConnectionError)


class _Reports(StreamingQueryListener):
    """Hands what happens on Spark's threads to the main one."""

    def __init__(self) -> None:
        self.queue: SimpleQueue[dict[str, Any] | QueryTerminatedEvent] = SimpleQueue()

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
    sink_errors: dict[str, Exception] = field(default_factory=dict)
    reports: _Reports = field(default_factory=_Reports)
    broker_seen: float = field(default_factory=time.monotonic)

    def stop_on_signals(self) -> None:
        for number in (signal.SIGTERM, signal.SIGINT):
            signal.signal(number, lambda *_: setattr(self, "stopping", True))

    def run(self, spark: SparkSession, queries: list[Query]) -> None:
        # PySpark has just taken SIGINT for itself.
        self.stop_on_signals()
        spark.streams.addListener(self.reports)
        try:
            for query in queries:
                if not self.stopping:
                    self._start(spark, query)
            self._watch(spark)
        finally:
            self._finish(spark)

    def _start(self, spark: SparkSession, query: Query) -> None:
        def write(batch: DataFrame, number: int) -> None:
            try:
                query.write(batch, number)
            except Exception as error:
                # Spark would keep only its text, and overflow its stack on a long one.
                self.sink_errors[query.name] = error
                raise RuntimeError from None

        limits = {"maxOffsetsPerTrigger": str(query.most)}
        limits |= {} if self.until_idle else query.patience
        rows = query.transform(read_topics(spark, self.address, query.kinds, limits))
        writer = rows.writeStream.foreachBatch(write).queryName(query.name).outputMode("update")
        if self.until_idle:
            writer = writer.trigger(availableNow=True)
        else:
            writer = writer.trigger(processingTime=TRIGGER)
        place = checkpoint(self.folder, query.name, [self.topics[kind] for kind in query.kinds])
        self.running[writer.start(checkpointLocation=str(place)).id] = query.name

    def _watch(self, spark: SparkSession) -> None:
        looked = time.monotonic()
        while self.running and not self.stopping:
            with suppress(Empty):
                report = self.reports.queue.get(timeout=0.2)
                if isinstance(report, dict):
                    record_batch(report)
                else:
                    self._ended(self.running.pop(str(report.id)), report.exception)
            if time.monotonic() - looked > _LOOK_SECONDS:
                # A JVM that has died reports nothing, but cannot answer this either.
                spark.conf.get("spark.app.name")
                self._look_at_broker()
                looked = time.monotonic()

    def _ended(self, name: str, failure: str | None) -> None:
        if not failure or self.stopping:
            return
        if isinstance(error := self.sink_errors.get(name), _DATABASE_ERRORS):
            raise error
        details = self.folder / "last-failure.txt"
        details.write_text(trace(error) if error else redact(failure), "utf-8")
        raise UserError(f"The {name} query failed: {_cause(error or failure)}\nSee {details}.")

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

    def _finish(self, spark: SparkSession) -> None:
        """A batch that is cut short is run again at the next start."""
        for query in spark.streams.active:
            with suppress(*_SPARK_ERRORS):
                query.stop()
        with suppress(Empty, *_DATABASE_ERRORS):
            while True:
                if isinstance(report := self.reports.queue.get_nowait(), dict):
                    record_batch(report)


def _cause(error: Exception | str) -> str:
    """Without Java's stack. `str` would itself fail on an error from a JVM that has died."""
    text = error if isinstance(error, str) else "".join(traceback.format_exception_only(error))
    return text.partition("\n\tat ")[0].strip()


def run_stream(home: Home, settings: LiveSettings, until_idle: bool) -> None:
    # Py4J logs a traceback to the root logger for each call that a stop cuts short.
    logging.getLogger().addHandler(logging.NullHandler())
    queries = all_queries(home, find_airports(settings.airports))
    with own_checkpoints(home) as folder:
        open_database().close()
        log.info("Connecting to Kafka at %s.", settings.kafka)
        create_topics(settings)
        stream = _Stream(settings.kafka, topic_ids(settings.kafka), folder, until_idle)
        stream.stop_on_signals()
        try:
            with open_stream_session(home) as spark:
                log.info("Looking for events at %s.", ", ".join(settings.airports))
                stream.run(spark, queries)
        # A signal to the whole process group ends the JVM too, and that is no failure.
        except UserError:
            if not stream.stopping:
                raise
        except _SPARK_ERRORS as error:
            if not stream.stopping:
                raise UserError(f"Apache Spark failed: {_cause(error)}\nStart again.") from None
    log.info("Stopped. The next start goes on from here.")
