"""Plain text for the terminal."""

import re
import shlex
import shutil
import sys
from collections.abc import Iterable, Sequence
from pathlib import Path

from flight_delays.home import Home


def table(headers: Sequence[str], rows: Iterable[Sequence[str]], right: Iterable[int] = ()) -> str:
    """Aligned columns; those whose places are in `right` are numbers."""
    lines = [[printable(cell) for cell in row] for row in (headers, *rows)]
    widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
    lines.insert(1, ["-" * width for width in widths])
    pads = [str.rjust if place in set(right) else str.ljust for place in range(len(widths))]
    return "\n".join(
        "  ".join(pad(cell, w) for pad, cell, w in zip(pads, line, widths, strict=True)).rstrip()
        for line in lines
    )


def printable(text: str) -> str:
    """Shows control characters from the data, which a terminal would otherwise obey."""
    return re.sub(r"[\x00-\x1f\x7f-\x9f]", lambda found: repr(found[0])[1:-1], text)


def command_line(home: Home, *words: str) -> str:
    """A command that can be pasted, even if this program is not on PATH."""
    program = Path(sys.argv[0])
    name = "flight-delays"
    if program.name == name and shutil.which(name) != str(program):
        name = sys.argv[0]
    elsewhere = ["--home", str(home.root)] if home.root != Home.locate(None) else []
    return shlex.join([name, *words, *elsewhere])
