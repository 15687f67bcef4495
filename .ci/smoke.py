"""What any installed copy must do: show in the UI what it has loaded."""

import json
import os
import shlex
import signal
import socket
import subprocess
import sys
import time
import urllib.request
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

CHECKOUT = Path(__file__).resolve().parents[1]
LOOPBACK = "127.0.0.1"

ASSETS = {"flight_archive", "silver_flights", "fact_flight", "dim_airport"}
UI_START_SECONDS = 180

_STATE = """{
  workspaceOrError { ... on Workspace { locationEntries {
    loadStatus locationOrLoadError { ... on PythonError { message } }
  } } }
  assetNodes { assetKey { path } assetMaterializations(limit: 1) { runId } }
  runsOrError { ... on Runs { results { runId status } } }
}"""

Command = Sequence[str | Path]


def run(*command: str | Path, **options: Any) -> str:
    """Returns the standard output. A failure ends the check."""
    result = subprocess.run(command, stdout=subprocess.PIPE, text=True, **options)
    if result.returncode:
        sys.exit(f"{result.stdout}Exit status {result.returncode}: {shlex.join(map(str, command))}")
    return str(result.stdout)


def free_port() -> int:
    with socket.socket() as listener:
        listener.bind((LOOPBACK, 0))
        return int(listener.getsockname()[1])


def check_ui(command: Command, port: int, assets: set[str], **options: Any) -> None:
    server = subprocess.Popen(command, start_new_session=True, **options)
    try:
        state = _loaded_state(server, port)
    finally:
        _stop(server)
    succeeded = {r["runId"] for r in state["runsOrError"]["results"] if r["status"] == "SUCCESS"}
    built = {
        node["assetKey"]["path"][-1]
        for node in state["assetNodes"]
        if any(event["runId"] in succeeded for event in node["assetMaterializations"])
    }
    if missing := assets - built:
        sys.exit(f"The UI shows no successful run of: {', '.join(sorted(missing))}.")
    print(f"ui: {len(built)} assets, built by {len(succeeded)} successful runs", flush=True)


def _loaded_state(server: subprocess.Popen[bytes], port: int) -> Any:
    request = urllib.request.Request(
        f"http://{LOOPBACK}:{port}/graphql",
        json.dumps({"query": _STATE}).encode(),
        {"Content-Type": "application/json"},
    )
    direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    deadline = time.monotonic() + UI_START_SECONDS
    last_error = "the code location was still loading"
    while time.monotonic() < deadline:
        time.sleep(1)
        if server.poll() is not None:
            sys.exit(f"The UI exited with status {server.returncode}.")
        try:
            with direct.open(request, timeout=30) as reply:
                state = json.load(reply)["data"]
        except OSError as error:
            last_error = str(error)
            continue
        for location in state["workspaceOrError"]["locationEntries"]:
            if location["loadStatus"] == "LOADED":
                if message := location["locationOrLoadError"].get("message"):
                    sys.exit(f"The code location did not load: {message}")
                return state
    sys.exit(f"The UI was not ready after {UI_START_SECONDS} s: {last_error}.")


def _stop(server: subprocess.Popen[bytes]) -> None:
    """As Ctrl-C would, and then by force. The process group is the server's own."""
    with suppress(ProcessLookupError, subprocess.TimeoutExpired):
        os.killpg(server.pid, signal.SIGINT)
        server.wait(30)
    with suppress(ProcessLookupError):
        os.killpg(server.pid, signal.SIGKILL)
    server.wait()
