"""Runs reading and scoring in other processes, so that they can neither delay a step nor crash the service."""

from __future__ import annotations

import asyncio
import copyreg
import os
import pickle
import socket
import struct
import sys
import traceback
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any, BinaryIO, TypeVar, cast

from bridge.design.fonts import FontSet, default_fonts
from bridge.errors import BridgeError, ReadFailed

T = TypeVar("T")

_LENGTH = struct.Struct(">Q")
_JOB_TIMEOUT_S = 300
_NICENESS = 3
# Freed arrays stay with the process, because fresh pages cost as much as the arithmetic on them.
_ENVIRONMENT = {"OPENBLAS_NUM_THREADS": "1", "MALLOC_MMAP_THRESHOLD_": "33554432", "MALLOC_TRIM_THRESHOLD_": "67108864"}
_host: BinaryIO  # in a worker, the stream to the service


@cache
def _font_set(files: tuple[Path, ...]) -> FontSet:
    return default_fonts() if files == default_fonts().files else FontSet(files)


copyreg.pickle(FontSet, lambda fonts: (_font_set, (fonts.files,)))


def _framed(message: object) -> bytes:
    body = pickle.dumps(message)
    return _LENGTH.pack(len(body)) + body


class _Worker:
    def __init__(
        self, process: asyncio.subprocess.Process, reader: asyncio.StreamReader, writer: asyncio.StreamWriter
    ) -> None:
        self.process, self._reader, self._writer = process, reader, writer

    @classmethod
    async def start(cls) -> _Worker:
        ours, theirs = socket.socketpair()
        with theirs:
            process = await asyncio.create_subprocess_exec(
                sys.executable, "-P", "-c", f"from {__name__} import serve; serve()",
                stdin=theirs.fileno(), stdout=sys.__stderr__, start_new_session=True,
                env={**os.environ, **_ENVIRONMENT},
            )  # fmt: skip
        return cls(process, *await asyncio.open_unix_connection(sock=ours, limit=1 << 22))

    async def exchange(self, message: object) -> tuple[str, Any]:
        self._writer.write(_framed(message))
        (length,) = _LENGTH.unpack(await self._reader.readexactly(_LENGTH.size))
        return cast(tuple[str, Any], pickle.loads(await self._reader.readexactly(length)))

    async def end(self) -> None:
        self._writer.transport.abort()
        with suppress(ProcessLookupError):
            self.process.kill()
        await self.process.wait()


class Workers:
    """Processes start as they are needed, up to `most`."""

    def __init__(self, most: int) -> None:
        self._turns = asyncio.Semaphore(most)
        self._idle: list[_Worker] = []
        self._closed = False

    async def run(self, job: Callable[..., T], *arguments: object, helper: object = None) -> T:
        """The job can call `helper`'s coroutine methods through `ask_host`."""
        async with self._turns:
            self._idle = [worker for worker in self._idle if worker.process.returncode is None]
            worker = self._idle.pop() if self._idle else await _Worker.start()  # the last one used has warm caches
            try:
                async with asyncio.timeout(_JOB_TIMEOUT_S):
                    kind, value = await worker.exchange((job, arguments))
                    while kind == "ask":
                        kind, value = await worker.exchange(await _answer(helper, *value))
            except BaseException as error:
                await worker.end()
                if isinstance(error, asyncio.IncompleteReadError | OSError):
                    how = f"took over {_JOB_TIMEOUT_S} s" if isinstance(error, TimeoutError) else "crashed its process"
                    raise ReadFailed(f"`{job.__name__}` {how}") from None
                raise
            self._idle.append(worker)
            if self._closed:
                await self.close()
        if kind == "error":
            raise value
        return cast(T, value)

    async def close(self) -> None:
        self._closed = True
        while self._idle:
            await self._idle.pop().end()


async def _answer(helper: object, method: str, arguments: tuple[object, ...]) -> tuple[str, object]:
    try:
        return "result", await getattr(helper, method)(*arguments)
    except BridgeError as error:
        return "error", error


def _send(message: object) -> None:
    _host.write(_framed(message))
    _host.flush()


def _receive() -> Any:
    if len(prefix := _host.read(_LENGTH.size)) < _LENGTH.size:
        sys.exit()
    return pickle.loads(_host.read(_LENGTH.unpack(prefix)[0]))


def ask_host(method: str, *arguments: object) -> Any:
    _send(("ask", (method, arguments)))
    kind, value = _receive()
    if kind == "error":
        raise value
    return value


def _yield_to_steps() -> None:
    os.nice(_NICENESS)
    # Where Linux shares the cores out by session, a process's own niceness counts only within its session.
    with suppress(OSError):
        Path("/proc/self/autogroup").write_text(str(_NICENESS))


def serve() -> None:
    """A worker's life. It ends when the service hangs up."""
    global _host
    _host = cast(BinaryIO, socket.socket(fileno=0).makefile("rwb"))
    _yield_to_steps()
    with suppress(ConnectionError):
        while True:
            job, arguments = _receive()
            try:
                reply: tuple[str, object] = "result", job(*arguments)
            except BridgeError as error:
                reply = "error", error
            except Exception as error:
                traceback.print_exc()
                reply = "error", ReadFailed(f"`{job.__name__}` failed: {type(error).__name__}: {error}")
            _send(reply)
