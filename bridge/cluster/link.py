"""The connection to one node, and whether that node is alive."""

from __future__ import annotations

import asyncio
import errno
import logging
from collections import Counter
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager, suppress

import aiohttp

from bridge.cluster.members import Member
from bridge.cluster.messages import KEY_HEADER, LOST_AFTER_S, Load, secret_for
from bridge.protocol.base import ReplyModel
from bridge.settings import Settings

log = logging.getLogger(__name__)

_SHORTEST_PAUSE_S = 0.05
_DOUBTED_AFTER_S = 3
_KEEP_ALIVE_S = 200  # below the node's own, or it could close a connection just as a request goes out


class NodeLost(Exception):
    """The node died or stopped answering. The request may or may not have reached it."""


class ConnectionBroke(Exception):
    """The node lives, and may or may not have got the request."""


def http_session(settings: Settings) -> aiohttp.ClientSession:
    return aiohttp.ClientSession(
        connector=aiohttp.TCPConnector(limit=0, keepalive_timeout=_KEEP_ALIVE_S),
        headers={KEY_HEADER: secret_for("node", settings)},
        skip_auto_headers=("Accept", "Accept-Encoding", "Content-Type", "User-Agent"),
        timeout=aiohttp.ClientTimeout(),  # the heartbeat ends a call to a node that is lost
        cookie_jar=aiohttp.DummyCookieJar(),
        auto_decompress=False,
        max_field_size=1 << 20,
        read_bufsize=1 << 20,
    )


class NodeLink:
    def __init__(self, member: Member, http: aiohttp.ClientSession, on_change: Callable[[], None]) -> None:
        self.member, self.http, self._on_change = member, http, on_change
        self.load: Load | None = None
        self.lost = False
        self.sent = Counter[str | None]()  # by app: starts that `load` does not yet show
        self._silent_s = 0
        self._calls: set[asyncio.Timeout] = set()
        self._hurry, self._beats, self._changed = asyncio.Event(), 0, asyncio.Event()
        self._watching = asyncio.create_task(self._watch())

    @property
    def answers(self) -> bool:
        return bool(self.load) and not self.lost and not self.silent

    @property
    def silent(self) -> bool:
        return self._silent_s >= _DOUBTED_AFTER_S

    def ask_soon(self) -> None:
        self._hurry.set()

    async def settled(self) -> None:
        """Until it has answered a heartbeat that was sent from now on, or is lost."""
        enough = self._beats + 2
        while not self.lost and self._beats < enough:
            self.ask_soon()
            await self._changed.wait()

    def close(self) -> None:
        self._watching.cancel()
        self._lose("it left")

    @asynccontextmanager
    async def calling(self) -> AsyncIterator[None]:
        """Turns whatever goes wrong with a call into `NodeLost` or `ConnectionBroke`."""
        if self.lost:
            raise NodeLost
        try:
            async with asyncio.timeout(None) as call:
                self._calls.add(call)
                try:
                    yield
                finally:
                    self._calls.discard(call)
        except (aiohttp.ClientError, OSError):
            if not call.expired():
                await self.settled()
            raise NodeLost if call.expired() or self.lost else ConnectionBroke from None

    async def ask(self, path: str, message: ReplyModel | None = None) -> bytes:
        """One of the node's own routes."""
        body = message.model_dump_json() if message else None
        async with self.calling(), self.http.post(f"{self.member.url}/node/{path}", data=body) as reply:
            reply.raise_for_status()
            return await reply.read()

    async def _watch(self) -> None:
        """Silence is counted in waits of a second, so that this process's own standstill condemns no node."""
        while True:
            self._hurry.clear()
            beat = asyncio.create_task(self._beat())
            try:
                for _ in range(LOST_AFTER_S):
                    if (await asyncio.wait([beat], timeout=1))[0]:
                        break
                    self._note_silence()
            finally:
                beat.cancel()
            await asyncio.sleep(_SHORTEST_PAUSE_S)
            with suppress(TimeoutError):
                async with asyncio.timeout(1 - _SHORTEST_PAUSE_S):
                    await self._hurry.wait()

    async def _beat(self) -> None:
        sent = self.sent.copy()
        if (load := await self._ask_for_load()) and self.member.id in ("", load.id):
            self.load, self.lost, self._silent_s, self._beats = load, False, 0, self._beats + 1
            self.sent -= sent
            self._tell()
        else:
            self._lose("it no longer listens")

    async def _ask_for_load(self) -> Load | None:
        """Until there is an answer. None if nothing has the node's address, or something else has."""
        while True:
            try:
                async with self.http.post(f"{self.member.url}/node/load") as reply:
                    if reply.status < 500:
                        return Load.model_validate_json(await reply.read())
            except ValueError:
                return None
            except (aiohttp.ClientError, OSError) as error:
                if getattr(error, "errno", None) == errno.ECONNREFUSED:
                    return None
            await asyncio.sleep(2 * _SHORTEST_PAUSE_S)

    def _note_silence(self) -> None:
        self._silent_s += 1
        if self._silent_s >= LOST_AFTER_S:
            self._lose(f"it did not answer for {LOST_AFTER_S} s")

    def _lose(self, cause: str) -> None:
        if not self.lost and self.member.id:
            log.info("a node is gone: %s", cause, extra={"node": self.member.id})
        self.lost = True
        while self._calls:
            self._calls.pop().reschedule(0)
        self._tell()

    def _tell(self) -> None:
        self._changed.set()
        self._changed = asyncio.Event()
        self._on_change()
