"""What a deployment runs before its services: checks the settings, and creates or migrates
Dagster's tables.

python -m flight_delays.orchestration.prepare
"""

import sys

import dagster as dg

from flight_delays.errors import UserError
from flight_delays.home import Home
from flight_delays.orchestration.instance import prepare_instance, write_workspace
from flight_delays.pipeline.first_load import first_months_wanted
from flight_delays.settings import load_settings


def prepare(home: Home) -> None:
    load_settings(home)
    first_months_wanted()
    folder = prepare_instance(home)
    write_workspace(folder)
    with dg.DagsterInstance.from_config(str(folder)) as instance:
        instance.upgrade()


if __name__ == "__main__":
    try:
        prepare(Home.find(None))
    except (UserError, OSError) as error:
        sys.exit(f"Error: {error}")
