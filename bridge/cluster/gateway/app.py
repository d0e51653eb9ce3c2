"""Puts the gateway's routes together. A node checks each request again, and answers all that is not named here."""

from __future__ import annotations

from starlette.applications import Starlette
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route, WebSocketRoute

from bridge.cluster.gateway import episode_routes, mcp_route, openenv_routes, openenv_socket, service_routes, sockets
from bridge.cluster.gateway.gateway import Gateway, gateway_of
from bridge.cluster.gateway.passing import Call
from bridge.errors import NotFound
from bridge.protocol import openenv, routes
from bridge.server import wire
from bridge.server.access import Access
from bridge.server.guard import add_guard

_METHODS = ["GET", "POST", "PUT", "PATCH", "DELETE", "OPTIONS"]
_HANDLERS = {
    routes.CREATE: episode_routes.create,
    routes.ANNOUNCE: episode_routes.announce,
    routes.FORK_RECORDING: episode_routes.fork_recording,
    routes.RUNNING: service_routes.running,
    routes.STATUS: service_routes.status,
    routes.APPS: service_routes.apps,
    routes.WARM_UP: service_routes.warm_up,
    routes.DRAIN: service_routes.drain,
    routes.METRICS: service_routes.metrics,
    routes.HEALTH: service_routes.health,
    openenv.HEALTH: service_routes.openenv_health,
    openenv.RESET: openenv_routes.reset,
    openenv.STEP: openenv_routes.step_or_state,
    openenv.STATE: openenv_routes.step_or_state,
}


async def _to_any_node(request: Request) -> Response:
    if request.scope["path"].startswith("/node/"):
        raise NotFound(f"{request.method} {request.url.path:.100}: Not Found")
    return await wire.unless(gateway_of(request).to_any(await Call.read(request)), request.receive())


def make_app(gateway: Gateway) -> Starlette:
    app = Starlette(
        routes=[
            Route("/api/episodes/{id}/{rest:path}", episode_routes.of_episode, methods=_METHODS),
            *(Route(route.path, handler, methods=[route.method]) for route, handler in _HANDLERS.items()),
            Route("/api/episodes/{id}", episode_routes.of_episode, methods=_METHODS),
            Route("/api/recordings/{id}", episode_routes.of_recording),
            Route("/api/recordings/{id}/{rest:path}", episode_routes.of_recording),
            Route("/mcp", mcp_route.answer, methods=["GET", "POST", "DELETE"]),
            WebSocketRoute("/api/episodes/{id}/live", sockets.live),
            WebSocketRoute("/ws", openenv_socket.converse),
            Route("/{rest:path}", _to_any_node, methods=_METHODS),
        ]
    )
    app.state.gateway, app.state.access = gateway, Access(gateway.settings)
    add_guard(app, gateway.settings, app.state.access)
    return app
