"""`serve`: the report and the HTTP API."""

import socket
import sys
from ipaddress import ip_address
from pathlib import Path

import uvicorn

from flight_delays.errors import UserError
from flight_delays.home import Home
from flight_delays.lake.manifest import read_manifest
from flight_delays.lake.reader import require_lake
from flight_delays.server.app import build_app
from flight_delays.server.models import CurrentModels, Unready


def serve(
    home: Home, host: str, port: int, wait: bool, operations: Path | None, weather: Path | None
) -> None:
    if not wait:
        require_lake(home, read_manifest(home))
    models = CurrentModels(home, operations, weather)
    try:
        with models.hold():
            pass
    except Unready as reason:
        # Whoever names recent data has come to score flights.
        if (operations or weather) and not wait:
            raise
        print(f"Flights cannot be scored yet. {reason}", file=sys.stderr)
    try:
        family = socket.AF_INET6 if ":" in host else socket.AF_INET
        listener = socket.create_server((host, port), family=family)
    except OSError as error:
        raise UserError(
            f"Cannot listen on {host}:{port}: {error.strerror}. Try another --port."
        ) from None
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    address, port = listener.getsockname()[:2]
    name = f"[{host}]" if ":" in host else host
    hosts = [name, "localhost", "127.0.0.1"] if ip_address(address).is_loopback else ["*"]
    print(
        f"Serving at http://{name}:{port}, described in /openapi.json (Ctrl-C stops it).",
        flush=True,
    )
    app = build_app(home, models, hosts)
    uvicorn.Server(uvicorn.Config(app, log_level="warning")).run([listener])
