"""What `run` and `status` say about weather."""

from collections import defaultdict
from collections.abc import Collection

from flight_contracts.weather import FACT_WEATHER
from flight_delays.cli.text import printable
from flight_delays.lake.manifest import Manifest, row_count
from flight_delays.periods import describe
from flight_delays.pipeline.weather_plan import weather_record, weather_state


def describe_weather(manifest: Manifest, periods: Collection[str]) -> str:
    reports = {period: row_count(manifest, FACT_WEATHER.name, period) for period in periods}
    lines = []
    if held := [period for period in periods if reports[period]]:
        lines.append(f"{sum(reports.values()):,} weather reports for {describe(held)}.")
    if missing := [period for period in periods if weather_state(manifest, period) == "missing"]:
        lines.append(f"No weather for {describe(missing)}: its source has none for the airports.")
    return "\n".join([*lines, *weather_troubles(manifest, periods)])


def weather_troubles(manifest: Manifest, periods: Collection[str]) -> list[str]:
    """Each failure and each file that could not be read, said once."""
    failures, faults = defaultdict(list), []
    for period in sorted(periods):
        record = weather_record(manifest, period)
        if "failure" in record:
            failures[record["failure"]].append(period)
        faults += record["landing"]["faults"] if "landing" in record else []
    lines = [f"Weather not read: {fault}" for fault in dict.fromkeys(faults)]
    lines += [f"Weather failed for {describe(months)}: {why}" for why, months in failures.items()]
    if failures:
        lines.append("Flights and any earlier weather stand. The next run tries again.")
    return [printable(line) for line in lines]
