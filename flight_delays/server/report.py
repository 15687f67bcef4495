"""Keeps the served report up to date with the lake."""

import subprocess
import sys
from threading import Lock

from flight_delays.home import Home
from flight_delays.lake.manifest import read_manifest
from flight_delays.report.document import as_served
from flight_delays.report.version import page_version, report_is_stale
from flight_delays.server.models import Unready
from flight_delays.settings import load_settings


class CurrentReport:
    def __init__(self, home: Home) -> None:
        self._home = home
        self._lock = Lock()
        self._failed_at = ""

    def html(self) -> bytes:
        """If the report cannot be renewed, as in a read-only home, the last one is served."""
        with self._lock:
            home = self._home
            manifest, settings = read_manifest(home), load_settings(home)
            is_hopeless = self._failed_at == page_version(home, manifest, settings)
            if not is_hopeless and report_is_stale(home, manifest, settings):
                # In a process of its own: Dagster needs a main thread, and much memory.
                words = ["-m", "flight_delays", "report", "--home", str(home.root)]
                if subprocess.call([sys.executable, *words], stdout=subprocess.DEVNULL):
                    self._failed_at = page_version(home, read_manifest(home), settings)
            if not home.report.exists():
                raise Unready("The report could not be written. Run `flight-delays report`.")
            return as_served(home.report.read_bytes())
