"""Says whether bytes from Kafka are a message. Whatever passes, every sink can store."""

from dataclasses import MISSING, fields
from functools import cache
from typing import Annotated, Any, TypeVar

from pydantic import BaseModel, ConfigDict, Field, ValidationError, create_model

Message = TypeVar("Message")

MAX_AHEAD_SECONDS = 900
"""How far the poller's clock may be behind the services'."""

_PAST = ("polled_at", "time_position", "observed_at", "fetched_at")
TIMES = (*_PAST, "last_contact", "starts_at", "ends_at")

_LIMITS = {
    **dict.fromkeys(TIMES, Field(ge=10**9, lt=10**11)),
    # PostgreSQL cannot index a long key.
    **dict.fromkeys(("icao24", "station", "id", "airport"), Field(min_length=1, max_length=256)),
    "latitude": Field(ge=-90, le=90),
    "longitude": Field(ge=-180, le=180),
}
_NUMBER = Field(gt=-(2**31), lt=2**31)


@cache
def _model(kind: Any) -> type[BaseModel]:
    declared: dict[str, Any] = {}
    for field in fields(kind):
        is_number = field.type in (int, float, int | None, float | None)
        limit = _LIMITS.get(field.name, _NUMBER if is_number else None)
        default = ... if field.default is MISSING else field.default
        declared[field.name] = (Annotated[field.type, limit], default)
    config = ConfigDict(strict=True, allow_inf_nan=False)
    return create_model(kind.__name__, __config__=config, **declared)


def _checked(kind: type, value: bytes | None, sent_at: float) -> BaseModel | None:
    # PostgreSQL's text cannot hold a NUL.
    if not value or rb"\u0000" in value:
        return None
    try:
        message = _model(kind).model_validate_json(value)
    except ValidationError:
        return None
    # A time in the future would pass for the newest, and shut out all that follows it.
    newest = max(vars(message).get(name) or 0 for name in _PAST)
    return message if newest <= sent_at + MAX_AHEAD_SECONDS else None


def decode(kind: type[Message], value: bytes | None, sent_at: float) -> Message | None:
    """None if it is malformed. `sent_at` is Kafka's timestamp, so the answer never changes."""
    message = _checked(kind, value, sent_at)
    return None if message is None else kind(**vars(message))


def clean_json(kind: type, value: bytes | None, sent_at: float) -> str | None:
    """The same message written afresh, so that Spark's parser cannot read it differently."""
    message = _checked(kind, value, sent_at)
    return None if message is None else message.model_dump_json()
