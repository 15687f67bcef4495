"""Puts the page's files, the charting library and the data into one HTML document."""

import base64
import hashlib
import json
from importlib.metadata import distribution
from pathlib import Path
from string import Template

from flight_delays.report.encode import pack

_PAGE = Path(__file__).with_name("page")
_NO_NETWORK, _NOT_SERVED = b"connect-src 'none'", b'data-served="no"'


def pack_json(value: object) -> str:
    """Packed, no text from the data can be taken for markup."""
    return pack(json.dumps(value, default=str, separators=(",", ":"), allow_nan=False).encode())


def _joined(folder: str) -> str:
    return "\n".join(file.read_text("utf-8") for file in sorted((_PAGE / folder).rglob("*.*")))


def _allowed(script: bytes) -> str:
    return f"'sha256-{base64.b64encode(hashlib.sha256(script).digest()).decode()}'"


class Document:
    def __init__(self) -> None:
        # Read as a file, because importing Plotly's Python would take longer than all the rest.
        where = distribution("plotly").locate_file("plotly/package_data/plotly.min.js")
        library = Path(str(where)).read_bytes()
        script = f'"use strict";\n{_joined("scripts")}\nstart();\n'
        self._blocks = {"plotly": pack(library)}
        self._parts = {
            "script": script,
            "style": _joined("styles"),
            "allowed": f"{_allowed(script.encode())} {_allowed(library)}",
        }

    def add(self, name: str, packed: str) -> None:
        self._blocks[name] = packed

    def size(self) -> int:
        return sum(map(len, (*self._blocks.values(), *self._parts.values())))

    def html(self, version: str) -> bytes:
        blocks = "\n".join(
            f'<script type="application/gzip" id="data-{name}">{packed}</script>'
            for name, packed in self._blocks.items()
        )
        template = Template((_PAGE / "index.html").read_text("utf-8"))
        return template.substitute(self._parts, blocks=blocks, version=version).encode()


def as_served(html: bytes) -> bytes:
    """The same page, with its form on, and allowed to call the server that sent it."""
    html = html.replace(_NO_NETWORK, b"connect-src 'self'", 1)
    return html.replace(_NOT_SERVED, b'data-served="yes"', 1)
