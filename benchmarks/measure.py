"""Time and memory of a Python command."""

import sys
import tempfile
import time
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass

import psutil


@dataclass(frozen=True)
class Timing:
    seconds: float
    gigabytes: float


def measure(command: Sequence[object]) -> Timing:
    """Wall time, and the peak of the resident memory of the process and its children together."""
    started, peak = time.perf_counter(), 0
    with tempfile.TemporaryFile("w+") as output:
        process = psutil.Popen([sys.executable, *map(str, command)], stdout=output, stderr=output)
        while process.poll() is None:
            with suppress(psutil.Error):
                tree = [process, *process.children(recursive=True)]
                peak = max(peak, sum(member.memory_info().rss for member in tree))
            time.sleep(0.1)
        if process.returncode:
            output.seek(0)
            sys.exit(output.read())
    return Timing(time.perf_counter() - started, peak / 1e9)
