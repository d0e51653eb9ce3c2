"""Stands before a node's routes: it turns away all but gateways, and answers what only they ask."""

from __future__ import annotations

import asyncio
import hmac
import logging
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager, suppress

from starlette.applications import Starlette
from starlette.datastructures import Headers
from starlette.requests import ClientDisconnect, Request
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from bridge.cluster import messages
from bridge.cluster.messages import EpisodeName, Load, Start, UnnamedEpisodes
from bridge.cluster.node.admission import Admission
from bridge.cluster.node.wakefulness import Wakefulness
from bridge.errors import Forbidden, NotFound
from bridge.runtime.membership import Membership
from bridge.runtime.node import Node
from bridge.server import wire
from bridge.server.openenv.http_routes import HttpEnvironments
from bridge.storage.shared.store import StorageFailed, aside

log = logging.getLogger(__name__)

_GATEWAYS_KNOWN = 1000


async def _every(seconds: float, work: Callable[[], Awaitable[None]]) -> None:
    while True:
        try:
            await work()
        except Exception as error:
            log.warning("%s", error, exc_info=not isinstance(error, StorageFailed))
        await asyncio.sleep(seconds)


class Gate:
    def __init__(self, app: Starlette, member: Membership, awake: Wakefulness, warm: asyncio.Event, digest: str):
        self._app, self._member, self._awake, self._warm, self._digest = app, member, awake, warm, digest
        self._node: Node = app.state.node
        self._key = messages.secret_for("node", self._node.settings).encode()
        self._admission = Admission(self._node, member.claims)
        self._task_states: dict[str, str] = {}  # by gateway
        self._refreshing = asyncio.Lock()
        self._sockets = 0

    @classmethod
    @asynccontextmanager
    async def around(
        cls, app: Starlette, member: Membership, awake: Wakefulness, warm: asyncio.Event, digest: str
    ) -> AsyncIterator[ASGIApp]:
        gate = cls(app, member, awake, warm, digest)
        work = (
            awake.watch(),
            _every(5, gate._admission.release_unused_keys),
            _every(10, gate._refresh_tasks),
            _every(60, member.recorder.tidy),
            _every(3600, member.claims.remove_old),
        )
        tasks = list(map(asyncio.create_task, work))
        try:
            yield gate
        finally:
            for task in tasks:
                task.cancel()

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        headers = Headers(scope=scope)
        if not hmac.compare_digest(headers.get(messages.KEY_HEADER, "").encode(), self._key):
            return await wire.error_reply(Forbidden("this is a node; call its gateway"))(scope, receive, send)
        self._awake.check()
        self._awake.note_heard()
        if scope["path"].startswith("/node/"):
            return await self._answer_gateway(Request(scope, receive), send)
        gateway, _, state = headers.get(messages.TASKS_HEADER, "").partition(":")
        if state and self._task_states.get(gateway) != state:
            with suppress(StorageFailed):  # tasks that need no pack can still be played
                await self._refresh_tasks()
                self._task_states = {} if len(self._task_states) > _GATEWAYS_KNOWN else self._task_states
                self._task_states[gateway] = state
        self._sockets += (is_session := scope["path"] == "/ws")
        try:
            if start := headers.get(messages.START_HEADER):
                await self._start(Start.model_validate_json(start), scope, receive, send)
            else:
                await self._app(scope, receive, send)
        finally:
            self._sockets -= is_session

    async def _refresh_tasks(self) -> None:
        async with self._refreshing:
            await aside(self._member.catalog.refresh)

    async def _start(self, start: Start, scope: Scope, receive: Receive, send: Send) -> None:
        async def sending(message: Message) -> None:
            if message["type"] != "websocket.accept":  # on a socket, the reset is the first message
                self._admission.done(start)
            await send(message)

        try:
            await (await self._admission.admit(start) or self._app)(scope, receive, sending)
        finally:
            self._admission.done(start)

    async def _answer_gateway(self, request: Request, send: Send) -> None:
        try:
            reply = wire.json_reply(await self._answer(request.url.path.removeprefix("/node/"), await request.body()))
        except ClientDisconnect:
            return
        except Exception as error:
            reply = wire.error_reply(wire.as_bridge_error(error))
        await reply(request.scope, request.receive, send)

    async def _answer(self, question: str, body: bytes) -> object:
        if question == "load":
            return self._load()
        if question == "leave":
            self._node.draining |= self._admission.idle_s >= self._node.settings.node_idle_s
            return self._node.draining
        environments: HttpEnvironments = self._app.state.openenv_http
        if question == "unnamed":
            awaited, latest = environments.unclaimed()
            return UnnamedEpisodes(awaited=awaited, latest=latest.episode.info.started if latest else None)
        named = EpisodeName.model_validate_json(body)
        if question == "lost":
            await self._member.results.mark_lost(named.name)
        elif question == "replaced":
            await environments.give_up(named.name)
        elif question == "name" and named.episode:
            await self._member.claims.replace(f"name {named.name}", named.episode)
        elif question == "name":
            named.episode = await self._member.claims.holder(f"name {named.name}")
        else:
            raise NotFound(f"a node has no route {question!r:.40}")
        return named

    def _load(self) -> Load:
        node, taken = self._node, self._admission.taken
        return Load(
            id=node.id,
            settings=self._digest,
            warm=self._warm.is_set(),
            draining=node.draining,
            episodes=taken.total(),
            sockets=self._sockets,
            taken=taken,
            apps=[app.status() for app in node.pools.in_use()],
            announced=[options.task_key(node.settings.default_app) for options in node.preparer.announced_options],
            idle_s=self._admission.idle_s,
        )
