"""Keeps single-use things started ahead of time. It does not know what they are."""

from __future__ import annotations

import asyncio
import logging
import math
import random
import time
from collections import Counter, deque
from collections.abc import Awaitable, Callable, Coroutine
from contextlib import suppress
from typing import Any, Generic, TypeVar

from bridge.errors import AtCapacity, BridgeError, SandboxLost, ServiceUnavailable

T = TypeVar("T")
log = logging.getLogger(__name__)

_FAILURES_BEFORE_GIVING_UP = 2
_LONGEST_BACKOFF_S = 30
_LONGEST_WAIT_FOR_ROOM_S = 3  # another pool may make room at any moment
_LONGEST_RETRY_AFTER_S = 60


class Pool(Generic[T]):
    """`min_size` items wait ready, and at most `max_size` exist. Callers are served in the order they came.

    Once every item is spoken for, `max_waiting` more callers may queue. At most `max_refills` items that nobody waits
    for start at once. `create` must clean up after itself when it is cancelled. If it raises `AtCapacity`, callers keep
    their places; after other errors they get the error.
    """

    def __init__(
        self,
        name: str,
        create: Callable[[], Awaitable[T]],
        check: Callable[[T], Awaitable[object]],
        destroy: Callable[[T], Awaitable[object]],
        *,
        min_size: int,
        max_size: int,
        max_waiting: int = 256,
        max_idle_s: float = 300,
        max_refills: int | None = None,
        check_every_s: float = 5,
    ) -> None:
        self.name, self.min_size, self.max_size, self.max_waiting = name, min_size, max_size, max_waiting
        self._create, self._check, self._destroy = create, check, destroy
        self._max_idle_s, self._max_refills, self._check_every_s = max_idle_s, max_refills, check_every_s
        self._ready: dict[T, float] = {}  # each with the time since which it has been so, oldest first
        self._leased: dict[T, float] = {}
        self._waiters: deque[asyncio.Future[T]] = deque()
        self._starters: set[asyncio.Task[None]] = set()
        self._enders: set[asyncio.Task[None]] = set()
        self._watcher: asyncio.Task[None] | None = None
        self._room_made = asyncio.Event()
        self._lease_lengths_s: deque[float] = deque(maxlen=50)
        self._failures = 0
        self._closed = False
        self.last_error: BridgeError | None = None
        """Why items do not start; None again once one has."""
        self.totals: Counter[str] = Counter(started=0, start_failures=0, replaced=0, leases=0, refused=0)

    @property
    def counts(self) -> dict[str, int]:
        return {"ready": len(self._ready), "leased": len(self._leased), "starting": len(self._starters)}

    @property
    def waiting(self) -> int:
        return len(self._waiters)

    @property
    def retry_after_s(self) -> int:
        """About how long the present queue will take, from the lengths of recent leases."""
        usual_s = sum(self._lease_lengths_s) / len(self._lease_lengths_s) if self._lease_lengths_s else 5
        return max(1, min(_LONGEST_RETRY_AFTER_S, math.ceil(usual_s * (self.waiting + 1) / self.max_size)))

    def open(self) -> None:
        self._watcher = asyncio.create_task(self._watch())
        self._grow()

    def resize(self, min_size: int) -> None:
        """Ready items above the new size go after `max_idle_s`."""
        self.min_size = min_size
        self._grow()

    async def lease(self, timeout_s: float) -> T:
        """A checked item, which the caller must hand to `discard`. A caller that is cancelled holds nothing."""
        if len(self._leased) + self.waiting >= self.max_size + self.max_waiting and not self._closed:
            raise self._refusal(f"the queue for {self.name} is full at {self.max_waiting}")
        try:
            async with asyncio.timeout(timeout_s):
                item = await self._next(first_in_line=False)
                while not await self._is_sound(item):
                    item = await self._next(first_in_line=True)
        except TimeoutError:
            raise self._refusal(f"no {self.name} desktop came free in {timeout_s:g} s") from None
        if item not in self._leased:  # `close` took it during the check
            raise _shutting_down()
        self.totals["leases"] += 1
        return item

    def _refusal(self, cause: str) -> AtCapacity:
        self.totals["refused"] += 1
        use = f"{len(self._leased)} of at most {self.max_size} are in use, {len(self._starters)} starting"
        return AtCapacity(f"{cause} ({use}); {self.last_error or 'submit or delete episodes, or raise --max'}")

    async def _is_sound(self, item: T) -> bool:
        try:
            await self._check(item)
        except Exception as error:
            if item in self._leased:
                self._replace(item, error)
            return False
        except BaseException:
            self._give_back(item)
            raise
        return True

    async def _next(self, first_in_line: bool) -> T:
        if self._closed:
            raise _shutting_down()
        waiter: asyncio.Future[T] = asyncio.get_running_loop().create_future()
        self._waiters.insert(0 if first_in_line else len(self._waiters), waiter)
        if self._ready:
            self._offer(next(iter(self._ready)))
        self._grow()
        try:
            return await waiter
        except asyncio.CancelledError:
            if waiter in self._waiters:
                self._waiters.remove(waiter)
            elif not waiter.cancelled() and not waiter.exception():
                self._give_back(waiter.result())
            raise

    def _give_back(self, item: T) -> None:
        if self._leased.pop(item, None) is not None:
            self._offer(item)

    def _offer(self, item: T) -> None:
        self._ready.pop(item, None)
        if self._closed:
            self._retire(item)
            return
        while self._waiters:
            if not (waiter := self._waiters.popleft()).done():
                self._leased[item] = time.monotonic()
                waiter.set_result(item)
                return
        self._ready[item] = time.monotonic()

    def discard(self, item: T) -> None:
        """Destroys a leased item, off the caller's path. A second call does nothing."""
        if item in self._leased:
            self._lease_lengths_s.append(time.monotonic() - self._leased[item])
            self._retire(item)

    def _replace(self, item: T, error: Exception) -> None:
        log.warning("%s: replacing a dead desktop: %s", self.name, error)
        self.totals["replaced"] += 1
        self._retire(item)

    def _retire(self, item: T) -> None:
        async def end() -> None:
            try:
                await self._destroy(item)
            except Exception:
                log.exception("%s: a desktop was not destroyed", self.name)
            self._room_made.set()

        self._leased.pop(item, None)
        self._ready.pop(item, None)
        self._run(end(), self._enders)

    def _run(self, work: Coroutine[Any, Any, None], group: set[asyncio.Task[None]]) -> None:
        def done(task: asyncio.Task[None]) -> None:
            group.discard(task)
            self._grow()

        task = asyncio.create_task(work)
        group.add(task)
        task.add_done_callback(done)

    def _grow(self) -> None:
        wanted = self.min_size + self.waiting - len(self._ready) - len(self._starters)
        if self._max_refills is not None:
            wanted = min(wanted, self.waiting + self._max_refills - len(self._starters))
        room = self.max_size - sum(self.counts.values()) - len(self._enders)
        if self._failures:  # one attempt at a time, until one works
            room = min(room, 1 - len(self._starters))
        for _ in range(0 if self._closed else min(wanted, room)):
            self._run(self._start(), self._starters)

    async def _back_off(self) -> None:
        """Ends early when an item has gone, which may have freed what the next one needs."""
        full = self.last_error if isinstance(self.last_error, AtCapacity) else None
        longest_s = max(_LONGEST_WAIT_FOR_ROOM_S, full.retry_after_s) if full else _LONGEST_BACKOFF_S
        delay_s = min(longest_s, 0.1 * 2 ** min(self._failures, 10)) * random.uniform(0.5, 1)
        with suppress(TimeoutError):
            async with asyncio.timeout(delay_s):
                await self._room_made.wait()

    async def _start(self) -> None:
        if self._failures:
            await self._back_off()
        self._room_made.clear()
        failures_before = self._failures
        try:
            item = await self._create()
        except Exception as error:
            expected = isinstance(error, BridgeError)
            log.warning("%s: a desktop did not start: %s", self.name, error, exc_info=not expected)
            self.totals["start_failures"] += 1
            # Attempts that were made together count as one.
            self._failures = max(1, self._failures + (self._failures == failures_before))
            self._report(error if isinstance(error, BridgeError) else SandboxLost(f"a desktop did not start: {error}"))
        else:
            self._failures, self.last_error = 0, None
            self.totals["started"] += 1
            self._starters.discard(asyncio.current_task())
            self._offer(item)

    def _report(self, failure: BridgeError) -> None:
        if self._failures >= _FAILURES_BEFORE_GIVING_UP or not failure.retryable:
            self.last_error = failure
            if not isinstance(failure, AtCapacity):
                self._fail_waiters(failure)

    def _fail_waiters(self, error: BridgeError) -> None:
        while self._waiters:
            if not (waiter := self._waiters.popleft()).done():
                waiter.set_exception(error.with_traceback(None))

    async def _watch(self) -> None:
        while True:
            await asyncio.sleep(self._check_every_s)
            for item, since in list(self._ready.items()):
                if len(self._ready) > self.min_size and time.monotonic() - since > self._max_idle_s:
                    self._retire(item)
            await self.check_ready()

    async def check_ready(self) -> None:
        """Replaces waiting items that have died."""

        async def check(item: T) -> None:
            try:
                await self._check(item)
            except Exception as error:
                if item in self._ready:
                    self._replace(item, error)

        await asyncio.gather(*map(check, self._ready))

    async def drain(self, timeout_s: float) -> int:
        """Lends no more, and waits for leased items to be discarded. Returns how many are still out."""
        self._closed = True
        self._fail_waiters(_shutting_down())
        running = [*self._starters, *filter(None, [self._watcher])]
        for task in running:
            if not task.cancelling():  # a second cancellation would cut its cleaning up short
                task.cancel()
        for item in list(self._ready):
            self._retire(item)
        if running:
            await asyncio.wait(running)
        with suppress(TimeoutError):
            async with asyncio.timeout(timeout_s):
                while self._leased:
                    self._room_made.clear()
                    await self._room_made.wait()
        return len(self._leased)

    async def close(self) -> None:
        """Destroys every item, leased or not."""
        await self.drain(0)
        for item in list(self._leased):
            self._retire(item)
        while self._enders:
            await asyncio.wait(self._enders)


def _shutting_down() -> ServiceUnavailable:
    return ServiceUnavailable("the service is shutting down")
