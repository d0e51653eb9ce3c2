"""Keeps single-use things started ahead of time. It does not know what they are."""

from __future__ import annotations

import asyncio
import logging
import random
from collections import deque
from collections.abc import Awaitable, Callable, Coroutine
from typing import Any, Generic, TypeVar

from bridge.errors import AtCapacity, BridgeError, SandboxLost, ServiceUnavailable

T = TypeVar("T")
log = logging.getLogger(__name__)

_FAILURES_BEFORE_GIVING_UP = 2
_LONGEST_BACKOFF_S = 30


class Pool(Generic[T]):
    """`min_size` items wait ready, and at most `max_size` exist. Callers are served in the order they came."""

    def __init__(
        self,
        name: str,
        create: Callable[[], Awaitable[T]],
        check: Callable[[T], Awaitable[object]],
        destroy: Callable[[T], Awaitable[object]],
        *,
        min_size: int,
        max_size: int,
        check_every_s: float = 5,
    ) -> None:
        self.name, self.min_size, self.max_size = name, min_size, max_size
        self._create, self._check, self._destroy = create, check, destroy
        self._check_every_s = check_every_s
        self._ready: deque[T] = deque()
        self._leased: set[T] = set()
        self._waiters: deque[asyncio.Future[T]] = deque()
        self._starters: set[asyncio.Task[None]] = set()
        self._enders: set[asyncio.Task[None]] = set()
        self._watcher: asyncio.Task[None] | None = None
        self._failures = 0
        self._closed = False
        self.last_error: BridgeError | None = None

    @property
    def counts(self) -> dict[str, int]:
        return {"ready": len(self._ready), "leased": len(self._leased), "starting": len(self._starters)}

    def open(self) -> None:
        self._watcher = asyncio.create_task(self._watch())
        self._grow()

    async def lease(self, timeout_s: float) -> T:
        """A checked item, which the caller must hand to `discard`."""
        try:
            async with asyncio.timeout(timeout_s):
                while True:
                    item = await self._next()
                    try:
                        await self._check(item)
                    except BridgeError as error:
                        log.warning("%s: replacing a dead desktop: %s", self.name, error)
                        self._retire(item)
                    except BaseException:
                        self._offer(item)
                        raise
                    else:
                        return item
        except TimeoutError:
            raise AtCapacity(
                f"no {self.name} desktop came free in {timeout_s:g} s ({len(self._leased)} of at most {self.max_size} "
                "are in use); submit or delete episodes, or raise --max"
            ) from None

    async def _next(self) -> T:
        if self._closed:
            raise ServiceUnavailable("the service is shutting down")
        waiter: asyncio.Future[T] = asyncio.get_running_loop().create_future()
        self._waiters.append(waiter)
        if self._ready:
            self._offer(self._ready.popleft())
        self._grow()
        try:
            return await waiter
        except asyncio.CancelledError:
            if waiter in self._waiters:
                self._waiters.remove(waiter)
            elif not waiter.cancelled() and not waiter.exception():
                self._offer(waiter.result())
            raise

    def _offer(self, item: T) -> None:
        self._leased.discard(item)
        if self._closed:
            self._retire(item)
            return
        while self._waiters:
            if not (waiter := self._waiters.popleft()).done():
                self._leased.add(item)
                waiter.set_result(item)
                return
        self._ready.append(item)

    def discard(self, item: T) -> None:
        """Destroys a leased item, off the caller's path."""
        if item in self._leased:
            self._retire(item)

    def _retire(self, item: T) -> None:
        async def end() -> None:
            await self._destroy(item)

        self._leased.discard(item)
        self._run(end(), self._enders)

    def _run(self, work: Coroutine[Any, Any, None], group: set[asyncio.Task[None]]) -> None:
        def done(task: asyncio.Task[None]) -> None:
            group.discard(task)
            self._grow()

        task = asyncio.create_task(work)
        group.add(task)
        task.add_done_callback(done)

    def _grow(self) -> None:
        wanted = self.min_size + len(self._waiters) - len(self._ready) - len(self._starters)
        room = self.max_size - sum(self.counts.values()) - len(self._enders)
        for _ in range(0 if self._closed else min(wanted, room)):
            self._run(self._start(), self._starters)

    async def _start(self) -> None:
        if self._failures:
            await asyncio.sleep(min(_LONGEST_BACKOFF_S, 0.1 * 2 ** min(self._failures, 10)) * random.uniform(0.5, 1))
        try:
            item = await self._create()
        except Exception as error:
            log.warning(
                "%s: a desktop did not start: %s", self.name, error, exc_info=not isinstance(error, BridgeError)
            )
            failure = error if isinstance(error, BridgeError) else SandboxLost(f"a desktop did not start: {error}")
            self._failures += 1
            if self._failures >= _FAILURES_BEFORE_GIVING_UP or not failure.retryable:
                self.last_error = failure
                self._fail_waiters(failure)
        else:
            self._failures, self.last_error = 0, None
            self._starters.discard(asyncio.current_task())
            self._offer(item)

    def _fail_waiters(self, error: BridgeError) -> None:
        while self._waiters:
            if not (waiter := self._waiters.popleft()).done():
                waiter.set_exception(error)

    async def _watch(self) -> None:
        while True:
            await asyncio.sleep(self._check_every_s)
            await self.check_ready()

    async def check_ready(self) -> None:
        """Replaces waiting items that have died."""
        for item in list(self._ready):
            try:
                await self._check(item)
            except BridgeError as error:
                if item in self._ready:
                    log.warning("%s: replacing a dead desktop: %s", self.name, error)
                    self._ready.remove(item)
                    self._retire(item)

    async def close(self) -> None:
        self._closed = True
        self._fail_waiters(ServiceUnavailable("the service is shutting down"))
        running = [*self._starters, *filter(None, [self._watcher])]
        for task in running:
            task.cancel()
        await asyncio.gather(*running, return_exceptions=True)
        for item in (*self._ready, *self._leased):
            self._retire(item)
        self._ready.clear()
        await asyncio.gather(*self._enders, return_exceptions=True)
