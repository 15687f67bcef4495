"""Loads a user's recent operations into a lake of their own, under the cache.

The ordinary pipeline does it, with its checks, in a process that keeps Spark out of the caller's.
"""

import logging
import os
import shutil
import subprocess
import sys
import time
from pathlib import Path

from flight_delays.digest import digest
from flight_delays.errors import UserError
from flight_delays.home import Home
from flight_delays.lake.manifest import FORMAT_VERSION, read_manifest
from flight_delays.landing.survey import stamp
from flight_delays.storage.files import scratch_folder

log = logging.getLogger(__name__)

_KEPT_SECONDS = 3600
# Causes of delay are filed weeks later, so their checks must not block.
_CONFIG = "[checks]\nmin_agreement = 0\n"


def inputs_stamp(*paths: Path | None) -> str:
    """Changes when any of the files does."""
    files = []
    for path in filter(None, paths):
        if not path.exists():
            raise UserError(f"{path} does not exist. Name a file or a folder.")
        files += sorted(path.iterdir()) if path.is_dir() else [path]
    return digest(FORMAT_VERSION, [stamp(file.resolve()) for file in files])


def load_operations(home: Home, flights: Path, weather: Path | None) -> Home:
    folder = home.cache / "operations" / inputs_stamp(flights, weather)
    if folder.exists():
        folder.touch()
        return Home(folder)
    log.info("Loading the operations in %s.", flights)
    for old in folder.parent.glob("*"):
        if time.time() - old.stat().st_mtime > _KEPT_SECONDS:
            shutil.rmtree(old, ignore_errors=True)
    with scratch_folder(folder.parent) as scratch:
        draft = Home(scratch / "home")
        draft.root.mkdir()
        draft.config.write_text(_CONFIG, "utf-8")
        # -P, or a calendar.py in the caller's folder would be imported.
        command = [sys.executable, "-P", "-m", "flight_delays", "run", f"--home={draft.root}"]
        command += [f"--source={flights.resolve()}", "--engine=embedded"]
        command += (
            [f"--weather={weather.resolve()}", "--until=gold"] if weather else ["--until=silver"]
        )
        # The caller's Spark session, weather source and webhook are not for this lake.
        foreign = ("SPARK_", "FLIGHT_DELAYS_")
        environment = {k: v for k, v in os.environ.items() if not k.startswith(foreign)}
        done = subprocess.run(command, capture_output=True, text=True, env=environment)
        if done.returncode:
            said = (
                done.stdout.partition("\nNext:")[0].strip() or done.stderr.rpartition("Error: ")[2]
            )
            raise UserError(f"The operations in {flights} could not be loaded.\n{said.strip()}")
        if weather:
            _require_weather(draft, weather)
        # Another process may have got there first, with the same result.
        if not folder.exists():
            draft.root.rename(folder)
    return Home(folder)


def _require_weather(loaded: Home, weather: Path) -> None:
    # Imported late: the weather's sources would add a tenth to the time of scoring one flight.
    from flight_delays.pipeline.weather_plan import weather_record

    manifest = read_manifest(loaded)
    records = [weather_record(manifest, period) for period in manifest["months"]]
    if not any("published" in record for record in records):
        why = next((r["failure"] for r in records if "failure" in r), "It has no such reports.")
        raise UserError(f"{weather} gave no weather for the operations' airports and days. {why}")
    faults = (fault for r in records if "landing" in r for fault in r["landing"]["faults"])
    for fault in dict.fromkeys(faults):
        log.warning("Weather not read: %s", fault)
