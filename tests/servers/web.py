"""What the stand-ins for web services share."""

import json
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlsplit


class JsonHandler(BaseHTTPRequestHandler):
    """The server's `faults` lists what goes wrong at each GET: None, a status, "html" or "drop"."""

    def log_message(self, *_):
        pass

    def do_GET(self):
        address = urlsplit(self.path)
        query = dict(parse_qsl(address.query))
        self.server.requests.append((address.path, query, self.headers))
        self.server.answering.wait()
        fault = self.server.faults.pop(0) if self.server.faults else None
        if fault is None:
            self.answer(address.path, query)
        elif fault != "drop":
            self.reply(200 if fault == "html" else fault, "<html>Maintenance</html>")

    def reply(self, status, body="", headers=None):
        data = (body if isinstance(body, str) else json.dumps(body)).encode()
        self.send_response(status)
        for name, value in {"Content-Length": len(data), **(headers or {})}.items():
            self.send_header(name, str(value))
        self.end_headers()
        self.wfile.write(data)


class StandIn(ThreadingHTTPServer):
    """Clear `answering` to make every request hang."""

    def __init__(self, handler):
        super().__init__(("127.0.0.1", 0), handler)
        self.root = f"http://127.0.0.1:{self.server_port}"
        self.requests, self.faults, self.answering = [], [], threading.Event()
        self.answering.set()

    def handle_error(self, request, client_address):
        """Clients are killed on purpose."""

    @property
    def environment(self):
        return {f"FLIGHT_DELAYS_LIVE_{name.upper()}": url for name, url in self.settings.items()}


@contextmanager
def serving(server):
    with server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield server
        finally:
            server.answering.set()
            server.shutdown()
