"""Serves the frames over HTTP, for a desktop on another machine: one session at a time, each from a clean slate.

A request and its reply are one exchange, and any exchange may be repeated, so a proxy that drops one does no harm.
docs/providers.md lists the routes.
"""

from __future__ import annotations

import hmac
import json
import os
import re
import signal
import socket
import sys
import threading
import traceback
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

from .guest import Ended, Guest, adopt_orphans, clear_away
from .housekeeping import INSTALLED, hide_from_apps

Answer = tuple[HTTPStatus, bytes]

_HOLD_S = 15  # well within the time for which proxies let a reply be outstanding
_LARGEST_BODY = 600 << 20
_SHORTEST_TOKEN = 16
_USER = 1000
_SESSION = re.compile(r"/v1/sessions/(\w{1,64})(?:/frames/(\d{1,12}))?")


class Server(ThreadingHTTPServer):
    def __init__(self, listener: socket.socket, token: str, single_use: bool) -> None:
        super().__init__(("", 0), Handler, bind_and_activate=False)
        self.socket.close()
        self.socket, self.token, self._single_use = listener, token, single_use
        self._guest: Guest | None = None
        self._was_used = False
        self._lock = threading.RLock()

    @property
    def used_up(self) -> bool:
        return self._single_use and (self._was_used or bool(self._guest and self._guest.used))

    def open(self, name: str, patience_s: float) -> Answer:
        with self._lock:
            if self._guest and self._guest.name == name:
                return HTTPStatus.OK, b""
            if self.used_up:
                return HTTPStatus.GONE, b"it has served its episode"
            # A single-use desktop has one owner, who asks again only after a restart.
            if self._guest and not self._single_use:
                return HTTPStatus.CONFLICT, b"it is in use"
            self._end()
            self._guest = Guest(name, patience_s)
            return HTTPStatus.OK, b""

    def guest(self, name: str) -> Guest:
        if not (guest := self._guest) or guest.name != name:
            raise Ended("its session is over; it was restarted, or had not heard from the service for too long")
        return guest

    def close(self, name: str) -> Answer:
        with self._lock:
            if self._guest and self._guest.name == name:
                self._end()
        return HTTPStatus.OK, b""

    def _end(self) -> None:
        if guest := self._guest:
            self._was_used |= guest.used
            self._guest = None
            try:
                guest.end()
            except Exception:  # no episode may follow on a slate that is not clean
                traceback.print_exc()
                os._exit(1)

    def service_actions(self) -> None:
        if (guest := self._guest) and guest.abandoned:
            self.close(guest.name)


class Handler(BaseHTTPRequestHandler):
    server: Server
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True
    timeout = 120

    def _answer(self) -> Answer:
        if (self.command, self.path) == ("GET", "/healthz"):
            return HTTPStatus.OK, b"ok"
        if not hmac.compare_digest(self.headers.get("X-Bridge-Token", "").encode(), self.server.token.encode()):
            return HTTPStatus.UNAUTHORIZED, b"wrong token"
        if not 0 <= (length := int(self.headers.get("Content-Length", 0))) <= _LARGEST_BODY:
            return HTTPStatus.REQUEST_ENTITY_TOO_LARGE, b"too large"
        body = self.rfile.read(length)
        if (self.command, self.path) == ("GET", "/v1/status"):
            return HTTPStatus.OK, json.dumps({"used_up": self.server.used_up}).encode()
        if not (route := _SESSION.fullmatch(self.path)):
            return HTTPStatus.NOT_FOUND, b"no such route"
        name, number = route.groups()
        if self.command == "PUT":
            return self.server.open(name, float(json.loads(body)["patience_s"]))
        if self.command == "DELETE":
            return self.server.close(name)
        guest = self.server.guest(name)
        guest.note_contact(int(self.headers.get("X-Bridge-Received", 0)))
        if number is None:
            return HTTPStatus.OK, b""
        if self.command == "POST":
            guest.send(int(number), body)
        reply = guest.reply(int(number), _HOLD_S)
        return (HTTPStatus.OK, reply) if reply else (HTTPStatus.ACCEPTED, b"")

    def _respond(self) -> None:
        try:
            status, body = self._answer()
        except Ended as ended:
            status, body = HTTPStatus.GONE, str(ended).encode()
        except (ValueError, KeyError, TypeError) as error:
            status, body = HTTPStatus.BAD_REQUEST, f"a malformed request: {error}".encode()
        self.send_response_only(status)
        self.send_header("X-Bridge-Desktop", "1")  # tells our refusals from a proxy's
        self.send_header("Content-Type", "application/octet-stream")
        self.send_header("Cache-Control", "no-store, no-transform")
        self.send_header("Content-Length", str(len(body)))
        if status >= HTTPStatus.BAD_REQUEST:  # the request's body may be unread
            self.send_header("Connection", "close")
        self.end_headers()
        self.wfile.write(body)

    do_GET = do_POST = do_PUT = do_DELETE = _respond

    def handle(self) -> None:
        try:
            super().handle()
        except ConnectionError:
            self.close_connection = True

    def log_message(self, format: str, *args: object) -> None:
        pass


def serve(listener: socket.socket) -> None:
    if Path(__file__).resolve().parent.parent != INSTALLED:
        sys.exit("this server empties /tmp and the home folder between episodes, so it runs only in its image")
    if len(token := os.environ.get("BRIDGE_DESKTOP_TOKEN", "")) < _SHORTEST_TOKEN:
        sys.exit(f"set BRIDGE_DESKTOP_TOKEN to a secret of at least {_SHORTEST_TOKEN} characters")
    if os.getuid() == 0:  # not every platform heeds the image's user
        os.setgroups([])
        os.setgid(_USER)
        os.setuid(_USER)
    hide_from_apps()
    adopt_orphans()
    signal.signal(signal.SIGTERM, lambda *_: os._exit(0))
    single_use = bool(os.environ.get("BRIDGE_DESKTOP_SINGLE_USE"))
    if not single_use:
        clear_away()  # a restarted container may have kept its volumes
    print(f"listening on port {listener.getsockname()[1]}", flush=True)
    Server(listener, token, single_use).serve_forever()


def main() -> None:
    address = os.environ.get("BRIDGE_DESKTOP_BIND", "0.0.0.0"), int(os.environ.get("BRIDGE_DESKTOP_LISTEN_PORT", 8008))
    serve(socket.create_server(address))


if __name__ == "__main__":
    main()
