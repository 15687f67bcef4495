"""A stand-in for api.weather.gov, on loopback, and made-up records in its format."""

import re

from tests.servers.web import JsonHandler, StandIn, serving


def quantity(value, unit, quality="V"):
    return {"value": value, "unitCode": f"wmoUnit:{unit}", "qualityControl": quality}


def observation(timestamp="2026-08-11T16:50:00+00:00", **changes):
    properties = {
        "timestamp": timestamp,
        "textDescription": "Cloudy",
        "temperature": quantity(20, "degC"),
        "windDirection": quantity(310, "degree_(angle)"),
        "windSpeed": quantity(36, "km_h-1"),
        "windGust": quantity(None, "km_h-1", "Z"),
        "visibility": quantity(16_000, "m"),
        "cloudLayers": [{"base": quantity(900, "m"), "amount": "OVC"}],
    }
    return {"type": "Feature", "properties": properties | changes}


def alert(id="urn:oid:1", **changes):
    properties = {
        "id": id,
        "status": "Actual",
        "messageType": "Alert",
        "event": "Wind Advisory",
        "severity": "Moderate",
        "headline": "Wind Advisory until 6 PM",
        "sent": "2026-08-11T10:00:00-04:00",
        "effective": "2026-08-11T10:00:00-04:00",
        "onset": "2026-08-11T12:00:00-04:00",
        "expires": "2026-08-11T16:00:00-04:00",
        "ends": "2026-08-11T18:00:00-04:00",
        "references": [],
    }
    return {"type": "Feature", "geometry": None, "properties": properties | changes}


class Handler(JsonHandler):
    def answer(self, path, query):
        if not self.headers.get("User-Agent"):
            return self.problem(403)
        if path == "/alerts/active":
            point = re.fullmatch(r"-?\d+(\.\d{1,4})?,-?\d+(\.\d{1,4})?", query.get("point", ""))
            if not point or query.keys() - {"point", "status"}:
                return self.problem(400)
            return self.collection(self.server.alerts)
        route = re.fullmatch(r"/stations/(\w+)/observations(/latest)?", path)
        if not route or route[1] not in self.server.observations:
            return self.problem(404)
        if query.keys() - ({"require_qc"} if route[2] else {"start", "end", "limit"}):
            return self.problem(400)
        newest_first = self.server.observations[route[1]][::-1]
        if route[2]:
            return self.reply(200, newest_first[0]) if newest_first else self.problem(404)
        return self.collection(newest_first[: int(query.get("limit", 500))])

    def collection(self, features):
        return self.reply(200, {"type": "FeatureCollection", "features": features})

    def problem(self, status):
        return self.reply(status, {"title": "Problem", "status": status, "detail": "Refused"})


def serve_nws(observations=None, alerts=()):
    """`observations` has each station's features, oldest first. `alerts` apply everywhere."""
    server = StandIn(Handler)
    server.observations, server.alerts = dict(observations or {}), list(alerts)
    server.url, server.settings = server.root, {"nws_url": server.root}
    return serving(server)
