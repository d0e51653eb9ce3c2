"""Puts the routes together."""

from __future__ import annotations

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from functools import cache
from pathlib import Path

from starlette.applications import Starlette
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import RedirectResponse, Response
from starlette.routing import Mount, Route, WebSocketRoute
from starlette.staticfiles import StaticFiles
from starlette.types import Receive, Scope, Send

from bridge import limits
from bridge.errors import InvalidInput, NotFound
from bridge.runtime.node import Node
from bridge.server import wire
from bridge.server.access import Access
from bridge.server.guard import add_guard, identify
from bridge.server.http import episode_routes, fork_routes, live, recording_routes, service_routes
from bridge.server.mcp.endpoint import McpEndpoint
from bridge.server.openapi import openapi_document
from bridge.server.openenv import http_routes, sessions, task_routes

_HANDLERS = [
    module.handles
    for module in (episode_routes, fork_routes, service_routes, recording_routes, http_routes, task_routes)
]
ROUTES = [route for handlers in _HANDLERS for route in handlers.routes]
_CONSOLE_POLICY = "default-src 'self'; img-src 'self' blob: data:; frame-ancestors 'none'; base-uri 'none'"


class _Console(StaticFiles):
    async def get_response(self, path: str, scope: Scope) -> Response:
        response = await super().get_response(path, scope)
        response.headers.update({"Content-Security-Policy": _CONSOLE_POLICY, "Cache-Control": "no-cache"})
        return response


class _BothProtocols:
    """/mcp serves MCP, and OpenEnv's calls that only look like it. It checks tokens itself, for the probe's sake."""

    def __init__(self, mcp: McpEndpoint) -> None:
        self._mcp = mcp

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        request = Request(scope, receive)
        most_bytes = limits.REQUEST_BYTES
        if identified := "authorization" in request.headers or wire.node_of(request).settings.no_auth:
            identify(request, wire.access_of(request))
            most_bytes = limits.FILE_BYTES if wire.caller_of(request).is_operator else most_bytes  # for designs
        body, call = await wire.read_body(request, most_bytes), {}
        with suppress(InvalidInput):
            call = await wire.decoded_aside(body)
        probe = request.method == "POST" and sessions.is_probe(request, call)
        if not (probe or identified):
            identify(request, wire.access_of(request))
        if probe:
            await wire.json_reply(sessions.answer_probe())(scope, receive, send)
        elif sessions.is_openenv_call(request, call):
            await wire.json_reply(await sessions.answer_call(request, call))(scope, receive, send)
        else:
            await self._mcp.answer(request, body, send)


async def _no_such_route(request: Request, error: Exception) -> Response:
    assert isinstance(error, HTTPException)
    kind = NotFound if error.status_code == 404 else InvalidInput
    return wire.error_reply(kind(f"{request.method} {request.url.path:.100}: {error.detail}"), error.status_code)


def _redirect(path: str, to: str) -> Route:
    return Route(path, lambda _: RedirectResponse(to))


@asynccontextmanager
async def serving(node: Node) -> AsyncIterator[Starlette]:
    settings, access, mcp = node.settings, Access(node.settings), McpEndpoint(node)
    described = cache(lambda: openapi_document(ROUTES))
    pages = [
        _redirect("/", "/console/"),
        _redirect("/console", "/console/"),
        _redirect("/docs", "/console/api.html"),
        Route("/openapi.json", lambda _: wire.json_reply(described())),
    ]
    app = Starlette(
        routes=[
            *(bound for handlers in _HANDLERS for bound in handlers.bound),
            WebSocketRoute("/api/episodes/{id}/live", live.live),
            WebSocketRoute("/ws", sessions.converse),
            Route("/mcp", _BothProtocols(mcp), methods=["GET", "POST", "DELETE"]),
            *pages,
            Mount("/console", _Console(directory=Path(__file__).with_name("console"), html=True)),
        ],
        exception_handlers={HTTPException: _no_such_route},
    )
    app.state.node, app.state.access = node, access
    app.state.openenv, app.state.openenv_http = sessions.Sessions(node), http_routes.HttpEnvironments(node)
    add_guard(app, settings, access, any_host=bool(node.id))  # a node's gateway has checked the host
    async with mcp.running():
        yield app
