"""The home's Dagster instance, which the command line and the UI share."""

import shutil
from pathlib import Path

import dagster as dg
from filelock import FileLock

from flight_delays.home import Home

_CONFIG = """\
telemetry:
  enabled: false
nux:
  enabled: false
python_logs:
  managed_python_loggers: [flight_delays]
  python_log_level: INFO
# Capturing output would start two processes for each run, and the log above says it all.
compute_logs:
  module: dagster.core.storage.noop_compute_log_manager
  class: NoOpComputeLogManager
"""


def prepare_instance(home: Home) -> Path:
    """Returns the folder for DAGSTER_HOME. One that is already there is left alone.

    Dagster's databases do not survive being created by two processes at once, or by one that is
    killed, so they are made aside and moved into place.
    """
    home.root.mkdir(parents=True, exist_ok=True)
    draft = home.dagster.with_suffix(".draft")
    with FileLock(home.dagster.with_suffix(".lock")):
        if not home.dagster.exists():
            shutil.rmtree(draft, ignore_errors=True)
            draft.mkdir()
            (draft / "dagster.yaml").write_text(_CONFIG, "utf-8")
            dg.DagsterInstance.from_config(str(draft)).dispose()
            draft.rename(home.dagster)
    return home.dagster
