"""OpenEnv over plain HTTP: what describes the environment, and reset, step and state.

These calls have no session in OpenEnv, yet many clients may share the service. A call finds its episode by
`episode_id`, or by the cookie that `/reset` set. With neither, it is refused unless only one episode can be meant.
"""

from __future__ import annotations

import time
from dataclasses import dataclass

from starlette.requests import Request
from starlette.responses import Response

from bridge import __version__
from bridge.episodes.episode import ServedEpisode
from bridge.errors import NotFound
from bridge.protocol import openenv
from bridge.runtime.node import Node
from bridge.server import wire
from bridge.server.openenv.environment import ClientEnvironment, options_of
from bridge.server.routing import Handlers

handles = Handlers()

_ABOUT = "Puts computer-use agents in real design apps and scores what the app holds."
_ENDED_KEPT = 256  # each holds its last frame and native file


@dataclass
class _Started:
    environment: ClientEnvironment
    episode: ServedEpisode
    claimed: bool = False  # its client has shown that it sends the id or the cookie

    @property
    def awaited(self) -> bool:
        """Whether its client may yet call, having heard of no end."""
        return self.episode.running or (self.episode.info.state != "abandoned" and not self.environment.session.told)


class HttpEnvironments:
    def __init__(self, node: Node) -> None:
        self._idle_s = node.settings.idle_timeout_s
        self._started: dict[str, _Started] = {}  # by episode id, oldest first

    def add(self, environment: ClientEnvironment) -> str:
        ended = [name for name, one in self._started.items() if not one.episode.running]
        for name in sorted(ended, key=lambda name: self._started[name].episode.last_used)[:-_ENDED_KEPT]:
            del self._started[name]
        episode = environment.session.current()
        self._started[episode.info.id] = _Started(environment, episode)
        return episode.info.id

    def _named(self, name: str) -> _Started | None:
        newest_first = reversed(self._started.values())
        return self._started.get(name) or next((one for one in newest_first if one.environment.name == name), None)

    async def give_up(self, name: str | None) -> None:
        if name and (started := self._named(name)):
            del self._started[started.episode.info.id]
            await started.environment.session.close()

    def find(self, name: str | None) -> ClientEnvironment | None:
        if name:
            if not (started := self._named(name)):
                raise NotFound(f"episode {name!r:.60} was replaced by a reset, ended long ago, or never began here")
            started.claimed = True
            return started.environment
        awaited, latest = self.unclaimed()
        openenv.refuse_if_ambiguous(awaited)
        return latest.environment if latest else None

    def unclaimed(self) -> tuple[int, _Started | None]:
        """Of the episodes whose clients have not named them: how many may yet be called, and the likeliest."""
        unclaimed = [one for one in self._started.values() if not one.claimed]
        since = time.monotonic() - self._idle_s
        awaited = [one for one in unclaimed if one.awaited and (one.episode.running or one.episode.last_used > since)]
        return len(awaited), (awaited or unclaimed)[-1] if unclaimed else None


def _environments(request: Request) -> HttpEnvironments:
    environments: HttpEnvironments = request.app.state.openenv_http
    return environments


def _name(request: Request, given: str | None) -> str | None:
    return given or request.cookies.get(openenv.COOKIE)


@handles(openenv.HEALTH)
async def health(request: Request) -> Response:
    draining = wire.node_of(request).draining
    reply = openenv.EnvironmentHealth(status="unhealthy" if draining else "healthy")
    return wire.json_reply(reply, 503 if draining else 200)


@handles(openenv.METADATA)
async def metadata(_: Request) -> openenv.EnvironmentMetadata:
    return openenv.EnvironmentMetadata(name=openenv.ENVIRONMENT, description=_ABOUT, version=__version__)


@handles(openenv.SCHEMA)
async def schema(_: Request) -> openenv.EnvironmentSchemas:
    return openenv.EnvironmentSchemas(
        action=openenv.ToolAction.model_json_schema(),
        observation=openenv.ToolObservation.model_json_schema(),
        state=openenv.EnvironmentState.model_json_schema(),
    )


@handles(openenv.RESET)
async def reset(request: Request, body: openenv.ResetRequest) -> Response:
    node, environments = wire.node_of(request), _environments(request)
    options, environment = options_of(body, node), ClientEnvironment(node)
    await environments.give_up(_name(request, body.episode_id))
    reply = wire.json_reply(await wire.unless(environment.reset(request, options, body.episode_id), request.receive()))
    reply.set_cookie(openenv.COOKIE, environments.add(environment), httponly=True, samesite="strict")
    return reply


@handles(openenv.STEP)
async def step(request: Request, body: openenv.StepRequest) -> openenv.Transition:
    environment = _environments(request).find(_name(request, body.episode_id))
    return await (environment or ClientEnvironment(wire.node_of(request))).step(body.action)


@handles(openenv.STATE)
async def state(request: Request, query: openenv.StateQuery) -> openenv.EnvironmentState:
    environment = _environments(request).find(_name(request, query.episode_id))
    return environment.state() if environment else openenv.EnvironmentState()
