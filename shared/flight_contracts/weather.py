"""Weather reports: the columns that IEM sends, what each measures, and the tables they become."""

from dataclasses import dataclass

from flight_contracts.contract import spelling
from flight_contracts.types import Column, Table, Unit

METRES_PER_FOOT = 0.3048
METRES_PER_MILE = 1609.344
MPS_PER_KNOT = 1852 / 3600

CLOUD_LAYERS = tuple((f"skyc{n}", f"skyl{n}") for n in range(1, 5))
"""Each layer's columns for cover and height."""
CLOUD_FEET = (0, 60_000)
CEILING_COVERS = ("BKN", "OVC", "VV")


@dataclass(frozen=True)
class Measure:
    """A reported number: (source + offset) × factor. Outside its bounds it is not believed."""

    name: str
    unit: Unit
    description: str
    source: str
    bounds: tuple[float, float]
    """In the source's unit."""
    factor: float = 1
    offset: float = 0

    @property
    def column(self) -> Column:
        return Column(self.name, "double", self.description, unit=self.unit, source=self.source)


MEASURES = (
    Measure("temp_c", "°C", "Air temperature.", "tmpf", (-80, 135), 5 / 9, -32),
    Measure("dew_point_c", "°C", "Dew point.", "dwpf", (-100, 100), 5 / 9, -32),
    Measure("humidity_pct", "percent", "Relative humidity.", "relh", (0, 100)),
    Measure("wind_direction_deg", "degrees", "Whence it blows; 0 if calm.", "drct", (0, 360)),
    Measure("wind_speed_mps", "m/s", "Mean wind speed.", "sknt", (0, 150), MPS_PER_KNOT),
    Measure("wind_gust_mps", "m/s", "Gust; null if none.", "gust", (0, 200), MPS_PER_KNOT),
    Measure("visibility_m", "m", "Visibility.", "vsby", (0, 150), METRES_PER_MILE),
    Measure("altimeter_hpa", "hPa", "Altimeter setting.", "alti", (25, 33), 33.8639),
    Measure("sea_level_pressure_hpa", "hPa", "Pressure at sea level.", "mslp", (850, 1090)),
    Measure(
        "precip_hour_mm",
        "mm",
        "Running total since the station's hourly reset, as reported. Do not add these up.",
        "p01i",
        (0, 12),
        25.4,
    ),
)

REPORT_COLUMNS = (
    "station",
    "valid",
    *(measure.source for measure in MEASURES),
    *(name for layer in CLOUD_LAYERS for name in layer),
    "wxcodes",
    "metar",
)
"""The columns of IEM's that are kept."""

REPORT_NAME_BY_SPELLING = {spelling(name): name for name in REPORT_COLUMNS} | {
    "presentwx": "wxcodes",
    "validutc": "valid",
}

_PERIOD = Column("period", "string", "Month of the report's local date at the airport, as YYYY-MM.")
_LOADED_FOR = Column("period", "string", "The month that the report was loaded for, as YYYY-MM.")
_CHECKSUM = Column("_source_sha256", "string", "SHA-256 of the landed file that it came from.")
_IDENTITY = (
    Column("airport_id", "integer", "BTS airport id."),
    Column("station", "string", "IEM's id of the station: its ICAO code, less a leading K."),
    Column("observed_utc", "timestamp", "When the report was made."),
)
_REPORT = (
    *_IDENTITY,
    *(measure.column for measure in MEASURES),
    Column("precip_mm", "double", "What fell since the previous report. Add these up.", unit="mm"),
    Column("precip_trace", "boolean", "The hour's total so far is too small to measure."),
    Column("ceiling_m", "double", "Lowest broken, overcast or obscured layer, if any.", unit="m"),
    Column("weather_codes", "string", "METAR's present weather; empty if none, null if unknown."),
    Column("metar", "string", "The report as it was sent."),
)

BRONZE_WEATHER = Table(
    "bronze_weather",
    "One row per report of the month's stations, as text, with half a day to spare at each end.",
    (
        _LOADED_FOR,
        *(Column(name, "string", f"IEM's {name}, as text.") for name in REPORT_COLUMNS),
        _CHECKSUM,
        Column("_source_file", "string", "Name of the file or reply that it was cut from."),
    ),
)

SILVER_WEATHER = Table(
    "silver_weather",
    "One row per airport and routine or special report: typed, in metric units.",
    (
        _PERIOD,
        *_REPORT,
        Column("implausible", "string", "The source's values that were made null, if any."),
        _CHECKSUM,
    ),
)

SILVER_WEATHER_REJECTS = Table(
    "silver_weather_rejects",
    "One row per bronze report that was set aside. Bronze = silver + rejects.",
    (
        _LOADED_FOR,
        *_IDENTITY,
        Column("reason", "string", "five_minute, repeated or other_month."),
        _CHECKSUM,
    ),
)

FACT_WEATHER = Table(
    "fact_weather",
    "One row per airport and routine or special weather report.",
    (
        _PERIOD,
        *_REPORT,
        Column("flight_category", "string", "VFR, MVFR, IFR or LIFR, by ceiling and visibility."),
        Column("thunder", "boolean", "A thunderstorm at or near the airport."),
        Column("snow", "boolean", "Falling snow or snow grains."),
        Column("fog", "boolean", "Fog at the airport, other than shallow fog."),
    ),
)

WEATHER_TABLES = (BRONZE_WEATHER, SILVER_WEATHER, SILVER_WEATHER_REJECTS, FACT_WEATHER)
