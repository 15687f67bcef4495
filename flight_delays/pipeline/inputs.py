"""Which landed files make up a month."""

from collections.abc import Iterable
from typing import Literal

from flight_delays.lake.manifest import Landed, MonthRecord

Reload = Literal["guard", "append", "replace"]


def checksums(files: Iterable[Landed]) -> list[str]:
    return [file["sha256"] for file in files]


def bronze_inputs(month: MonthRecord, reload: Reload) -> list[Landed]:
    """The files last landed; with those already in bronze if they are, or were, appended to."""
    landed = month["landing"]["files"] if "landing" in month else []
    if "bronze" not in month or reload == "replace":
        return landed
    if reload != "append" and month["bronze"]["landing"] != month["versions"]["landing"]:
        return landed
    loaded = month["bronze"]["files"]
    kept = [file for file in loaded if file["sha256"] not in checksums(landed)]
    return [*kept, *landed]
