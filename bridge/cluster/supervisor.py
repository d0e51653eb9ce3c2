"""`bridge serve` with nodes. It holds the home and the port, and keeps the gateways and the nodes running.

It passes on no request itself. While a gateway is being replaced, connections wait at the port.
"""

from __future__ import annotations

import asyncio
import logging
import signal
import socket
from collections.abc import Callable
from typing import Protocol

from bridge.cluster import children, members, storage
from bridge.cluster.local import LocalNodes
from bridge.cluster.members import GatewayNote, Members
from bridge.cluster.messages import LOST_AFTER_S
from bridge.cluster.ray.process import RayNodes
from bridge.errors import SetupError
from bridge.server import listening, state
from bridge.server.access import Access, Caller
from bridge.settings import Settings

log = logging.getLogger(__name__)


class _Nodes(Protocol):
    """Writes the file of members."""

    async def stop(self, drain: bool) -> None: ...


class _Gateway:
    def __init__(self, settings: Settings, number: int, listener: socket.socket) -> None:
        self._settings, self._number, self._listener = settings, number, listener
        self._file = members.gateway_file(settings.home, number)
        self._process: asyncio.subprocess.Process | None = None
        self.error: str | None = None
        self._keeping = asyncio.create_task(self._keep())

    @property
    def note(self) -> GatewayNote | None:
        return members.read(self._file, GatewayNote)

    async def _keep(self) -> None:
        env, port = children.environment(self._settings.environment()), self._listener.fileno()
        while True:
            self._file.unlink(missing_ok=True)
            self._process = await children.spawn("bridge.cluster.gateway", [self._number, port], env, [port])
            ended = asyncio.create_task(children.failure_of(self._process, "a gateway"))
            silent_s, last = 0, None
            while not (await asyncio.wait([ended], timeout=1))[0]:
                silent_s, last = silent_s + 1 if last and self.note == last else 0, self.note
                # With a full disk it cannot write its note.
                if silent_s >= LOST_AFTER_S and last and members.write(self._file, last):
                    children.send(self._process, signal.SIGKILL)
            log.warning("replacing a gateway: %s", ended.result())
            if not self.note:
                self.error = ended.result()
                await asyncio.sleep(1)

    async def stop(self) -> None:
        self._keeping.cancel()
        if process := self._process:
            children.send(process, signal.SIGINT, signal.SIGCONT)
            await asyncio.wait([waiting := asyncio.create_task(process.wait())], timeout=10)
            children.send(process, signal.SIGKILL)
            await waiting
        self._file.unlink(missing_ok=True)


async def serve(settings: Settings, on_ready: Callable[[str, str], None]) -> None:
    """As `bridge.server.run.serve`."""
    signals = listening.take_signals()
    with state.claim(settings.make_home()) as claimed:
        listener, url = listening.bind(settings)
        members.folder(settings.home).mkdir(exist_ok=True)
        for stale in (members.members_file(settings.home), *members.folder(settings.home).glob("gateway-*.json")):
            stale.unlink(missing_ok=True)
        await asyncio.to_thread(storage.prepare, settings)
        nodes: _Nodes = RayNodes(settings) if settings.ray else LocalNodes(settings)
        gateways = [_Gateway(settings, number, listener) for number in range(settings.gateways)]
        state.publish(claimed, url, settings)

        async def warm_up() -> None:
            await _until_ready(settings, gateways)
            log.info("ready", extra={"url": url})
            on_ready(url, Access(settings).link(url, Caller("console")))

        sharing = asyncio.create_task(storage.share_earlier_results(settings))
        warming, signalled = asyncio.create_task(warm_up()), asyncio.create_task(signals.get())
        try:
            await next(asyncio.as_completed([warming, signalled]))
            if await signalled == signal.SIGTERM:
                waits = [asyncio.create_task(signals.get()), asyncio.create_task(nodes.stop(drain=True))]
                for left in (await asyncio.wait(waits, return_when=asyncio.FIRST_COMPLETED))[1]:
                    left.cancel()
        finally:
            for task in (sharing, warming, signalled):
                task.cancel()
            await nodes.stop(drain=False)
            await asyncio.gather(*(gateway.stop() for gateway in gateways))


async def _until_ready(settings: Settings, gateways: list[_Gateway]) -> None:
    while True:
        found = members.read(members.members_file(settings.home), Members) or Members()
        if error := found.error or next(filter(None, (gateway.error for gateway in gateways)), None):
            raise SetupError(error)
        if found.ready and all((note := gateway.note) and note.warm >= found.warm for gateway in gateways):
            return
        await asyncio.sleep(0.05)
