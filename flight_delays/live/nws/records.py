"""Reads NWS's GeoJSON into messages. Any key may be absent or null."""

from collections.abc import Mapping
from datetime import datetime
from math import isfinite
from typing import Any

from flight_contracts.weather import CEILING_COVERS, METRES_PER_FOOT, MPS_PER_KNOT
from flight_delays.live.messages import Alert, Observation

# Each unit's code, with the factor and then the offset that convert it.
Units = Mapping[str, tuple[float, float]]
_CELSIUS: Units = {"degC": (1, 0), "degF": (5 / 9, -160 / 9), "K": (1, -273.15)}
_METRES_A_SECOND: Units = {"m_s-1": (1, 0), "km_h-1": (1 / 3.6, 0), "kt": (MPS_PER_KNOT, 0)}
_DEGREES: Units = {"degree_(angle)": (1, 0)}
_METRES: Units = {"m": (1, 0), "km": (1000, 0), "ft": (METRES_PER_FOOT, 0)}
_MILLIMETRES: Units = {"mm": (1, 0), "cm": (10, 0), "m": (1000, 0)}

_REJECTED = ("X", "B")


def read_observations(body: object, station: str, fetched_at: int) -> list[Observation]:
    """Oldest first. A record with no time is left out."""
    found = [
        Observation(
            station=station,
            observed_at=observed_at,
            fetched_at=fetched_at,
            temperature_c=_measure(record.get("temperature"), _CELSIUS),
            wind_mps=_measure(record.get("windSpeed"), _METRES_A_SECOND),
            gust_mps=_measure(record.get("windGust"), _METRES_A_SECOND),
            wind_from_deg=_measure(record.get("windDirection"), _DEGREES),
            visibility_m=_measure(record.get("visibility"), _METRES),
            ceiling_m=_ceiling_m(record.get("cloudLayers")),
            precip_mm=_measure(record.get("precipitationLastHour"), _MILLIMETRES),
            description=_text(record.get("textDescription")),
        )
        for record in _records(body)
        if (observed_at := _time(record, "timestamp"))
    ]
    return sorted(found, key=lambda observation: observation.observed_at)


def read_alerts(body: object, airport: str, fetched_at: int) -> list[Alert]:
    """Only actual alerts: NWS lists its tests and exercises among them."""
    alerts = []
    for record in _records(body):
        id_, event = _text(record.get("id")), _text(record.get("event"))
        start, end = _time(record, "onset", "effective", "sent"), _time(record, "ends", "expires")
        if record.get("status") != "Actual" or not (id_ and event and start and end):
            continue
        if record.get("messageType") == "Cancel":
            # It is kept for what it replaces, but is never itself in force.
            start = end = _time(record, "sent") or start
        earlier = (_text(r.get("identifier")) for r in _objects(record.get("references")))
        alerts.append(
            Alert(
                id=id_,
                airport=airport,
                fetched_at=fetched_at,
                event=event,
                severity=_text(record.get("severity")) or "Unknown",
                headline=_text(record.get("headline")),
                starts_at=start,
                ends_at=end,
                replaces=[identifier for identifier in earlier if identifier],
            )
        )
    return alerts


def _records(body: object) -> list[dict[str, Any]]:
    """The properties of a feature, or of each in a collection."""
    features = body.get("features", [body]) if isinstance(body, dict) else []
    return _objects([feature.get("properties") for feature in _objects(features)])


def _objects(given: object) -> list[dict[str, Any]]:
    return [item for item in given if isinstance(item, dict)] if isinstance(given, list) else []


def _measure(quantity: object, units: Units) -> float | None:
    """Null if it was rejected, or is in a unit that is not known. Codes have changing prefixes."""
    if not isinstance(quantity, dict):
        return None
    value = quantity.get("value")
    unit, quality = (
        str(quantity.get(k)).rpartition(":")[2] for k in ("unitCode", "qualityControl")
    )
    if not isinstance(value, int | float) or not isfinite(value):
        return None
    if unit not in units or quality in _REJECTED:
        return None
    factor, offset = units[unit]
    return round(float(value * factor + offset), 2)


def _ceiling_m(layers: object) -> float | None:
    covering = (layer for layer in _objects(layers) if layer.get("amount") in CEILING_COVERS)
    bases = (_measure(layer.get("base"), _METRES) for layer in covering)
    return min((base for base in bases if base is not None), default=None)


def _time(record: Mapping[str, Any], *names: str) -> int | None:
    """The first of these that is a time with an offset."""
    for name in names:
        try:
            moment = datetime.fromisoformat(record[name])
        except (KeyError, TypeError, ValueError):
            continue
        if moment.tzinfo:
            return int(moment.timestamp())
    return None


def _text(given: object) -> str | None:
    """PostgreSQL cannot store a null character."""
    return given.replace("\0", "").strip() or None if isinstance(given, str) else None
