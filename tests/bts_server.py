"""A stand-in for BTS's archive folder, on loopback."""

import hashlib
import re
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import unquote


class Handler(BaseHTTPRequestHandler):
    """`faults` lists what goes wrong at each GET of a name: "html", "cut" or a status."""

    def log_message(self, *_):
        pass

    def do_HEAD(self):
        self.do_GET()

    def do_GET(self):
        server, name = self.server, unquote(self.path).removeprefix("/PREZIP/")
        server.requests.append((self.command, name, self.headers["Range"]))
        faults = server.faults.get(name) if self.command == "GET" else None
        fault = faults.pop(0) if faults else None
        server.on_request(name)
        if isinstance(fault, int):
            self.reply(fault, b"Try later")
        elif fault == "html":
            self.reply(200, b"\r\n<!DOCTYPE html><html>TranStats</html>")
        elif not name:
            links = "".join(f'<a href="/PREZIP/{n}">{n}</a><br>' for n in server.files)
            self.reply(200, f"<html><body>{links}</body></html>".encode())
        elif name not in server.files:
            self.reply(404, b"<html>404</html>")
        else:
            self.send_file(server.files[name], cut=fault == "cut")

    def send_file(self, body, cut):
        tag = f'"{hashlib.md5(body).hexdigest()}{self.server.generation}"'
        headers = {"Content-Type": "application/x-zip-compressed", "ETag": tag}
        wanted = re.fullmatch(r"bytes=(\d+)-", self.headers["Range"] or "")
        if wanted and self.server.honours_range and self.headers["If-Range"] == tag:
            headers["Content-Range"] = f"bytes {wanted[1]}-{len(body) - 1}/{len(body)}"
            self.reply(206, body[int(wanted[1]) :], headers, cut)
        else:
            self.reply(200, body, headers, cut)

    def reply(self, status, body, headers=None, cut=False):
        self.send_response(status)
        for name, value in (headers or {"Content-Type": "text/html"}).items():
            self.send_header(name, value)
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        if self.command == "GET":
            self.wfile.write(body[: len(body) // 2] if cut else body)


@contextmanager
def serve_bts(tls=None):
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.files, server.faults, server.requests = {}, {}, []
        server.honours_range, server.generation, server.on_request = True, 0, lambda name: None
        if tls:
            server.socket = tls.wrap_socket(server.socket, server_side=True)
        server.url = f"http{'s' * bool(tls)}://127.0.0.1:{server.server_port}/PREZIP/"
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.shutdown()
