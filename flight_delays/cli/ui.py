"""`ui`: Dagster's web server and daemon, on the home's instance."""

import os
import signal
import sys
from collections.abc import Mapping

from flight_delays.home import HOME_VARIABLE, Home
from flight_delays.orchestration.instance import prepare_instance, write_workspace
from flight_delays.settings import OVERRIDE_VARIABLES, load_settings


def serve_ui(home: Home, host: str, port: int, options: Mapping[str, str | None]) -> None:
    """Becomes `dagster dev`, so that Ctrl-C and signals reach it directly."""
    settings = load_settings(home, **options)
    instance = prepare_instance(home)
    workspace = write_workspace(instance)
    os.environ |= {HOME_VARIABLE: str(home.root), "DAGSTER_HOME": str(instance)}
    for name, variable in OVERRIDE_VARIABLES.items():
        if options.get(name) or os.environ.get(variable):
            os.environ[variable] = getattr(settings, name)
    print(f"Dagster is starting at http://{host}:{port} (Ctrl-C stops it).", flush=True)
    # Dagster would load any .env file that it found in the current folder.
    os.chdir(instance)
    # Its successor, `dg dev`, needs a project folder, which an installed package does not have.
    os.environ.setdefault("PYTHONWARNINGS", "ignore:Function `dev_command` is superseded")
    dagster = ["-m", "dagster", "dev", "-w", str(workspace), "--log-level", "warning"]
    # A shell's background job ignores SIGINT, and Dagster would then ignore SIGTERM too.
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    os.execv(sys.executable, [sys.executable, *dagster, "-h", host, "-p", str(port)])
