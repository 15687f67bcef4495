"""Starts `flight-delays ui` on loopback, and waits on what it does."""

import subprocess
import sys
from contextlib import contextmanager
from functools import partial

import requests

from tests.servers.processes import free_port, wait_for
from tests.support import clean_environment

# Each look costs the web server time that the run could use.
wait_for_ui = partial(wait_for, seconds=600, pause=1)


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
    port = free_port()
    words = ["-m", "flight_delays", "ui", "--home", home.root, "--port", port, *options]
    process = subprocess.Popen([sys.executable, *map(str, words)], env=clean_environment())
    url = f"http://127.0.0.1:{port}"
    try:
        wait_for_ui(lambda: (graphql(url, "{assetNodes {id}}") or {}).get("assetNodes"), "the UI")
        yield url
    finally:
        process.terminate()
        process.wait(60)
