"""A thread that works in order, and in batches. To wake a thread costs more than a small write does."""

from __future__ import annotations

import asyncio
import logging
import threading
from collections import deque
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

log = logging.getLogger(__name__)
T = TypeVar("T")

_GATHER_S = 0.02


class Batches:
    def __init__(self, name: str) -> None:
        self._thread = ThreadPoolExecutor(1, name)
        self._waiting: deque[Callable[[], object]] = deque()
        self._due, self._hurry = False, threading.Event()

    def submit(self, work: Callable[[], object]) -> None:
        """It may wait a moment for more to come."""
        self._waiting.append(work)
        if not self._due:
            self._due = True
            self._thread.submit(self._gather)

    def _gather(self) -> None:
        self._hurry.wait(_GATHER_S)
        self._hurry.clear()
        self._due = False
        while self._waiting:
            try:
                self._waiting.popleft()()
            except Exception:
                log.exception("a write failed")

    async def run(self, work: Callable[[], T]) -> T:
        """At once, after all that was submitted so far."""
        done = asyncio.wrap_future(self._thread.submit(work))
        self._hurry.set()
        return await done

    async def close(self) -> None:
        self._hurry.set()
        await asyncio.to_thread(self._thread.shutdown)
