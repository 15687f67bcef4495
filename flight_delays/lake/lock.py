"""Looks at a lock without waiting for it."""

from pathlib import Path

from filelock import FileLock, Timeout

from flight_delays.home import Home
from flight_delays.lake.lease import seems_leased


def is_held(file: Path) -> bool:
    try:
        with FileLock(file, blocking=False):
            return False
    except Timeout:
        return True


def is_being_written(home: Home) -> bool:
    return is_held(home.lock) or bool(home.lease and seems_leased(home.lease))
