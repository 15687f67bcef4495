"""Turns the source setting into a source, and the command's range into months."""

import logging
from pathlib import Path, PurePosixPath
from urllib.parse import unquote

from filelock import FileLock

from flight_delays.digest import digest
from flight_delays.errors import UserError
from flight_delays.home import Home
from flight_delays.landing.download import Absent, Client
from flight_delays.landing.folder import FolderSource
from flight_delays.landing.sources import Source
from flight_delays.landing.web import WebSource
from flight_delays.periods import between, describe
from flight_delays.settings import Settings, is_url, public_url

log = logging.getLogger(__name__)

DEFAULT_MONTHS = 12
_FILE_ENDINGS = (".zip", ".gz", ".csv", ".tsv", ".txt")


def open_source(home: Home, settings: Settings) -> Source:
    if not is_url(settings.source):
        return FolderSource(home, Path(settings.source), settings.table)
    if public_url(settings.source).lower().endswith(_FILE_ENDINGS):
        return FolderSource(home, _local_copy(home, settings), settings.table)
    return WebSource(home, settings)


def _local_copy(home: Home, settings: Settings) -> Path:
    """A URL of one file is downloaded first, since its months are found from its rows."""
    url, client = public_url(settings.source), Client(settings.source, settings.ca_bundle)
    folder = home.cache / "downloads" / digest(settings.source)
    file, seen = folder / PurePosixPath(unquote(url)).name, folder / "validator"
    folder.mkdir(parents=True, exist_ok=True)
    with FileLock(folder / "lock"):
        if not (seen.exists() and seen.read_text("utf-8") == client.validator(url)):
            try:
                seen.write_text(client.download(url, file, file.name) or "", "utf-8")
            except Absent as answer:
                raise UserError(str(answer)) from None
    return file


def choose_periods(source: Source, first: str | None, last: str | None) -> list[str]:
    """Local files give every month that they hold in the range; a server, its latest twelve."""
    if first and last and first > last:
        raise UserError(f"--from {first} is after --to {last}.")
    if isinstance(source, WebSource):
        if first:
            return between(first, last or max(first, source.periods()[-1]))
        return _held(source, first, last)[-DEFAULT_MONTHS:]
    periods = _held(source, first, last)
    if isinstance(source, FolderSource) and source.skipped:
        log.info("Skipped: %s.", ", ".join(source.skipped))
    if absent := set(between(first or periods[0], last or periods[-1])) - set(periods):
        log.info("Not in the source: %s.", describe(absent))
    return periods


def _held(source: Source, first: str | None, last: str | None) -> list[str]:
    held = source.periods()
    periods = [period for period in held if (first or period) <= period <= (last or period)]
    if not periods:
        message = f"The source has no month in that range. It holds {describe(held)}."
        raise UserError(" ".join([message, *source.refused]))
    return periods
