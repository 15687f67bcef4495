"""The folder that holds one lake or names its storage, and where everything lives in those."""

import os
import tomllib
from dataclasses import dataclass
from pathlib import Path, PurePosixPath
from typing import Any

from flight_delays.digest import digest
from flight_delays.errors import UserError
from flight_delays.storage.address import Address
from flight_delays.storage.blob import Blob
from flight_delays.storage.bucket import Bucket
from flight_delays.storage.files import Place

HOME_VARIABLE = "FLIGHT_DELAYS_HOME"
STORAGE_VARIABLE = "FLIGHT_DELAYS_STORAGE"
DATABASE_VARIABLE = "FLIGHT_DELAYS_LIVE_DATABASE"
"""Setting it switches the live path on, in Dagster and in `serve`."""
DEFAULT_HOME = "~/.flight-delays"
DEFAULT_DEMO_HOME = "~/.flight-delays-demo"


@dataclass(frozen=True)
class Home:
    root: Path
    bucket: Bucket | None = None

    @staticmethod
    def locate(given: str | os.PathLike[str] | None, default: str = DEFAULT_HOME) -> Path:
        named = os.fspath(given or os.environ.get(HOME_VARIABLE) or default)
        if "://" in named:
            raise UserError(
                "The home is a folder on this machine. To keep the lake in object storage, set "
                f"`storage` in the home's config.toml, or {STORAGE_VARIABLE}."
            )
        return Path(named).expanduser().resolve()

    @classmethod
    def find(cls, given: str | os.PathLike[str] | None, default: str = DEFAULT_HOME) -> "Home":
        home = cls(cls.locate(given, default))
        url = os.environ.get(STORAGE_VARIABLE) or home.read_config().get("storage")
        # The demo's sample must never reach a team's lake.
        return home.with_storage(str(url)) if url and not home.sample.exists() else home

    def with_storage(self, url: str) -> "Home":
        address = Address.parse(url)
        return Home(self.root, Bucket(address, self.copies / digest(str(address))))

    def read_config(self) -> dict[str, Any]:
        try:
            return tomllib.loads(self.config.read_text("utf-8-sig")) if self.config.exists() else {}
        except ValueError as error:
            raise UserError(f"{self.config} is not valid TOML in UTF-8: {error}") from None

    @property
    def stored(self) -> Place:
        """What holds the lake, the landed files and the models."""
        return Blob(self.bucket, PurePosixPath()) if self.bucket else self.root

    @property
    def config(self) -> Path:
        return self.root / "config.toml"

    @property
    def manifest(self) -> Place:
        return self.stored / "lake" / "manifest.json"

    @property
    def lock(self) -> Path:
        return self.root / "writer.lock"

    @property
    def lease(self) -> Blob | None:
        return self.stored / "writer.lease" if isinstance(self.stored, Blob) else None

    @property
    def running(self) -> Path:
        """A lock for each run under way."""
        return self.root / "running"

    @property
    def staging(self) -> Path:
        return self.root / "staging"

    @property
    def shared_staging(self) -> Place:
        """Each run empties it, so in a bucket its name is one that nobody else would use."""
        return self.stored / "flight-delays-staging" if self.bucket else self.staging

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

    @property
    def live(self) -> Path:
        """The live path's checkpoints, locks and backups."""
        return self.root / "live"

    def table(self, name: str) -> Place:
        return self.stored / "lake" / name

    @property
    def landing(self) -> Place:
        return self.stored / "landing"

    @property
    def cache(self) -> Path:
        """What can be fetched or worked out again."""
        return self.root / "cache"

    @property
    def copies(self) -> Path:
        """Files of object storage that this machine has fetched."""
        return self.cache / "copies"

    def ablations(self, version: str) -> Path:
        return self.cache / "ablations" / f"{version}.json"

    @property
    def models(self) -> Place:
        return self.stored / "models"

    def model(self, name: str, version: str) -> Place:
        return self.models / name / version
