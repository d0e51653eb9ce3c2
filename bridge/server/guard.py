"""Checks the host, origin and token of every request before a route sees it, and turns errors into replies."""

from __future__ import annotations

import ipaddress
import socket
from urllib.parse import urlsplit

from starlette.applications import Starlette
from starlette.middleware.cors import CORSMiddleware
from starlette.requests import ClientDisconnect, HTTPConnection
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from bridge.errors import Forbidden
from bridge.protocol import openenv, routes
from bridge.protocol.discovery import LOOPBACK
from bridge.server.access import Access
from bridge.server.wire import as_bridge_error, error_reply
from bridge.settings import Settings

_DECLARED = (route for module in (routes, openenv) for route in vars(module).values())
_PUBLIC_PATHS = {
    *("/", "/console", "/docs", "/openapi.json", "/favicon.ico"),
    "/mcp",  # it checks tokens itself
    *(route.path for route in _DECLARED if isinstance(route, routes.Route) and route.who == "anyone"),
}


def _host_name(netloc: str) -> str:
    try:
        return urlsplit(f"//{netloc}").hostname or ""
    except ValueError:
        return ""


def _is_address(host: str) -> bool:
    try:
        ipaddress.ip_address(host)
    except ValueError:
        return False
    return True


def identify(connection: HTTPConnection, access: Access) -> None:
    """Sets the caller, or refuses the request."""
    scheme, _, token = connection.headers.get("authorization", "").partition(" ")
    if scheme.lower() != "bearer":  # a browser cannot give a WebSocket a header, but can name subprotocols
        token = next(iter(connection.scope.get("subprotocols", [])[1:]), "")
    connection.scope["caller"] = access.identify(token.strip())


def add_guard(app: Starlette, settings: Settings, access: Access, any_host: bool = False) -> None:
    app.add_middleware(Guard, settings=settings, access=access, any_host=any_host)
    if settings.allowed_origins:
        everything = {"allow_methods": ["*"], "allow_headers": ["*"], "expose_headers": ["*"]}
        app.add_middleware(CORSMiddleware, allow_origins=settings.allowed_origins, **everything)  # type: ignore[arg-type]


class Guard:
    def __init__(self, app: ASGIApp, settings: Settings, access: Access, any_host: bool) -> None:
        self._app, self._access, self._any_host = app, access, any_host
        self._origins = {origin.rstrip("/") for origin in settings.allowed_origins}
        self._hosts = {*LOOPBACK, settings.host.lower(), *map(_host_name, settings.allowed_hosts)}
        # A page can point a name of its own at us, but not an address.
        self._any_address = settings.host in ("0.0.0.0", "::")
        if self._any_address:
            self._hosts.add(socket.gethostname().lower())

    def _admit(self, connection: HTTPConnection) -> None:
        host, origin = connection.headers.get("host", ""), connection.headers.get("origin")
        name = _host_name(host)
        if not (self._any_host or name in self._hosts or (self._any_address and _is_address(name))):
            raise Forbidden(f"the host {host!r:.80} is not allowed; add it to BRIDGE_ALLOWED_HOSTS")
        if origin and origin not in (f"http://{host}", f"https://{host}", *self._origins):
            raise Forbidden(f"the origin {origin!r:.80} is not allowed; add it to BRIDGE_ALLOWED_ORIGINS")
        path = connection.scope["path"]
        if path not in _PUBLIC_PATHS and not path.startswith("/console/"):
            identify(connection, self._access)

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        answered = False

        async def sending(message: Message) -> None:
            nonlocal answered
            answered = True
            await send(message)

        try:
            self._admit(HTTPConnection(scope))
            await self._app(scope, receive, sending)
        except ClientDisconnect:
            pass
        except Exception as error:
            reply = error_reply(as_bridge_error(error))
            if not answered:
                await reply(scope, receive, send)
