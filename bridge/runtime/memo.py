"""Remembers the results of work that many episodes share."""

from __future__ import annotations

import asyncio
from collections import OrderedDict
from collections.abc import Callable, Coroutine, Hashable
from typing import Any, Generic, TypeVar

T = TypeVar("T")


class Memo(Generic[T]):
    """Callers that come together share one run, which goes on if they leave. A failure is not remembered."""

    def __init__(self, most: int) -> None:
        self._most = most
        self._known: OrderedDict[Hashable, T] = OrderedDict()
        self._running: dict[Hashable, asyncio.Task[T]] = {}

    def __contains__(self, key: Hashable) -> bool:
        return key in self._known

    async def get(self, key: Hashable, work: Callable[[], Coroutine[Any, Any, T]]) -> T:
        def done(task: asyncio.Task[T]) -> None:
            del self._running[key]
            if not (task.cancelled() or task.exception()):
                self._known[key] = task.result()
                if len(self._known) > self._most:
                    self._known.popitem(last=False)

        if key in self._known:
            self._known.move_to_end(key)
            return self._known[key]
        if key not in self._running:
            self._running[key] = asyncio.create_task(work())
            self._running[key].add_done_callback(done)
        return await asyncio.shield(self._running[key])
