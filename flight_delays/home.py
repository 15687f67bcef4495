"""The folder that holds one lake, and where everything lives inside it."""

import os
from dataclasses import dataclass
from pathlib import Path

HOME_VARIABLE = "FLIGHT_DELAYS_HOME"
DATABASE_VARIABLE = "FLIGHT_DELAYS_LIVE_DATABASE"
"""Setting it switches the live path on, in Dagster and in `serve`."""
DEFAULT_HOME = "~/.flight-delays"
DEFAULT_DEMO_HOME = "~/.flight-delays-demo"


@dataclass(frozen=True)
class Home:
    root: Path

    @classmethod
    def find(cls, given: str | os.PathLike[str] | None, default: str = DEFAULT_HOME) -> "Home":
        return cls(Path(given or os.environ.get(HOME_VARIABLE) or default).expanduser().resolve())

    @property
    def config(self) -> Path:
        return self.root / "config.toml"

    @property
    def manifest(self) -> Path:
        return self.root / "lake" / "manifest.json"

    @property
    def lock(self) -> Path:
        return self.root / "writer.lock"

    @property
    def running(self) -> Path:
        """A lock for each run under way."""
        return self.root / "running"

    @property
    def staging(self) -> Path:
        return self.root / "staging"

    @property
    def dagster(self) -> Path:
        return self.root / "dagster"

    @property
    def sample(self) -> Path:
        """The demo's archives. A home that has this folder is the demo's."""
        return self.root / "demo-sample"

    @property
    def sample_weather(self) -> Path:
        return self.root / "demo-weather.csv"

    @property
    def report(self) -> Path:
        return self.root / "report.html"

    @property
    def alerts(self) -> Path:
        """The failures that the webhook has been told of."""
        return self.root / "alerts.json"

    def table(self, name: str) -> Path:
        return self.root / "lake" / name

    @property
    def landing(self) -> Path:
        return self.root / "landing"

    @property
    def cache(self) -> Path:
        """What can be fetched or worked out again."""
        return self.root / "cache"

    def ablations(self, version: str) -> Path:
        return self.cache / "ablations" / f"{version}.json"

    @property
    def models(self) -> Path:
        return self.root / "models"

    def model(self, name: str, version: str) -> Path:
        return self.models / name / version
