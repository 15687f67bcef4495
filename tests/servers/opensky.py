"""A stand-in for OpenSky's REST API and its token service, on loopback."""

import threading
import time
from urllib.parse import parse_qsl

from tests.servers.web import JsonHandler, StandIn, serving

CLIENT_ID, CLIENT_SECRET = "test-client", "test-secret"
CREDENTIALS = {"OPENSKY_CLIENT_ID": CLIENT_ID, "OPENSKY_CLIENT_SECRET": CLIENT_SECRET}
DAY = 86_400


class Handler(JsonHandler):
    def do_POST(self):
        server = self.server
        form = dict(parse_qsl(self.rfile.read(int(self.headers["Content-Length"])).decode()))
        known = {"client_id": CLIENT_ID, "client_secret": CLIENT_SECRET}
        if form != {"grant_type": "client_credentials", **known}:
            return self.reply(401, {"error": "unauthorized_client"})
        token = f"token-{len(server.tokens)}"
        server.tokens[token] = time.monotonic() + server.token_seconds
        return self.reply(200, {"access_token": token, "expires_in": server.token_seconds})

    def answer(self, path, query):
        bearer = self.headers.get("Authorization")
        if bearer and self.server.tokens.get(bearer.removeprefix("Bearer "), 0) <= time.monotonic():
            self.server.unauthorised += 1
            return self.reply(401)
        with self.server.lock:
            if path == "/api/states/all":
                return self.states(query)
            if path == "/api/flights/arrival":
                return self.arrivals(query) if bearer else self.reply(403)
        return self.reply(404)

    def states(self, query):
        server = self.server
        south, west, north, east = (float(query[n]) for n in ("lamin", "lomin", "lamax", "lomax"))
        cost = 1 + sum((north - south) * (east - west) > area for area in (25, 100, 400))
        if server.credits < cost:
            return self.exhausted()
        if server.served < min(len(server.replies), server.paused_at):
            server.served += 1
            server.credits -= cost
        if not server.served:
            return self.reply(503)
        reply = server.replies[server.served - 1]
        rows = [
            row if query.get("extended") == "1" else row[:17]
            for row in reply["states"] or []
            if row[5] is not None and west <= row[5] <= east and south <= row[6] <= north
        ]
        body = {"time": reply["time"], "states": rows or None}
        return self.reply(200, body, {"X-Rate-Limit-Remaining": server.credits})

    def arrivals(self, query):
        server, begin, end = self.server, int(query["begin"]), int(query["end"])
        if not 0 <= end // DAY - begin // DAY < 2:
            return self.reply(400)
        if server.flight_credits < 30:
            return self.exhausted()
        server.flight_credits -= 30
        found = [
            record
            for record in server.arrivals
            if record["estArrivalAirport"] == query["airport"]
            and begin <= record["lastSeen"] <= end
        ]
        return self.reply(200, found) if found else self.reply(404)

    def exhausted(self):
        wait = {"X-Rate-Limit-Retry-After-Seconds": self.server.retry_after_seconds}
        return self.reply(429, "Too many requests", wait)


class OpenSkyStandIn(StandIn):
    """Gives the next of `replies` to each request, and counts them in `served`.

    When paused or at the end it repeats the last one, free of charge, so a poller sees no news.
    """

    def __init__(self, replies, arrivals, credits):
        super().__init__(Handler)
        self.replies, self.arrivals, self.served = list(replies), list(arrivals), 0
        self.credits, self.flight_credits, self.retry_after_seconds = credits, 4_000, 3_600
        self.tokens, self.token_seconds, self.unauthorised = {}, 1_800, 0
        self.paused_at, self.lock = float("inf"), threading.Lock()
        self.url, self.token_url = f"{self.root}/api", f"{self.root}/token"
        self.settings = {"opensky_url": self.url, "opensky_token_url": self.token_url}

    def pause_at(self, index):
        """Serves the replies before that index, and no more until `resume`."""
        self.paused_at = index

    def resume(self):
        self.paused_at = float("inf")


def serve_opensky(replies=(), arrivals=(), credits=1_000_000):
    """`server.settings` are for LiveSettings; `server.environment | CREDENTIALS` for a command."""
    return serving(OpenSkyStandIn(replies, arrivals, credits))
