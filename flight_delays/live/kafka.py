"""Kafka's topics, and publishing to them."""

import json
import logging
import time
from dataclasses import asdict
from threading import Event

from confluent_kafka import KafkaError, KafkaException, Producer
from confluent_kafka import Message as Record
from confluent_kafka.admin import AdminClient
from confluent_kafka.cimpl import NewTopic

from flight_delays.errors import UserError
from flight_delays.live.messages import TOPICS, Alert, Message, Observation, Poll, Position
from flight_delays.live.settings import LiveSettings

log = logging.getLogger(__name__)

RETENTION_MS = 7 * 86_400_000
POSITION_PARTITIONS = 4
BUFFER_MESSAGES = 500_000
BUFFER_KILOBYTES = 200_000
CONNECT_SECONDS = 30
_COMPLAINT_SECONDS = 60


def connection(address: str) -> dict[str, str | int | float | bool]:
    """The client's own log repeats each failed connection, and its metrics go to the broker."""
    return {"bootstrap.servers": address, "log_level": 0, "enable.metrics.push": False}


def create_topics(settings: LiveSettings) -> None:
    """Topics that exist are left as they are."""
    config = {"retention.ms": str(RETENTION_MS)}
    topics = [
        NewTopic(name, POSITION_PARTITIONS if kind is Position else 1, config=config)
        for kind, name in TOPICS.items()
    ]
    admin = AdminClient(connection(settings.kafka))
    for creation in admin.create_topics(topics, request_timeout=CONNECT_SECONDS).values():
        try:
            creation.result()
        except KafkaException as error:
            if error.args[0].code() != KafkaError.TOPIC_ALREADY_EXISTS:
                raise UserError(
                    f"Kafka at {settings.kafka} did not create the topics ({error.args[0].str()}). "
                    "Start it, or set `kafka` under [live] in config.toml."
                ) from None


def key_of(message: Message) -> str:
    match message:
        case Position():
            return message.icao24
        case Observation():
            return message.station
        case Alert():
            return message.airport
        case Poll():
            return "poll"


class Publisher:
    """While the broker is away, messages wait in a bounded buffer, in order and with no time
    limit. When that is full, `send` waits too, until there is room or `stop` is set."""

    def __init__(self, settings: LiveSettings, stop: Event | None = None) -> None:
        self._address, self._stop = settings.kafka, stop or Event()
        self._refusal: str | None = None
        self._quiet_until = 0.0
        self._producer = Producer(
            {
                **connection(settings.kafka),
                "enable.idempotence": True,
                "message.timeout.ms": 0,
                "queue.buffering.max.messages": BUFFER_MESSAGES,
                "queue.buffering.max.kbytes": BUFFER_KILOBYTES,
                "compression.type": "lz4",
                "partitioner": "murmur2",
                "reconnect.backoff.max.ms": 2_000,
                "delivery.report.only.error": True,
                "on_delivery": self._on_delivery,
                "error_cb": self._on_error,
            }
        )

    def send(self, message: Message) -> None:
        value = json.dumps(asdict(message), separators=(",", ":"))
        while True:
            self._producer.poll(0)
            self._raise_refusal()
            try:
                return self._producer.produce(TOPICS[type(message)], value, key_of(message))
            except BufferError:
                if self._stop.wait(0.1):
                    raise self._undelivered() from None
            except KafkaException as error:
                self._refusal = error.args[0].str()

    def flush(self, seconds: float | None = None) -> None:
        """Waits until the broker has every message; by default for as long as that takes."""
        waiting = self._producer.flush(-1 if seconds is None else seconds)
        self._raise_refusal()
        if waiting:
            raise self._undelivered()

    def _undelivered(self) -> UserError:
        return UserError(
            f"Kafka at {self._address} is away, so {len(self._producer):,} messages were not "
            "delivered. Start it, and then poll again."
        )

    def _raise_refusal(self) -> None:
        if self._refusal:
            raise UserError(
                f"Kafka at {self._address} refused a message ({self._refusal}). "
                "Check the broker, and then poll again."
            )

    def _on_delivery(self, error: KafkaError | None, _record: Record) -> None:
        if error:
            self._refusal = error.str()

    def _on_error(self, error: KafkaError) -> None:
        if error.fatal():
            self._refusal = error.str()
        elif time.monotonic() >= self._quiet_until:
            self._quiet_until = time.monotonic() + _COMPLAINT_SECONDS
            log.warning("Kafka at %s is away. Messages are kept until it is back.", self._address)
