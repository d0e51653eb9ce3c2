"""The ways in which a request finds its node: by its episode, by room, or any."""

from __future__ import annotations

import asyncio
import logging
import secrets
from collections.abc import Callable, Mapping
from contextlib import suppress
from typing import Any, cast

import aiohttp
from starlette.requests import HTTPConnection
from starlette.responses import Response

from bridge.cluster import messages, storage
from bridge.cluster.gateway.nodes import Nodes
from bridge.cluster.gateway.passing import Call
from bridge.cluster.gateway.placement import Placer
from bridge.cluster.link import ConnectionBroke, NodeLink, NodeLost
from bridge.cluster.messages import EpisodeName, Load, Start
from bridge.errors import InvalidInput, SandboxLost, ServiceUnavailable
from bridge.protocol.errors import NODE_LOST
from bridge.protocol.ids import node_named_in
from bridge.protocol.options import EpisodeOptions, options_from
from bridge.server import wire
from bridge.settings import Settings
from bridge.storage.shared.packs import PackPublisher
from bridge.storage.shared.store import SharedStore, StorageFailed, aside

log = logging.getLogger(__name__)

OUTCOME_UNKNOWN = (
    "the connection to the node broke, so the call may or may not have been carried out; "
    "only a repeat with the same idempotency key is safe"
)
_ATTEMPTS = 3
_WAIT_FOR_ANOTHER_S = 1


def gateway_of(connection: HTTPConnection) -> Gateway:
    return cast(Gateway, connection.app.state.gateway)


async def fields_of(body: bytes) -> dict[str, Any]:
    """Nothing if it cannot be read. The node then names the cause."""
    with suppress(InvalidInput):
        return await wire.decoded_aside(body)
    return {}


def options_in(given: Mapping[str, Any]) -> EpisodeOptions | None:
    """Of MCP's `start_task` or OpenEnv's reset. None if they are wrong: a node says why, and no episode ends for it."""
    with suppress(InvalidInput):
        return options_from({name: value for name, value in given.items() if name != "episode_id"})
    return None


class Gateway:
    def __init__(self, settings: Settings, http: aiohttp.ClientSession) -> None:
        self.settings, self._id = settings, secrets.token_hex(4)
        self.nodes = Nodes(settings.home, http, lambda: self.placer.hand_out())
        self.placer: Placer = Placer(settings, self.nodes)
        self._packs = PackPublisher(settings.home, SharedStore(storage.url_of(settings)), storage.place_of(settings))
        self._published, self._publishing = "", asyncio.Lock()

    async def tasks_header(self) -> dict[str, str]:
        """A pack that has just been imported is published first."""
        if (state := self._packs.state()) != self._published:
            async with self._publishing:
                try:
                    if state != self._published:
                        await aside(self._packs.publish)
                        self._published = state
                except (StorageFailed, OSError) as error:
                    log.error("the packs were not published: %s", error)
        return {messages.TASKS_HEADER: f"{self._id}:{self._published}"}

    async def with_tasks(self, call: Call) -> Call:
        return Call(call.method, call.target, call.headers | await self.tasks_header(), call.body)

    def start_for(self, options: EpisodeOptions, key: str | None = None) -> Start:
        app = ascii(options.app or self.settings.default_app)[1:-1][:60]
        return Start(app=app if options.surface == "gui" else None, key=key)

    def having_announced(self, options: EpisodeOptions) -> Callable[[Load], bool]:
        key = options.task_key(self.settings.default_app)
        return lambda load: key in load.announced

    async def start(self, call: Call, options: EpisodeOptions, timeout_s: float, key: str | None = None) -> Response:
        return await self.place(call, self.start_for(options, key), timeout_s, self.having_announced(options))

    async def place(self, call: Call, start: Start, timeout_s: float, prefers: Callable[[Load], bool]) -> Response:
        try:
            return await self.placer.start(start, (await self.with_tasks(call)).start_on, timeout_s, prefers)
        except ConnectionBroke:
            raise ServiceUnavailable(OUTCOME_UNKNOWN) from None

    async def to_any(self, call: Call, preferred: str | None = None) -> Response:
        """For a call that changes nothing."""
        call = await self.with_tasks(call)
        for _ in range(_ATTEMPTS):
            with suppress(NodeLost, ConnectionBroke):
                return await call.send_to(await self.nodes.find(preferred) or await self.nodes.any())
        raise ServiceUnavailable(f"{_ATTEMPTS} attempts to reach a node failed")

    async def to_node(self, call: Call, node_id: str | None) -> Response | None:
        """At most once. None if the node is gone."""
        try:
            return await call.send_to(link) if (link := await self.nodes.find(node_id)) else None
        except NodeLost:
            return None
        except ConnectionBroke:
            raise ServiceUnavailable(OUTCOME_UNKNOWN) from None

    async def to_episode(self, call: Call, episode_id: str) -> Response:
        """If its node is gone, another answers from the shared storage. That one has no desktop to act on."""
        if not (node_id := node_named_in(episode_id)):
            return await self.to_any(call)
        if reply := await self.to_node(call, node_id):
            return reply
        if other := await self.mark_lost(episode_id):
            with suppress(NodeLost, ConnectionBroke):
                return await call.send_to(other)
        raise SandboxLost(f"{NODE_LOST}, and no other node could look for a result")

    async def mark_lost(self, episode_id: str) -> NodeLink | None:
        """Unless it had ended. Gives the node that saw to it."""
        with suppress(NodeLost, ConnectionBroke, ServiceUnavailable):
            other = await self.nodes.any(_WAIT_FOR_ANOTHER_S)
            await other.ask("lost", EpisodeName(name=episode_id))
            return other
        return None

    async def give_up(self, call: Call, episode_id: str | None) -> None:
        if node_id := node_named_in(episode_id):
            await self.to_node(call.other("DELETE", f"/api/episodes/{episode_id}"), node_id)

    async def meaning_of(self, name: str, new: str | None = None) -> str:
        """What a client's name for an episode or a session stands for. Every gateway gets the same answer."""
        for _ in range(_ATTEMPTS):
            with suppress(NodeLost, ConnectionBroke):
                told = await (await self.nodes.any()).ask("name", EpisodeName(name=ascii(name), episode=new))
                return EpisodeName.model_validate_json(told).episode or name
        raise ServiceUnavailable("no node could look the name up in the shared storage")
