"""Asks the broker which topics it has, and reads one of them without Spark."""

from collections.abc import Iterator
from contextlib import closing

from confluent_kafka import Consumer, KafkaException, Message, TopicCollection, TopicPartition
from confluent_kafka.admin import AdminClient

from flight_delays.errors import UserError
from flight_delays.live.kafka import connection
from flight_delays.live.messages import TOPICS

_ANSWER_SECONDS = 10


def _unreachable(address: str, reason: object) -> UserError:
    return UserError(
        f"Kafka at {address} gives no topics or messages ({reason}). Check that it is running, "
        "and the `kafka` setting."
    )


def topic_ids(address: str) -> dict[type, str]:
    """A topic that is deleted and made again has another id."""
    admin = AdminClient(connection(address))
    names = TopicCollection(list(TOPICS.values()))
    try:
        found = admin.describe_topics(names, request_timeout=_ANSWER_SECONDS)
        return {kind: str(found[topic].result().topic_id) for kind, topic in TOPICS.items()}
    except KafkaException as error:
        raise _unreachable(address, error.args[0].str()) from None


def read_partitions(address: str, topic: str) -> Iterator[tuple[bool, Iterator[list[Message]]]]:
    """For each partition: whether older messages have expired, and those that it holds now."""
    config = {
        "group.id": "flight-delays",
        "enable.auto.commit": False,
        "auto.offset.reset": "earliest",
    }
    with closing(Consumer({**config, **connection(address)})) as consumer:
        try:
            numbers = consumer.list_topics(topic, _ANSWER_SECONDS).topics[topic].partitions
            spans = {
                number: consumer.get_watermark_offsets(
                    TopicPartition(topic, number), _ANSWER_SECONDS
                )
                for number in numbers
            }
        except KafkaException as error:
            raise _unreachable(address, error.args[0].str()) from None
        for number, (first, end) in spans.items():
            consumer.assign([TopicPartition(topic, number, first)])
            yield first > 0, _read(consumer, address, first, end)


def _read(consumer: Consumer, address: str, offset: int, end: int) -> Iterator[list[Message]]:
    while offset < end:
        records = consumer.consume(min(end - offset, 20_000), 3 * _ANSWER_SECONDS)
        if not records:
            raise _unreachable(address, "no answer")
        if error := next(filter(None, (record.error() for record in records)), None):
            raise _unreachable(address, error.str())
        offset = (records[-1].offset() or 0) + 1
        yield records
