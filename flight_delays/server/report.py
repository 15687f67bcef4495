"""Keeps the served report up to date with the lake."""

import subprocess
import sys
from contextlib import suppress
from threading import Lock
from time import monotonic

from flight_delays.home import Home
from flight_delays.lake.manifest import read_manifest
from flight_delays.report.document import as_served
from flight_delays.report.version import page_version, report_is_stale
from flight_delays.server.models import Unready
from flight_delays.settings import load_settings
from flight_delays.storage.bucket import StorageError

_RETRY_SECONDS = 300


class CurrentReport:
    def __init__(self, home: Home) -> None:
        self._home = home
        self._lock = Lock()
        self._failure = ("", 0.0)
        """The version of the page that could not be made, and when."""

    def html(self) -> bytes:
        """If the report cannot be renewed, as in a read-only home, the last one is served."""
        with self._lock:
            with suppress(StorageError):
                self._renew()
            if not self._home.report.exists():
                raise Unready("The report could not be written. Run `flight-delays report`.")
            return as_served(self._home.report.read_bytes())

    def _renew(self) -> None:
        home, (failed, at) = self._home, self._failure
        manifest, settings = read_manifest(home), load_settings(home)
        if failed == page_version(home, manifest, settings) and monotonic() - at < _RETRY_SECONDS:
            return
        if report_is_stale(home, manifest, settings):
            # In a process of its own: Dagster needs a main thread, and much memory.
            words = ["-m", "flight_delays", "report", "--home", str(home.root)]
            if subprocess.call([sys.executable, *words], stdout=subprocess.DEVNULL):
                self._failure = page_version(home, read_manifest(home), settings), monotonic()
