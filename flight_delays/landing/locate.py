"""Turns the source setting into a source, and the command's range into months."""

import logging
from datetime import UTC, datetime
from pathlib import Path

from flight_delays.errors import UserError
from flight_delays.landing.folder import FolderSource
from flight_delays.landing.sources import Source
from flight_delays.landing.web import WebSource
from flight_delays.periods import between, describe, period_of
from flight_delays.settings import is_url

log = logging.getLogger(__name__)

DEFAULT_MONTHS = 12


def open_source(location: str) -> Source:
    return WebSource(location) if is_url(location) else FolderSource(Path(location))


def choose_periods(source: Source, first: str | None, last: str | None) -> list[str]:
    """A folder gives every month that it holds in the range; a server, its latest twelve."""
    if first and last and first > last:
        raise UserError(f"--from {first} is after --to {last}.")
    if isinstance(source, WebSource):
        periods = between(first, last) if first and last else _held(source, first, last)
        if not first:
            periods = periods[-DEFAULT_MONTHS:]
    else:
        periods = _held(source, first, last)
    if absent := set(between(first or periods[0], last or periods[-1])) - set(periods):
        log.info("Not in the source: %s.", describe(absent))
    if periods[-1] >= period_of(datetime.now(UTC)):
        raise UserError(f"{periods[-1]} has not ended yet. End the range earlier with --to.")
    return periods


def _held(source: Source, first: str | None, last: str | None) -> list[str]:
    held = source.periods()
    periods = [period for period in held if (first or period) <= period <= (last or period)]
    if not periods:
        raise UserError(f"The source has no month in that range. It holds {describe(held)}.")
    return periods
