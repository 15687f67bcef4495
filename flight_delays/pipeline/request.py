"""What a run is asked to do, and what it reports back for each month."""

from collections.abc import Sequence
from dataclasses import dataclass

from flight_delays.lake.manifest import Failure, Step
from flight_delays.pipeline.inputs import Reload
from flight_delays.settings import Settings


@dataclass(frozen=True)
class Request:
    periods: Sequence[str]
    steps: Sequence[Step]
    settings: Settings
    run_id: str = ""
    force: bool = False
    reload: Reload = "guard"


@dataclass(frozen=True)
class Outcome:
    period: str
    published: Sequence[Step]
    """The requested steps that are now up to date, whether or not they had to be built."""
    attempted: Sequence[Step]
    """The steps that ran, and so have new check results."""
    failure: Failure | None
