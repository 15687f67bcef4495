"""The span of UTC time whose reports a month needs."""

from datetime import UTC, datetime, time, timedelta

from flight_delays.periods import first_day, shift

# Local midnight is from 10 hours before UTC's (Guam) to 11 after (Pago Pago). The hour before it
# is needed too, to tell how much of the first report's precipitation fell in the month before.
_MARGIN = timedelta(hours=12)


def window(period: str) -> tuple[datetime, datetime]:
    """The end is exclusive, as IEM's is."""
    start, end = (datetime.combine(first_day(p), time(), UTC) for p in (period, shift(period, 1)))
    return start - _MARGIN, end + _MARGIN


def as_text(instant: datetime) -> str:
    """As IEM writes a time, which sorts as text."""
    return f"{instant:%Y-%m-%d %H:%M}"
