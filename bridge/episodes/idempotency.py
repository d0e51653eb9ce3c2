"""Makes a retried request safe."""

from __future__ import annotations

import asyncio
import hashlib
import json
from collections.abc import Callable, Coroutine
from typing import Any, Generic, TypeVar

from bridge.errors import InvalidInput

T = TypeVar("T")


class IdempotentCalls(Generic[T]):
    """Work runs to its end even if its caller hangs up. Work that failed is forgotten, so its key can be used again."""

    def __init__(self) -> None:
        self._known: dict[str, tuple[bytes, asyncio.Task[T]]] = {}
        self._running: set[asyncio.Task[T]] = set()

    async def run(self, key: str | None, request: object, work: Callable[[], Coroutine[Any, Any, T]]) -> T:
        def done(task: asyncio.Task[T]) -> None:
            self._running.discard(task)
            if task.cancelled() or task.exception():
                self.forget(key)

        fingerprint = hashlib.sha256(json.dumps(request, sort_keys=True).encode()).digest() if key else b""
        if key and key in self._known:
            earlier, task = self._known[key]
            if earlier != fingerprint:
                raise InvalidInput(f"the idempotency key {key!r:.80} was already used for a different request")
        else:
            task = asyncio.create_task(work())
            self._running.add(task)
            task.add_done_callback(done)
            if key:
                self._known[key] = fingerprint, task
        return await asyncio.shield(task)

    def knows(self, key: str) -> bool:
        return key in self._known

    def forget(self, key: str | None) -> None:
        self._known.pop(key or "", None)
