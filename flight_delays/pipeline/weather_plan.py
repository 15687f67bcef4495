"""Decides whether a month's weather is out of date. Like `plan`, it imports no engine."""

from collections.abc import Iterable

from flight_delays.digest import digest
from flight_delays.gold.project import weather_models_version
from flight_delays.lake.manifest import Manifest, MonthRecord, WeatherFile, WeatherRecord
from flight_delays.pipeline.inputs import Reload, checksums
from flight_delays.weather.sources import WeatherSource

# Raise it when the Python code starts to give other rows. Lakes then rebuild their weather.
_REVISION = 1


def weather_record(manifest: Manifest, period: str) -> WeatherRecord:
    return manifest.get("weather", {}).get(period, WeatherRecord())


def weather_version(manifest: Manifest, period: str) -> str | None:
    """Changes whenever the month's published fact_weather may have. None if it has none."""
    published = weather_record(manifest, period).get("published")
    return published["version"] if published else None


def weather_state(manifest: Manifest, period: str) -> str:
    """ok, stale (built for other flights, or by other code), failed or missing."""
    record = weather_record(manifest, period)
    if "failure" in record:
        return "failed"
    if "published" not in record:
        return "missing"
    return "ok" if record.get("inputs") == inputs_version(manifest["months"][period]) else "stale"


def inputs_version(month: MonthRecord) -> str:
    """What weather depends on besides its source. The flights decide which airports it is for."""
    return digest(month["versions"].get("silver"), _recipe())


def build_version(files: Iterable[WeatherFile], places: str) -> str:
    return digest(checksums(files), places, _recipe())


def needs_weather(
    record: WeatherRecord, month: MonthRecord, period: str, source: WeatherSource, reload: Reload
) -> bool:
    was = record.get("published")
    return (
        "failure" in record
        or (reload == "replace" and was is not None and checksums(was["files"]) != was["landed"])
        or record.get("inputs") != inputs_version(month)
        or not source_is_unchanged(record, period, source)
    )


def source_is_unchanged(record: WeatherRecord, period: str, source: WeatherSource) -> bool:
    validator = record["landing"]["validator"] if "landing" in record else None
    return validator is not None and validator == source.validator(period)


def _recipe() -> str:
    return digest(_REVISION, weather_models_version())
