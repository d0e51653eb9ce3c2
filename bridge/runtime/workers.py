"""Runs reading and scoring in other processes, so that they can neither delay a step nor crash the service."""

from __future__ import annotations

import asyncio
import copyreg
import gc
import os
import pickle
import signal
import socket
import struct
import sys
import traceback
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any, TypeVar, cast

from bridge import limits
from bridge.design.fonts import FontSet, default_fonts
from bridge.errors import BridgeError, ReadFailed, TooLarge
from bridge.settings import Settings
from bridge.surfaces.jobs import JobCrashed, JobFailed

T = TypeVar("T")

_LENGTH = struct.Struct(">Q")
_JOB_TIMEOUT_S = 600  # by the wall clock, which only a starved or frozen process reaches
_LOOK_EVERY_S = 0.05
_NICENESS = 3
# Freed arrays stay with the process, because fresh pages cost as much as the arithmetic on them.
_ENVIRONMENT = {"OPENBLAS_NUM_THREADS": "1", "MALLOC_MMAP_THRESHOLD_": "33554432", "MALLOC_TRIM_THRESHOLD_": "67108864"}
_OWN_SIGNALS = (signal.SIGSEGV, signal.SIGBUS, signal.SIGABRT, signal.SIGFPE, signal.SIGILL, signal.SIGTRAP)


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
        self.outgrown = False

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

    async def memory(self) -> int:
        """Resident bytes, or 0 once it has ended."""
        pid = self.process.pid
        with suppress(OSError, ValueError):
            if sys.platform == "linux":
                return int(Path(f"/proc/{pid}/statm").read_text().split()[1]) * os.sysconf("SC_PAGE_SIZE")
            ps = await asyncio.create_subprocess_exec(
                "ps", "-o", "rss=", "-p", str(pid), stdout=asyncio.subprocess.PIPE
            )
            return int((await ps.communicate())[0]) << 10
        return 0

    async def keep_within(self, most_bytes: int) -> None:
        """From outside, because a library that is refused memory may crash, or draw nothing and go on."""
        while not self.outgrown:
            await asyncio.sleep(_LOOK_EVERY_S)
            self.outgrown = await self.memory() > most_bytes
        self._kill()

    def _kill(self) -> None:
        """Not by `Process.kill`, which may reap a process that has just died and lose its status."""
        if self.process.returncode is None:
            with suppress(ProcessLookupError):
                os.kill(self.process.pid, signal.SIGKILL)

    async def end(self) -> None:
        self._writer.transport.abort()
        self._kill()
        await self.process.wait()


class Workers:
    """Processes start as they are needed, up to `most`. A job over its memory or CPU time is `TooLarge`."""

    def __init__(self, most: int, memory_mib: int | None = None, cpu_s: float = limits.WORKER_CPU_S) -> None:
        self._memory, self._cpu_s = (memory_mib or Settings.load().worker_memory_mib) << 20, cpu_s
        self._most, self._turns = most, asyncio.Semaphore(most)
        self._jobs = 0  # running or waiting
        self._idle: list[_Worker] = []
        self._closed = False

    @property
    def spare(self) -> bool:
        """Whether there is room for work that nobody waits for."""
        return 2 * self._jobs < self._most

    async def run(self, job: Callable[..., T], *arguments: object) -> T:
        self._jobs += 1
        try:
            return await self._run_in_turn(job, arguments)
        finally:
            self._jobs -= 1

    async def _run_in_turn(self, job: Callable[..., T], arguments: tuple[object, ...]) -> T:
        async with self._turns:
            self._idle = [worker for worker in self._idle if worker.process.returncode is None]
            worker = self._idle.pop() if self._idle else await _Worker.start()  # the last one used has warm caches
            laden = await worker.memory() > self._memory // 4
            try:
                return cast(T, await self._run_in(worker, job, arguments))
            except TooLarge:
                if not (worker.outgrown and laden):
                    raise
            except JobFailed:
                if worker.process.returncode is None:
                    raise
            # Earlier jobs' caches, or what they broke, must not count against this one.
            return cast(T, await self._run_in(await _Worker.start(), job, arguments))

    async def _run_in(self, worker: _Worker, job: Callable[..., object], arguments: tuple[object, ...]) -> object:
        watching = asyncio.create_task(worker.keep_within(self._memory))
        try:
            async with asyncio.timeout(_JOB_TIMEOUT_S):
                kind, value = await worker.exchange((job, arguments, self._cpu_s))
        except BaseException as error:
            await worker.end()
            if isinstance(error, asyncio.IncompleteReadError | OSError):
                raise self._explain(worker, job.__name__, error) from None
            raise
        finally:
            watching.cancel()
        if self._closed or worker.outgrown:
            await worker.end()
        else:
            self._idle.append(worker)
        if kind == "error":
            raise value
        return value

    def _explain(self, worker: _Worker, job: str, error: BaseException) -> BridgeError:
        if worker.outgrown:
            return TooLarge(f"`{job}` needed more than {self._memory >> 20} MiB of memory")
        if worker.process.returncode == -signal.SIGPROF:
            return TooLarge(f"`{job}` needed more than {self._cpu_s:g} s of CPU time")
        if -(worker.process.returncode or 0) in _OWN_SIGNALS:
            return JobCrashed(f"`{job}` crashed its process")
        how = f"took over {_JOB_TIMEOUT_S} s" if isinstance(error, TimeoutError) else "lost its process"
        return ReadFailed(f"`{job}` {how}")

    async def close(self) -> None:
        self._closed = True
        while self._idle:
            await self._idle.pop().end()


def _yield_to_steps() -> None:
    os.nice(_NICENESS)
    # Where Linux shares the cores out by session, a process's own niceness counts only within its session.
    with suppress(OSError):
        Path("/proc/self/autogroup").write_text(str(_NICENESS))


def _outcome(job: Callable[..., object], arguments: tuple[object, ...]) -> tuple[str, object]:
    try:
        return "result", job(*arguments)
    except BridgeError as error:
        return "error", error
    except MemoryError:
        return "error", TooLarge(f"`{job.__name__}` needed more memory than there is")
    except Exception as error:
        traceback.print_exc()
        kind = ReadFailed if isinstance(error, OSError) else JobFailed  # the machine's trouble may pass
        return "error", kind(f"`{job.__name__}` failed: {type(error).__name__}: {error}")


def serve() -> None:
    """A worker's life. It ends when the service hangs up."""
    host = socket.socket(fileno=0).makefile("rwb")
    _yield_to_steps()
    gc.freeze()  # what was imported stays, so no collection need look at it
    with suppress(ConnectionError):
        while len(prefix := host.read(_LENGTH.size)) == _LENGTH.size:
            job, arguments, cpu_s = pickle.loads(host.read(_LENGTH.unpack(prefix)[0]))
            signal.setitimer(signal.ITIMER_PROF, cpu_s)  # its signal ends the process, even within a library's loop
            reply = _outcome(job, arguments)
            signal.setitimer(signal.ITIMER_PROF, 0)
            host.write(_framed(reply))
            host.flush()
