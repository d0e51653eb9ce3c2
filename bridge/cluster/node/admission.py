"""Whether this node takes a new episode now. Gateways guess from heartbeats; the node decides."""

from __future__ import annotations

import time
from collections import Counter
from contextlib import suppress

from starlette.responses import Response

from bridge.apps import get_app
from bridge.cluster.messages import FULL, HELD_BY_ANOTHER, HOLDER_HEADER, Start
from bridge.errors import BridgeError
from bridge.runtime.node import Node
from bridge.storage.shared.claims import Claims
from bridge.storage.shared.store import StorageFailed


class Admission:
    def __init__(self, node: Node, claims: Claims) -> None:
        self._node, self._claims = node, claims
        self._starting: list[Start] = []
        self._claimed: set[str] = set()
        self._last_busy = time.monotonic()

    @property
    def taken(self) -> Counter[str]:
        running = (episode.info.app for episode in self._node.running.values())
        return Counter([*running, *(start.app or "" for start in self._starting)])

    @property
    def idle_s(self) -> float:
        if self._node.running or self._starting or self._node.preparer.announced_options:
            self._last_busy = time.monotonic()
        return time.monotonic() - self._last_busy

    async def admit(self, start: Start) -> Response | None:
        """A refusal, or else a place that is held until `done`."""
        if start.key and self._node.knows_key(start.key):
            return None
        with suppress(BridgeError):  # the request itself will be told of an unknown app
            start.app = start.app and get_app(start.app).name
        full = start.app and self.taken[start.app] >= self._node.settings.pool_sizes(start.app)[1]
        if has_room := not (full or start.only_if_known or self._node.draining):
            self._starting.append(start)
            self._last_busy = time.monotonic()
        holder = None
        if start.key:
            with suppress(StorageFailed):  # at worst, a repeat starts a second episode
                holder = await self._holder(start.key, start.gone, has_room)
        if holder not in (None, self._node.id):
            self.done(start)
            return Response(status_code=HELD_BY_ANOTHER, headers={HOLDER_HEADER: str(holder)})
        repeat = start.key and any(other.key == start.key for other in self._starting)
        return None if has_room or repeat else Response(status_code=FULL)

    async def _holder(self, key: str, gone: str | None, has_room: bool) -> str | None:
        name, own = f"key {key}", self._node.id
        if gone:
            await self._claims.release(name, gone)
        if has_room:
            self._claimed.add(key)
            return await self._claims.take(name, own)
        if (holder := await self._claims.holder(name)) == own and key in self._unused_keys():
            await self._claims.release(name, own)  # its first attempt failed, so any node may have it
        return holder

    def done(self, start: Start) -> None:
        self._starting = [other for other in self._starting if other is not start]

    def _unused_keys(self) -> set[str]:
        return {key for key in self._claimed - {one.key for one in self._starting} if not self._node.knows_key(key)}

    async def release_unused_keys(self) -> None:
        for key in self._unused_keys():
            if not (self._node.knows_key(key) or any(start.key == key for start in self._starting)):
                self._claimed.discard(key)
                await self._claims.release(f"key {key}", self._node.id)
