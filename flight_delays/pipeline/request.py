"""What a run is asked to do, and what it reports back for each month."""

from collections.abc import Sequence
from dataclasses import dataclass

from flight_delays.lake.manifest import Failure, Stage, Step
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
    weather: bool = False
    """Whether to bring weather up to date too, if the settings give it a source."""


@dataclass(frozen=True)
class Outcome:
    period: str
    published: Sequence[Stage]
    """The requested steps that are now up to date, whether or not they had to be built."""
    attempted: Sequence[Stage]
    """The steps that ran, and so have new check results."""
    failure: Failure | None
