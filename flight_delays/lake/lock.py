"""Looks at a lock without waiting for it."""

from pathlib import Path

from filelock import FileLock, Timeout


def is_held(file: Path) -> bool:
    try:
        with FileLock(file, blocking=False):
            return False
    except Timeout:
        return True
