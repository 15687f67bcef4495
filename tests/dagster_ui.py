"""Starts `flight-delays ui` on loopback, and waits on what it does."""

import socket
import subprocess
import sys
import time
from contextlib import contextmanager

import requests

from tests.support import clean_environment


def wait_for(condition, what, seconds=600):
    deadline = time.monotonic() + seconds
    while not (found := condition()):
        assert time.monotonic() < deadline, f"gave up waiting for {what}"
        # Each look costs the web server time that the run could use.
        time.sleep(1)
    return found


def graphql(url, query, **variables):
    try:
        reply = requests.post(f"{url}/graphql", json={"query": query, "variables": variables})
    except requests.ConnectionError:
        return None
    return reply.json()["data"]


def finished_runs(url):
    runs = graphql(url, "{runsOrError {... on Runs {results {status}}}}")["runsOrError"]["results"]
    return [run["status"] for run in runs if run["status"] in ("SUCCESS", "FAILURE")]


@contextmanager
def dagster_ui(home, *options):
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    words = ["-m", "flight_delays", "ui", "--home", home.root, "--port", port, *options]
    process = subprocess.Popen([sys.executable, *map(str, words)], env=clean_environment())
    url = f"http://127.0.0.1:{port}"
    try:
        wait_for(lambda: (graphql(url, "{assetNodes {id}}") or {}).get("assetNodes"), "the UI")
        yield url
    finally:
        process.terminate()
        process.wait(60)
