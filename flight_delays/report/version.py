"""Whether the home's report is out of date. It imports nothing heavy, and reads little."""

from datetime import UTC, datetime
from functools import cache
from importlib.metadata import version
from pathlib import Path

from flight_delays.checks.freshness import freshness
from flight_delays.digest import digest
from flight_delays.home import Home
from flight_delays.lake.manifest import Manifest
from flight_delays.pipeline.marts_plan import stale_marts
from flight_delays.pipeline.plan import report_version
from flight_delays.settings import Settings

_HEAD_BYTES = 400


@cache
def code_version() -> str:
    files = sorted(Path(__file__).parent.rglob("*.*"))
    return digest([f.read_bytes() for f in files if f.suffix != ".pyc"], version("flight-delays"))


def page_version(home: Home, manifest: Manifest, settings: Settings) -> str:
    """The report states this near its top, so that the file itself says what it was made from."""
    return digest(
        {key: value for key, value in manifest.items() if key not in ("vacuumed_at", "lineages")},
        report_version(manifest, settings),
        "model" in manifest and home.ablations(manifest["model"]["version"]).exists(),
        freshness(manifest, settings.max_lag_days, datetime.now(UTC).date()),
        settings.dagster_url,
        code_version(),
    )


def page_is_stale(home: Home, manifest: Manifest, settings: Settings) -> bool:
    if not home.report.exists():
        return True
    with home.report.open("rb") as file:
        return page_version(home, manifest, settings).encode() not in file.read(_HEAD_BYTES)


def report_is_stale(home: Home, manifest: Manifest, settings: Settings) -> bool:
    """The page, or the marts under it. A lake with no table has no report."""
    return bool(manifest["tables"]) and (
        bool(stale_marts(manifest)) or page_is_stale(home, manifest, settings)
    )
