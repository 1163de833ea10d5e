"""Serves one page on loopback. It has two addresses, and no address names a file."""

import os
from contextlib import suppress
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from socketserver import TCPServer
from threading import Lock
from typing import Any, Protocol
from urllib.parse import parse_qs

from treegen.diagnostics import error

_LOOPBACK = "127.0.0.1"
_HEADERS = {
    "Cache-Control": "no-store",
    "X-Content-Type-Options": "nosniff",
    "Content-Security-Policy": (
        "default-src 'none'; script-src 'unsafe-inline'; style-src 'unsafe-inline'; "
        "connect-src 'self'; img-src data:"
    ),
}


class Site(Protocol):
    def page(self) -> str: ...

    def changes(self, version: str, rows: int) -> str:
        """JSON for a page of some version that has some rows already."""


class Server(ThreadingHTTPServer):
    allow_reuse_address = os.name != "nt"  # on Windows it would let two servers share a port

    def __init__(self, site: Site, port: int = 0) -> None:
        self.site, self.lock = site, Lock()
        try:
            super().__init__((_LOOPBACK, port), _Handler)
        except OSError as failure:
            hint = "choose another with --port, or leave that out for any free one"
            raise error(f"cannot listen on port {port}: {failure.strerror}", hint=hint) from None

    def server_bind(self) -> None:
        """`HTTPServer` would look up this machine's name, which can take seconds."""
        TCPServer.server_bind(self)

    @property
    def port(self) -> int:
        return self.server_address[1]

    @property
    def address(self) -> str:
        return f"http://{_LOOPBACK}:{self.port}/"


class _Handler(BaseHTTPRequestHandler):
    server: Server
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def do_GET(self) -> None:
        # Another site can point its own name at loopback, but cannot make a browser send ours.
        hosts = [[f"{name}:{self.server.port}"] for name in (_LOOPBACK, "localhost")]
        if self.headers.get_all("Host") not in hosts:
            self.send_error(HTTPStatus.FORBIDDEN, explain=f"Open {self.server.address}")
            return
        path, _, query = self.path.partition("?")
        asked = {name: values[0] for name, values in parse_qs(query).items()}
        rows = asked.get("rows", "0")
        if path not in ("/", "/changes") or not (rows.isdecimal() and len(rows) < 20):
            self.send_error(HTTPStatus.NOT_FOUND)
            return
        with self.server.lock:
            site = self.server.site
            text = site.page() if path == "/" else site.changes(asked.get("version", ""), int(rows))
        self._send(text.encode("utf-8", "replace"), "text/html" if path == "/" else "application/json")

    def _send(self, body: bytes, type: str) -> None:
        self.send_response(HTTPStatus.OK)
        described = {"Content-Type": f"{type}; charset=utf-8", "Content-Length": str(len(body))}
        for name, value in (_HEADERS | described).items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(body)

    def handle(self) -> None:
        with suppress(ConnectionError):  # the tab was closed
            super().handle()

    def log_message(self, format: str, *arguments: Any) -> None:
        """A page asks four times a second, which is not news."""
