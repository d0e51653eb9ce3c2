"""The catalog as the service uses it. Tasks are made in scoring processes, one job each, so no step waits long."""

from __future__ import annotations

import asyncio
from collections import OrderedDict
from dataclasses import dataclass

from bridge.runtime.memo import Memo
from bridge.runtime.workers import Workers
from bridge.tasks import Catalog, Task
from bridge.tasks.made import MOST_MADE
from bridge.tasks.selection import Selection
from bridge.tasks.task import Summary, sample_ids

PAGE = 100  # of tasks that must be made, unless the caller says how many it wants
_SUMMARIES_KEPT = 50_000
_TASKS_KEPT = 64

_made: OrderedDict[tuple[str, int], Summary] = OrderedDict()  # by split and index


@dataclass(frozen=True)
class Page:
    tasks: list[Summary]
    count: int
    next: int | None


class TaskLister:
    def __init__(self, catalog: Catalog, workers: Workers) -> None:
        self._catalog, self._workers = catalog, workers
        self._kept = Memo[Task](_TASKS_KEPT)  # none of a stored pack, which can change

    async def is_made(self, name: str) -> bool:
        return await asyncio.to_thread(self._catalog.is_made, name)

    async def count(self, split: str, selection: Selection) -> int:
        """Of the whole split. It refuses a tag that none of its tasks can have."""
        if selection.tags:
            selection.check_tags(await asyncio.to_thread(self._catalog.tags, split))
        return await asyncio.to_thread(self._catalog.count, split)

    async def get(self, task_id: str) -> Task:
        if task_id in sample_ids():
            return await self._kept.get(task_id, lambda: asyncio.to_thread(self._catalog.get, task_id))
        if await self.is_made(task_id):
            return await self._kept.get(task_id, lambda: self._workers.run(self._catalog.get, task_id))
        return await asyncio.to_thread(self._catalog.get, task_id)

    async def exactly(self, task_id: str, digest: str, kind: str | None) -> Task:
        return await self._workers.run(self._catalog.exactly, task_id, digest, kind)

    async def at(self, split: str, index: int) -> Task:
        if await self.is_made(split):
            return await self._kept.get((split, index), lambda: self._workers.run(self._catalog.at, split, index))
        return await asyncio.to_thread(self._catalog.at, split, index)

    async def selected(self, split: str, index: int, selection: Selection) -> Summary | None:
        """The summary of a task that must be made, if `selection` takes it."""
        if not (told := _made.get((split, index))):
            if not (told := await self._workers.run(self._catalog.summary_if, split, index, selection.tags)):
                return None
            _made[split, index] = told
            if len(_made) > _SUMMARIES_KEPT:
                _made.popitem(last=False)
        return told if selection.takes(told) else None

    async def page(self, split: str, start: int, stop: int | None, limit: int | None, selection: Selection) -> Page:
        """The tasks that `selection` takes, from the indexes of a slice."""
        count = await self.count(split, selection)
        asked = range(count)[start:stop]
        if await self.is_made(split):
            found, looked_at = list[Summary](), 0
            most = min(len(asked), PAGE if stop is None and limit is None else MOST_MADE)
            while looked_at < most and len(found) != limit:
                found += filter(None, [await self.selected(split, asked[looked_at], selection)])
                looked_at += 1
        else:
            read = asked if selection else asked[:limit]
            listed = await asyncio.to_thread(self._catalog.summaries, split, read.start, read.stop)
            found = list(filter(selection.takes, listed))[:limit]
            looked_at = len(asked) if len(found) != limit else found[-1]["index"] + 1 - asked.start if found else 0
        return Page(found, count, asked[looked_at] if looked_at < len(asked) else None)
