"""`serve`: the report and the HTTP API."""

import socket
import sys
from collections.abc import Sequence
from ipaddress import ip_address
from pathlib import Path

import uvicorn

from flight_delays.errors import UserError
from flight_delays.extras import live_part
from flight_delays.home import Home
from flight_delays.lake.manifest import read_manifest
from flight_delays.lake.reader import require_lake
from flight_delays.server.app import build_app
from flight_delays.server.models import CurrentModels, Unready


def serve(
    home: Home,
    host: str,
    port: int,
    names: Sequence[str],
    wait: bool,
    operations: Path | None,
    weather: Path | None,
) -> None:
    board = live_part("flight_delays.live.board.routes:Board")
    if not wait and not board:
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
    is_open = not names and not ip_address(address).is_loopback
    hosts = ["*"] if is_open else [name, *names, "localhost", "127.0.0.1"]
    app = build_app(home, models, hosts, board and board(home))
    print(
        f"Serving at http://{name}:{port}, described in /openapi.json (Ctrl-C stops it).",
        flush=True,
    )
    if board:
        print(f"The live board is at http://{name}:{port}/live", flush=True)
    uvicorn.Server(uvicorn.Config(app, log_level="warning")).run([listener])
