"""The home's Dagster instance, which the command line and the UI share. Imports no Dagster."""

from pathlib import Path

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
    """Returns the folder for DAGSTER_HOME. A dagster.yaml that is already there is left alone."""
    home.dagster.mkdir(parents=True, exist_ok=True)
    config = home.dagster / "dagster.yaml"
    if not config.exists():
        config.write_text(_CONFIG, "utf-8")
    return home.dagster
