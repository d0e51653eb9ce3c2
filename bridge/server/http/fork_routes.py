"""The routes that fork an episode or a recording."""

from __future__ import annotations

from collections.abc import Coroutine
from typing import Any

from starlette.requests import Request

from bridge.episodes.episode import ServedEpisode
from bridge.protocol import routes
from bridge.protocol.forks import EpisodeFork, Forked, RecordingFork
from bridge.server import wire
from bridge.server.http.episode_routes import created
from bridge.server.routing import Handlers
from bridge.server.wire import key_of

handles = Handlers()


async def _reply(request: Request, forking: Coroutine[Any, Any, list[ServedEpisode]]) -> Forked:
    return Forked(episodes=[created(request, child) for child in await wire.unless(forking, request.receive())])


@handles(routes.FORK)
async def fork(request: Request, body: EpisodeFork) -> Forked:
    node, name = wire.node_of(request), request.path_params["id"]
    return await _reply(request, node.fork(name, body.count, body.keep, key=key_of(request, body)))


@handles(routes.FORK_RECORDING)
async def fork_recording(request: Request, body: RecordingFork) -> Forked:
    node, name = wire.node_of(request), request.path_params["id"]
    return await _reply(request, node.fork_recording(name, body.step, body.count, key=key_of(request, body)))
