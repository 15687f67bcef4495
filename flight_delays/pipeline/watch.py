"""Looks at the source for months that are new or republished, or whose weather failed."""

from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass

from flight_delays.home import Home
from flight_delays.lake.manifest import MonthRecord, periods_at, read_manifest
from flight_delays.landing.locate import open_source
from flight_delays.landing.sources import Source
from flight_delays.periods import describe
from flight_delays.pipeline.weather_plan import weather_state
from flight_delays.settings import Settings

MAX_NEW_MONTHS = 12
# A sensor has a minute. The rest of a long history is asked about at later ticks.
MONTHS_PER_LOOK = 24


@dataclass(frozen=True)
class News:
    validators: dict[str, str | None]
    """The months to load, with what the source now says of each."""
    note: str
    cursor: str


def find_news(home: Home, settings: Settings, cursor: str) -> News:
    """A changed validator only suggests change. The run compares checksums before it builds."""
    manifest = read_manifest(home)
    loaded = periods_at(manifest, "gold")
    if not loaded:
        return News({}, "The lake is empty. Load a first month, and later ones will follow.", "")
    source = open_source(home, settings)
    new = [period for period in source.periods() if period > loaded[-1]]
    note = "Nothing is new."
    if len(new) > MAX_NEW_MONTHS:
        note, new = f"The lake is far behind the source. Backfill {describe(new)} yourself.", []

    months = manifest["months"]
    # A month that failed, or was missing, while a later one loaded.
    gaps = [
        period
        for period in source.periods()
        if period < loaded[-1] and period not in loaded and _was_tried(months.get(period), source)
    ]
    new += gaps[-MAX_NEW_MONTHS:]
    from_here = [p for p in loaded if months[p]["bronze"]["source"] == source.location]
    turn = sorted(from_here, key=lambda period: period <= cursor)[:MONTHS_PER_LOOK]
    if settings.weather_source:
        new += [p for p in from_here if weather_state(manifest, p) == "failed"][-MAX_NEW_MONTHS:]
    with ThreadPoolExecutor(settings.downloads) as pool:
        now = dict(zip([*new, *turn], pool.map(source.validator, [*new, *turn]), strict=True))
    changed = [p for p in turn if now[p] not in (None, months[p]["landing"]["validator"])]
    return News({p: now[p] for p in (*new, *changed)}, note, turn[-1] if turn else "")


def _was_tried(month: MonthRecord | None, source: Source) -> bool:
    if not month or not ("failure" in month or "unavailable" in month):
        return False
    return "landing" not in month or month["landing"]["source"] == source.location
