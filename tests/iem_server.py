"""A stand-in for IEM's ASOS service, on loopback."""

import threading
import time
from contextlib import contextmanager
from datetime import datetime
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qs, urlsplit

from tests.reports import HEADER, as_reply


class Handler(BaseHTTPRequestHandler):
    """`faults` lists what goes wrong at each request: a status, "html", "cut" or "cut_line"."""

    def log_message(self, *_):
        pass

    def do_GET(self):
        server, query = self.server, parse_qs(urlsplit(self.path).query)
        server.requests.append(query)
        since, server.last = time.monotonic() - server.last, time.monotonic()
        fault = server.faults.pop(0) if server.faults else None
        if since < server.throttle_seconds:
            server.throttled += 1
            fault = 429
        if isinstance(fault, int):
            return self.reply(fault, "ERROR: try later")
        body = "<html>Maintenance</html>\n" if fault == "html" else self.select(query)
        if fault in ("cut", "cut_line"):
            body = body[: body.index("\n", len(body) // 2) + (1 if fault == "cut_line" else -9)]
        return self.reply(200, body)

    def select(self, query):
        stations = {s[1:] if len(s) == 4 and s[0] == "K" else s for s in query["station"]}
        start, end = (f"{datetime.fromisoformat(query[n][0]):%F %R}" for n in ("sts", "ets"))
        types = query.get("report_type", "134")
        rows = [
            row
            for row in self.server.reports
            if row["station"] in stations
            and start <= row["valid"] < end
            and row.get("type", "3") in types
        ]
        columns = [name for name in HEADER if name in ("station", "valid", *query["data"])]
        return as_reply(sorted(rows, key=lambda row: row["valid"]), columns)

    def reply(self, status, body):
        """With no length and no end marker, so that only its rows show a reply to be cut."""
        self.send_response(status)
        self.end_headers()
        self.wfile.write(body.encode())


@contextmanager
def serve_iem():
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.reports, server.faults, server.requests = [], [], []
        server.throttle_seconds, server.throttled, server.last = 0, 0, 0
        server.url = f"http://127.0.0.1:{server.server_port}/cgi-bin/request/asos.py"
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.shutdown()
