"""What goes through Kafka, as JSON. Times are seconds since 1970, in UTC."""

from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class Position:
    """What one poll said of one aircraft. Keyed by `icao24`, so each aircraft's are in order.

    An aircraft that a poll no longer lists gets one with only the first two fields, for a few
    minutes. Silence is therefore something that was observed, and an outage sends nothing.
    """

    icao24: str
    polled_at: int
    time_position: int | None = None
    last_contact: int | None = None
    callsign: str | None = None
    longitude: float | None = None
    latitude: float | None = None
    baro_altitude_m: float | None = None
    geo_altitude_m: float | None = None
    on_ground: bool | None = None
    velocity_mps: float | None = None
    track_deg: float | None = None
    vertical_rate_mps: float | None = None
    category: int | None = None


@dataclass(frozen=True, slots=True)
class Poll:
    """One answered poll. These say when each airport was being watched."""

    polled_at: int
    airports: list[str]
    rows: int
    dropped: dict[str, int]
    """Rows that were left out, by reason."""
    credits_left: int | None


@dataclass(frozen=True, slots=True)
class Observation:
    station: str
    observed_at: int
    fetched_at: int
    """NWS fills a record in after it first appears, so the one fetched last is believed."""
    temperature_c: float | None
    wind_mps: float | None
    gust_mps: float | None
    wind_from_deg: float | None
    visibility_m: float | None
    ceiling_m: float | None
    precip_mm: float | None
    description: str | None


@dataclass(frozen=True, slots=True)
class Alert:
    id: str
    airport: str
    fetched_at: int
    """When NWS last listed it as active."""
    event: str
    severity: str
    headline: str | None
    starts_at: int
    ends_at: int
    replaces: list[str]
    """The ids of the alerts that this one updates or cancels."""


Message = Position | Poll | Observation | Alert

TOPICS: dict[type, str] = {
    Position: "flight-delays.positions",
    Poll: "flight-delays.polls",
    Observation: "flight-delays.observations",
    Alert: "flight-delays.alerts",
}
