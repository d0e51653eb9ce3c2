"""Episodes for frameworks that open a whole group before they step any of it.

Such a group cannot wait for room, since none of it ends before all has begun. So where it is larger than the pool,
its episodes take turns: an idle one gives its desktop up, and goes on later as a fork of its recording.
"""

from __future__ import annotations

import asyncio
import logging
import os
import threading
from collections.abc import AsyncIterator, Coroutine, Mapping, Sequence
from concurrent.futures import Future
from contextlib import asynccontextmanager, suppress
from functools import cache
from typing import Any, TypeVar

from bridge.adapters.session import Answer, Session
from bridge.client import Result
from bridge.client.calls import Action
from bridge.errors import BridgeError

T = TypeVar("T")

log = logging.getLogger(__name__)


@cache
def _loop(pid: int) -> asyncio.AbstractEventLoop:
    """One for each process, since a forked child has none of its parent's threads."""
    loop = asyncio.new_event_loop()
    threading.Thread(target=loop.run_forever, name="bridge", daemon=True).start()
    return loop


def in_background(work: Coroutine[Any, Any, T]) -> Future[T]:
    return asyncio.run_coroutine_threadsafe(work, _loop(os.getpid()))


class _Turns:
    """This process's share of one app's desktops."""

    def __init__(self, most: int) -> None:
        self._most, self._changed, self._has_warned = most, asyncio.Condition(), False
        self._busy: dict[GroupMember, bool] = {}  # those with a desktop, the last to be used last

    @asynccontextmanager
    async def of(self, member: GroupMember) -> AsyncIterator[None]:
        async with self._changed:
            while member not in self._busy and len(self._busy) >= self._most:
                # A group is stepped in order, so the one that went last is needed last.
                if idle := next((one for one in reversed(self._busy) if not self._busy[one]), None):
                    self._warn()
                    del self._busy[idle]
                    await idle.set_aside()
                else:
                    await self._changed.wait()
            self._busy[member] = True
        try:
            yield
        finally:
            async with self._changed:
                del self._busy[member]
                if member.has_desktop:
                    self._busy[member] = False
                self._changed.notify_all()

    async def leave(self, member: GroupMember) -> None:
        async with self._changed:
            self._busy.pop(member, None)
            self._changed.notify_all()

    def _warn(self) -> None:
        if not self._has_warned:
            log.warning("more episodes are open than the %d desktops, so they take turns; raise --max", self._most)
        self._has_warned = True


_turns: dict[tuple[int, str, str], _Turns] = {}  # by process, service and app


class GroupMember:
    """Run its coroutines by `in_background`. They take effect in the order in which they were begun."""

    def __init__(self, url: str | None, token: str | None, desktops: int | None) -> None:
        self.session, self._desktops = Session(url, token), desktops
        self.has_desktop = self._has_ended = False
        self._result: Result | None = None
        self._turns: _Turns | None = None
        self._in_order = asyncio.Lock()

    async def start(self, options: Mapping[str, Any]) -> None:
        if options.get("surface", "gui") == "gui":
            self._turns = await self._turns_for(options.get("app"))
        async with self._turn():
            await self.session.start(options)
            self.has_desktop = True

    async def _turns_for(self, app: str | None) -> _Turns | None:
        """None for an app that the service lacks, which the start then names."""
        client = self.session.client
        if not (pool := next((one for one in await client.apps() if app in (None, one["app"])), None)):
            return None
        share = self._desktops or max(1, pool["max"] // int(os.environ.get("WORLD_SIZE", "1")))
        return _turns.setdefault((os.getpid(), client.url, pool["app"]), _Turns(share))

    @asynccontextmanager
    async def _turn(self) -> AsyncIterator[None]:
        if self._turns:
            async with self._turns.of(self):
                yield
        else:
            yield

    async def set_aside(self) -> None:
        """One that the service has ended meanwhile keeps that ending."""
        with suppress(BridgeError):
            if (await self.session.client.attach(self.session.episode.id)).done:
                self._has_ended = True
            else:
                await self.session.episode.close()
        self.has_desktop = False

    @asynccontextmanager
    async def _playing(self) -> AsyncIterator[None]:
        async with self._turn():
            if not (self.has_desktop or self._has_ended):
                await self.session.resume()
                self.has_desktop = True
            yield

    async def act(self, actions: Sequence[Action], dialect: str = "anthropic") -> Answer:
        """An episode that this ends is scored at once, which frees its desktop."""
        async with self._in_order:
            if self._result:
                return await self.session.act(actions, dialect)
            async with self._playing():
                answer = await self.session.act(actions, dialect)
                if self.session.over:
                    self._result, self.has_desktop = await self.session.result(), False
                return answer

    async def result(self) -> Result:
        async with self._in_order:
            if not self._result:
                async with self._playing():
                    self._result, self.has_desktop = await self.session.result(), False
            return self._result

    async def close(self) -> None:
        async with self._in_order:
            if self._turns:
                await self._turns.leave(self)
            await self.session.close()
