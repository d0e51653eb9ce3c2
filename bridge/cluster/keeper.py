"""Keeps one node running on this machine. One that dies or freezes is replaced, under a new id."""

from __future__ import annotations

import asyncio
import logging
import os
import signal
from collections.abc import Callable, Mapping
from contextlib import suppress
from pathlib import Path

import aiohttp

from bridge.cluster import children
from bridge.cluster.link import NodeLink
from bridge.cluster.members import Member
from bridge.protocol import discovery

log = logging.getLogger(__name__)

_LONGEST_PAUSE_S = 30
_STOP_TIMEOUT_S = 60


class NodeKeeper:
    """A node that already runs in `home` with the settings `adopts` is taken over. Without that, it ends with us."""

    def __init__(
        self,
        home: Path,
        env: Mapping[str, str],
        host: str,
        http: aiohttp.ClientSession,
        on_change: Callable[[], None] = lambda: None,
        adopts: str | None = None,
    ) -> None:
        self._home, self._env, self._host, self._http = home, {**env, "BRIDGE_HOME": str(home)}, host, http
        self._on_change, self._adopts = on_change, adopts
        self.link: NodeLink | None = None
        self.error: str | None = None
        self._stopping = False
        self._process: asyncio.subprocess.Process | None = None
        self._keeping = asyncio.create_task(self._keep())

    @property
    def member(self) -> Member | None:
        link = self.link
        return link.member.model_copy(update={"id": link.load.id}) if link and link.load and not link.lost else None

    @property
    def warm(self) -> bool:
        return bool(self.link and self.link.load and self.link.load.warm)

    async def _keep(self) -> None:
        if discovery.find(self._home):
            await self._watch()
            while discovery.find(self._home):
                await asyncio.sleep(0.05)
        failures = 0
        while not self._stopping:
            arguments = [self._host, *["--end-with-parent"] * (not self._adopts)]
            self._process = await children.spawn("bridge.cluster.node", arguments, self._env)
            ended = asyncio.create_task(children.failure_of(self._process, "a node"))
            while not (ended.done() or discovery.find(self._home)):
                await asyncio.sleep(0.05)
            was_warm = await self._watch()
            failure = await ended
            if not self._stopping:
                log.warning("replacing a node: %s", failure)
                self.error, failures = (None, 0) if was_warm else (failure, failures + 1)
                self._on_change()
                await asyncio.sleep(min(_LONGEST_PAUSE_S, 2**failures - 1))

    async def _watch(self) -> bool:
        """Until the node is lost. Returns whether it got as far as being warm."""
        if not (service := discovery.find(self._home)):
            return False
        changed = asyncio.Event()
        link = self.link = NodeLink(Member(id="", url=service.url, pid=service.pid), self._http, changed.set)
        try:
            while not link.lost and (not link.load or self._adopts in (None, link.load.settings)):
                self.error = None if self.warm else self.error
                if not self.warm:
                    link.ask_soon()
                self._on_change()
                await changed.wait()
                changed.clear()
            was_warm, stood_still = self.warm, not link.lost or link.silent
        finally:
            link.close()
            self.link = None
            self._on_change()
        await self._end(0 if stood_still else _STOP_TIMEOUT_S)  # one that has stopped listening is cleaning up
        return was_warm

    async def _end(self, after_s: float) -> None:
        with suppress(TimeoutError):
            async with asyncio.timeout(after_s):
                while discovery.find(self._home):
                    await asyncio.sleep(0.05)
        self._signal(signal.SIGKILL)

    def _signal(self, *numbers: int) -> None:
        """The lock shows that the pid is still the node's."""
        if service := discovery.find(self._home):
            for number in numbers:
                with suppress(ProcessLookupError):
                    os.kill(service.pid, number)
        elif self._process and signal.SIGKILL not in numbers:
            children.send(self._process, *numbers)

    async def stop(self, drain_s: float = 0) -> None:
        self._stopping = True
        self._signal(signal.SIGTERM if drain_s else signal.SIGINT, signal.SIGCONT)
        if self.link or (self._process and self._process.returncode is None):
            await asyncio.wait([self._keeping], timeout=drain_s + _STOP_TIMEOUT_S)
        self._signal(signal.SIGKILL)
        self._keeping.cancel()
