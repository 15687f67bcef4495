"""The home's Dagster instance, which the command line, the UI and a deployment's services share."""

import json
import os
import shutil
from importlib.util import find_spec
from pathlib import Path

import dagster as dg
import sqlalchemy
from filelock import FileLock

from flight_delays.errors import UserError
from flight_delays.home import Home
from flight_delays.orchestration.history import sync_at_checkpoints

DATABASE_VARIABLE = "FLIGHT_DELAYS_DAGSTER_DATABASE"
"""Setting it keeps Dagster's history in PostgreSQL, in place of SQLite files in the home."""

# dagster-postgres is written for this driver, which is no longer SQLAlchemy's default.
_SCHEME = "postgresql+psycopg2://"

_CONFIG = """\
telemetry:
  enabled: false
nux:
  enabled: false
python_logs:
  managed_python_loggers: [flight_delays]
  python_log_level: INFO
run_coordinator:
  module: flight_delays.orchestration.queue
  class: PromptQueue
  config:
    dequeue_interval_seconds: 1
# Capturing output would start two processes for each run, and the log above says it all.
compute_logs:
  module: dagster.core.storage.noop_compute_log_manager
  class: NoOpComputeLogManager
"""
_POSTGRES_CONFIG = f"""\
storage:
  postgres:
    postgres_url:
      env: {DATABASE_VARIABLE}
"""
_LOCATION = {
    "module_name": "flight_delays.orchestration.definitions",
    "location_name": "flight_delays",
}


def prepare_instance(home: Home) -> Path:
    """Returns the folder for DAGSTER_HOME. One that is already there is left alone.

    Dagster's databases do not survive being created by two processes at once, or by one that is
    killed, so they are made aside and moved into place.
    """
    folder, config = home.dagster, _CONFIG
    if url := os.environ.get(DATABASE_VARIABLE):
        _check_database(url)
        folder, config = folder.with_name("dagster-postgres"), config + _POSTGRES_CONFIG
    home.root.mkdir(parents=True, exist_ok=True)
    draft = folder.with_suffix(".draft")
    with FileLock(folder.with_suffix(".lock")):
        if not folder.exists():
            shutil.rmtree(draft, ignore_errors=True)
            draft.mkdir()
            (draft / "dagster.yaml").write_text(config, "utf-8")
            sync_at_checkpoints()
            dg.DagsterInstance.from_config(str(draft)).dispose()
            draft.rename(folder)
    return folder


def write_workspace(instance: Path) -> Path:
    """An installed package has no workspace.yaml of its own."""
    workspace = instance / "workspace.yaml"
    workspace.write_text(json.dumps({"load_from": [{"python_module": _LOCATION}]}), "utf-8")
    return workspace


def _check_database(url: str) -> None:
    """No message repeats the address, which may hold a password."""
    misspelt = UserError(
        f"{DATABASE_VARIABLE} must look like {_SCHEME}flights@127.0.0.1/dagster, "
        "with the password in PGPASSWORD."
    )
    if not url.startswith(_SCHEME):
        raise misspelt
    if not find_spec("dagster_postgres"):
        raise UserError(
            f"{DATABASE_VARIABLE} needs the deploy extra. In a checkout: pip install '.[deploy]'"
        )
    try:
        engine = sqlalchemy.create_engine(
            url, poolclass=sqlalchemy.NullPool, connect_args={"connect_timeout": 10}
        )
        engine.connect().close()
    except (ValueError, sqlalchemy.exc.ProgrammingError):
        raise misspelt from None
    except sqlalchemy.exc.OperationalError as error:
        raise UserError(f"Dagster's database cannot be reached: {error.orig}".strip()) from None
