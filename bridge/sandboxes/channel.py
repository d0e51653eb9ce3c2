"""Requests and replies over the one byte stream to a desktop. `apps/desktop/__main__.py` describes the frames."""

from __future__ import annotations

import asyncio
import itertools
import json
import struct
from collections.abc import Awaitable, Callable, Sequence
from typing import Any, Protocol

from bridge import limits
from bridge.errors import ReadFailed, SandboxLost

Reply = tuple[dict[str, Any], list[bytes]]


class DocumentClosed(Exception):
    """The agent closed its document or quit the app. That is a result, not a fault."""


class Writer(Protocol):
    def write(self, data: bytes) -> None: ...


class Channel:
    def __init__(self, reader: asyncio.StreamReader, writer: Writer, last_words: Callable[[], Awaitable[str]]) -> None:
        self._writer = writer
        self._ids = itertools.count()
        self._waiting: dict[int, asyncio.Future[Reply]] = {}
        self._lost: str | None = None
        self._receiver = asyncio.create_task(self._receive(reader, last_words))

    async def request(self, op: str, blobs: Sequence[bytes] = (), *, timeout_s: float = 120, **params: Any) -> Reply:
        """Raises `SandboxLost` if the desktop is gone or silent, and `ReadFailed` if only this request failed."""
        if self._lost:
            raise SandboxLost(self._lost)
        number = next(self._ids)
        head = json.dumps({"id": number, "op": op, "params": params, "sizes": [len(blob) for blob in blobs]}).encode()
        reply: asyncio.Future[Reply] = asyncio.get_running_loop().create_future()
        self._waiting[number] = reply
        self._writer.write(b"".join([struct.pack(">I", len(head)), head, *blobs]))
        try:
            return await asyncio.wait_for(reply, timeout_s)
        except TimeoutError:
            raise SandboxLost(f"the desktop did not answer `{op}` in {timeout_s:g} s") from None
        finally:
            del self._waiting[number]

    async def _receive(self, reader: asyncio.StreamReader, last_words: Callable[[], Awaitable[str]]) -> None:
        try:
            while True:
                (length,) = struct.unpack(">I", await reader.readexactly(4))
                if length > limits.MIB:
                    raise ValueError("an oversized header")
                head = json.loads(await reader.readexactly(length))
                if sum(head["sizes"]) > 2 * limits.FILE_BYTES:
                    raise ValueError("an oversized reply")
                self._deliver(head, [await reader.readexactly(size) for size in head["sizes"]])
        except (asyncio.IncompleteReadError, OSError):
            self._fail(f"the sandbox ended: {await last_words()}")
        except (ValueError, KeyError, TypeError) as error:
            self._fail(f"the desktop sent a broken frame: {error}")

    def _deliver(self, head: dict[str, Any], blobs: list[bytes]) -> None:
        reply = self._waiting.get(head["id"])
        if reply is None or reply.done():  # its caller gave up
            return
        if error := head.get("error"):
            kind = {"closed": DocumentClosed, "failed": ReadFailed}.get(error["kind"], SandboxLost)
            reply.set_exception(kind(error["message"]))
        else:
            reply.set_result((head["result"], blobs))

    def _fail(self, reason: str) -> None:
        self._lost = self._lost or reason
        for reply in self._waiting.values():
            if not reply.done():
                reply.set_exception(SandboxLost(self._lost))

    def close(self) -> None:
        self._receiver.cancel()
        self._fail("the desktop was shut down")
