"""Which landed files make up a month."""

from collections.abc import Iterable, Sequence
from typing import Literal, TypeVar

from flight_delays.lake.manifest import Landed, MonthRecord, WeatherFile

Reload = Literal["guard", "append", "replace"]
File = TypeVar("File", bound=Landed | WeatherFile)


def checksums(files: Iterable[Landed | WeatherFile]) -> list[str]:
    return [file["sha256"] for file in files]


def merged(loaded: Sequence[File], landed: Sequence[File]) -> list[File]:
    """Each file once, with those just landed last."""
    return [*(file for file in loaded if file["sha256"] not in checksums(landed)), *landed]


def bronze_inputs(month: MonthRecord, reload: Reload) -> list[Landed]:
    """The files last landed; with those already in bronze if they are, or were, appended to."""
    landed = month["landing"]["files"] if "landing" in month else []
    if "bronze" not in month or reload == "replace":
        return landed
    if reload != "append" and month["bronze"]["landing"] != month["versions"]["landing"]:
        return landed
    return merged(month["bronze"]["files"], landed)
