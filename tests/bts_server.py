"""A stand-in for BTS's archive folder, on loopback."""

import hashlib
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import unquote


class Handler(BaseHTTPRequestHandler):
    def log_message(self, *_):
        pass

    def do_HEAD(self):
        self.do_GET()

    def do_GET(self):
        server, name = self.server, unquote(self.path).removeprefix("/PREZIP/")
        server.requests.append((self.command, name))
        fault = server.faults.get(name)
        if not name:
            links = "".join(f'<a href="/PREZIP/{n}">{n}</a><br>' for n in server.files)
            self.reply(200, f"<html><body>{links}</body></html>".encode(), "text/html")
        elif fault == "html":
            self.reply(200, b"\r\n<!DOCTYPE html><html>TranStats</html>", "text/html")
        elif name not in server.files:
            self.reply(404, b"<html>404</html>", "text/html")
        else:
            body = server.files[name]
            self.reply(200, body, "application/x-zip-compressed", len(body) // 2 * bool(fault))

    def reply(self, status, body, kind, stop_after=0):
        self.send_response(status)
        self.send_header("Content-Type", kind)
        self.send_header("Content-Length", str(len(body)))
        self.send_header("ETag", f'"{hashlib.md5(body).hexdigest()}"')
        self.end_headers()
        if self.command == "GET":
            self.wfile.write(body[: stop_after or None])


@contextmanager
def serve_bts():
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.files, server.faults, server.requests = {}, {}, []
        server.url = f"http://127.0.0.1:{server.server_port}/PREZIP/"
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.shutdown()
