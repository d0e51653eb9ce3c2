"""The nodes that a gateway knows."""

from __future__ import annotations

import asyncio
import random
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

import aiohttp

from bridge.cluster import members
from bridge.cluster.link import NodeLink
from bridge.cluster.members import Members
from bridge.cluster.messages import Load
from bridge.errors import ServiceUnavailable

_LOOK_EVERY_S = 0.1
_WAIT_S = 10
_GONE_KNOWN = 100_000


class Nodes:
    def __init__(self, home: Path, http: aiohttp.ClientSession, on_change: Callable[[], None]) -> None:
        self._file, self._http, self._on_change = members.members_file(home), http, on_change
        self.links: dict[str, NodeLink] = {}
        self._members: Members | None = None
        self._gone: set[str] = set()

    async def follow(self) -> None:
        while True:
            self._look()
            await asyncio.sleep(_LOOK_EVERY_S)

    def _look(self) -> None:
        if (found := members.read(self._file, Members)) and found != self._members:
            self._members, listed = found, {member.id: member for member in found.nodes}
            for name in self.links.keys() - listed.keys():
                self._gone.add(name)
                self.links.pop(name).close()
            for name in listed.keys() - self.links.keys():
                self.links[name] = NodeLink(listed[name], self._http, self._on_change)

    def loads(self) -> list[tuple[NodeLink, Load]]:
        """Of those that answer."""
        return [(link, link.load) for link in self.links.values() if link.answers and link.load]

    async def find(self, node_id: str | None) -> NodeLink | None:
        """None if it is gone. A node that another machine's gateway knows is in our list two rounds later."""
        if node_id and node_id not in self.links and node_id not in self._gone:
            self._look()
            first = self._members.round if self._members else 0
            if not await self._until(lambda: node_id in self.links or self._is_past(first), _WAIT_S):
                raise ServiceUnavailable("the gateway has no current list of nodes; the service's log says why")
            if len(self._gone) > _GONE_KNOWN:
                self._gone.clear()
            self._gone.add(node_id)
        return link if (link := self.links.get(node_id or "")) and not link.lost else None

    def _is_past(self, first: int | None) -> bool:
        now = self._members
        return bool(now and (now.round is None or now.round >= (first or 0) + 2))

    async def any(self, wait_s: float = _WAIT_S) -> NodeLink:
        if not await self._until(lambda: bool(self.loads()), wait_s):
            cause = self._members and self._members.error
            raise ServiceUnavailable(f"no node is up{f': {cause}' if cause else ''}")
        return random.choice(self.loads())[0]

    async def answering(self) -> list[NodeLink]:
        """For a gateway that has only just started, once they have been heard from."""
        await self._until(lambda: all(link.load or link.lost or link.silent for link in self.links.values()), _WAIT_S)
        return [link for link, _ in self.loads()]

    async def hear_all(self) -> None:
        """Brings their loads up to date, without waiting long for one that is silent."""
        with suppress(TimeoutError):
            async with asyncio.timeout(2):
                await asyncio.gather(*(link.settled() for link, _ in self.loads()))

    async def _until(self, condition: Callable[[], bool], wait_s: float) -> bool:
        with suppress(TimeoutError):
            async with asyncio.timeout(wait_s):
                while not condition():
                    await asyncio.sleep(_LOOK_EVERY_S / 4)
        return condition()
