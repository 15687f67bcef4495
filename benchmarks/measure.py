"""Time and memory of a Python command."""

import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from threading import Event, Thread

import psutil


@dataclass
class Timing:
    seconds: float = 0
    gigabytes: float = 0
    """0 where memory is not measured."""


@contextmanager
def watch(pid: int) -> Iterator[Timing]:
    """The block's wall time, and the peak resident memory of the process and its children."""
    timing, done, started = Timing(), Event(), time.perf_counter()

    def sample() -> None:
        while not done.wait(0.1):
            with suppress(psutil.Error):
                tree = [root := psutil.Process(pid), *root.children(recursive=True)]
                gigabytes = sum(member.memory_info().rss for member in tree) / 1e9
                timing.gigabytes = max(timing.gigabytes, gigabytes)

    Thread(target=sample, daemon=True).start()
    try:
        yield timing
    finally:
        timing.seconds = time.perf_counter() - started
        done.set()


def measure(command: Sequence[object]) -> Timing:
    # Or it would wait for the disk to take what the last command wrote.
    os.sync()
    with tempfile.TemporaryFile("w+") as output:
        words = [sys.executable, *map(str, command)]
        process = subprocess.Popen(words, stdout=output, stderr=output)
        with watch(process.pid) as timing:
            process.wait()
        if process.returncode:
            output.seek(0)
            sys.exit(output.read())
    return timing


def flight_delays(home: Path, *words: object) -> Timing:
    return measure(["-m", "flight_delays", *words, "--home", home])


def to_gold(home: Path, archives: Path, periods: Sequence[str]) -> Timing:
    months = ["--source", archives, "--from", periods[0], "--to", periods[-1]]
    return flight_delays(home, "run", *months, "--until", "gold")
