"""Decides which months' marts are out of date. Like `plan`, it imports no engine."""

from flight_contracts.marts import REPORT_MARTS
from flight_delays.digest import digest
from flight_delays.gold.project import mart_models_version
from flight_delays.lake.manifest import Manifest, MartsRecord, periods_at
from flight_delays.periods import with_neighbours
from flight_delays.pipeline.weather_plan import weather_version


def marts_record(manifest: Manifest, period: str) -> MartsRecord:
    return manifest.get("marts", {}).get(period, MartsRecord())


def mart_versions(manifest: Manifest) -> dict[str, str]:
    """A month's marts depend on its gold and weather, and on those of the months next to it."""
    recipe = digest(mart_models_version(), [mart.names for mart in REPORT_MARTS])
    inputs = {
        period: (manifest["months"][period]["versions"]["gold"], weather_version(manifest, period))
        for period in periods_at(manifest, "gold")
    }
    return {p: digest(recipe, [inputs.get(near) for near in with_neighbours(p)]) for p in inputs}


def stale_marts(manifest: Manifest) -> list[str]:
    return [
        period
        for period, version in mart_versions(manifest).items()
        if marts_record(manifest, period) != {"version": version}
    ]


def mart_failures(manifest: Manifest) -> dict[str, str]:
    records = sorted(manifest.get("marts", {}).items())
    return {period: record["failure"] for period, record in records if "failure" in record}
