"""The manifest: one file, replaced atomically, that says what the lake holds at this moment.

Delta commits are per table. Readers that go through the manifest see all tables move together.
"""

import json
import os
from typing import Literal, NotRequired, TypedDict
from uuid import uuid4

from flight_contracts.contract import LABEL, Label
from flight_delays.errors import UserError
from flight_delays.home import Home
from flight_delays.storage.blob import Blob

FORMAT_VERSION = 2

Step = Literal["landing", "bronze", "silver", "gold", "features"]
STEPS: tuple[Step, ...] = ("landing", "bronze", "silver", "gold", "features")

Stage = Step | Literal["weather", "marts", "models"]
"""Weather runs beside the steps, from its source to gold in one go, and none waits on it."""
WEATHER: Stage = "weather"
MARTS: Stage = "marts"
MODELS_STAGE: Stage = "models"

WHOLE = ""
"""Stands for the period of a table that is not monthly."""


class TableRecord(TypedDict):
    version: int
    files: dict[str, list[str]]
    """Period to data files, relative to the table's folder."""
    rows: dict[str, int]


class Landed(TypedDict):
    name: str
    sha256: str
    path: str
    """Where the month's rows of it are kept, below the home's landing folder."""
    unknown_columns: list[str]
    landed_at: str


class Loaded(Landed):
    columns: list[str]
    """The contract's columns that the file has."""


class LandingRecord(TypedDict):
    source: str
    validator: str | None
    """What the source says of the files (size and time, or ETag), to notice change cheaply."""
    files: list[Landed]


class BronzeRecord(TypedDict):
    source: str
    landing: str
    """The version of landing at the time. The files can be more than its own, after --append."""
    files: list[Loaded]


class Failure(TypedDict):
    step: Step
    message: str


class MonthRecord(TypedDict):
    versions: dict[Step, str]
    """For each published step, a digest of what it was built from."""
    landing: NotRequired[LandingRecord]
    bronze: NotRequired[BronzeRecord]
    partial: NotRequired[str]
    """Why the published month is partial, or empty. Format 1 has this only as a check's result."""
    unavailable: NotRequired[str]
    """Why the source, when last asked, was not expected to have the month."""
    failure: NotRequired[Failure]
    """Why the latest attempt stopped. What was published before it still stands."""


class WeatherFile(TypedDict):
    name: str
    sha256: str
    path: str
    """Where the month's reports from it are kept, below the home's landing folder."""


class WeatherLanding(TypedDict):
    source: str
    validator: str | None
    stations: list[str]
    files: list[WeatherFile]
    files_seen: int
    faults: list[str]
    """For each file that was not read in full, why."""


class PublishedWeather(TypedDict):
    version: str
    files: list[WeatherFile]
    landed: list[str]
    """The checksums of those that came with the last load. There are more after --append."""


class WeatherRecord(TypedDict, total=False):
    inputs: str
    """A digest of the flights and the code that the latest attempt was made with."""
    landing: WeatherLanding
    published: PublishedWeather
    failure: str
    """Why the latest attempt stopped. What was published before it still stands."""


class MartsRecord(TypedDict, total=False):
    version: str
    """A digest of what the published marts were built from."""
    failure: str
    """Why the latest attempt stopped. What was published before it still stands."""


class ModelRecord(TypedDict):
    version: str
    test_from: str | None
    label: Label
    reported: str
    """A digest of what predictions, scores and their checks were made from."""
    not_trained: str | None
    """Why there is no model of this version."""


class Lineage(TypedDict):
    served: list[str]
    """The versions that have been served, the present one last."""
    latest: str | None
    """The version that last went through the gates."""
    refusal: str | None
    """Why it did not pass."""


class Manifest(TypedDict):
    format_version: int
    tables: dict[str, TableRecord]
    months: dict[str, MonthRecord]
    weather: NotRequired[dict[str, WeatherRecord]]
    marts: NotRequired[dict[str, MartsRecord]]
    model: NotRequired[ModelRecord]
    lineages: dict[str, dict[str, Lineage]]
    """By label, then by model."""
    vacuumed_at: NotRequired[float]


def read_manifest(home: Home) -> Manifest:
    return read_tagged_manifest(home)[0]


def read_tagged_manifest(home: Home) -> tuple[Manifest, str | None]:
    """In object storage it has a tag, without which it cannot be replaced."""
    file = home.manifest
    try:
        content, tag = file.read_tagged() if isinstance(file, Blob) else (file.read_bytes(), None)
        stored = json.loads(content)
    except FileNotFoundError:
        return Manifest(format_version=FORMAT_VERSION, tables={}, months={}, lineages={}), None
    except ValueError as error:
        raise UserError(f"{home.manifest} is damaged ({error}). Restore a copy of it.") from None
    stored.pop("revision", None)
    manifest: Manifest = stored
    if manifest["format_version"] > FORMAT_VERSION:
        raise UserError(
            f"The lake in {home.stored} has format {manifest['format_version']}, and this release "
            f"reads up to {FORMAT_VERSION}. Upgrade flight-delays to open it."
        )
    if "lineages" not in manifest:
        _adopt_model(manifest)
    return manifest, tag


def _adopt_model(manifest: Manifest) -> None:
    """Format 1 had one model and no gates. It is the day_ahead that a new one must beat."""
    manifest["lineages"] = {}
    if model := manifest.get("model"):
        model["label"], model["reported"] = LABEL, ""
        if not model["not_trained"]:
            line = Lineage(served=[model["version"]], latest=model["version"], refusal=None)
            manifest["lineages"] = {LABEL: {"day_ahead": line}}


def write_manifest(home: Home, manifest: Manifest, tag: str | None = None) -> str | None:
    """Returns the new tag."""
    if isinstance(home.manifest, Blob):
        # S3's tag is a checksum, and it must change even when nothing else does.
        content = json.dumps(manifest | {"revision": uuid4().hex}).encode()
        return home.manifest.write_if(tag, content)
    home.manifest.parent.mkdir(parents=True, exist_ok=True)
    draft = home.manifest.with_suffix(".draft")
    with draft.open("w", encoding="utf-8") as file:
        file.write(json.dumps(manifest))
        file.flush()
        os.fsync(file.fileno())
    draft.replace(home.manifest)
    return None


def periods_at(manifest: Manifest, step: Step) -> list[str]:
    """The months for which a step is published, in order."""
    return sorted(p for p, month in manifest["months"].items() if step in month["versions"])


def row_count(manifest: Manifest, table: str, period: str | None = None) -> int:
    """Published rows of one month, or of the whole table."""
    rows = manifest["tables"][table]["rows"] if table in manifest["tables"] else {}
    return rows.get(period, 0) if period else sum(rows.values())
