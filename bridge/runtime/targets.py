"""Finds the task that an episode's options name."""

from __future__ import annotations

import asyncio
import hashlib
import json
import random
from collections.abc import AsyncIterator, Iterator
from dataclasses import replace

from bridge.design.files import parse_design
from bridge.errors import NotFound
from bridge.protocol.base import DesignJson
from bridge.protocol.episodes import LEAST_CEILING
from bridge.protocol.options import EpisodeOptions
from bridge.runtime.ceiling import Ceilings
from bridge.runtime.listing import TaskLister
from bridge.runtime.workers import Workers
from bridge.scoring import DEFAULT_VERSION
from bridge.tasks import Catalog, Task
from bridge.tasks.grading import Target
from bridge.tasks.kinds import KINDS
from bridge.tasks.kinds.edit.pairs import as_edit
from bridge.tasks.made import MOST_MADE
from bridge.tasks.selection import Selection


def target_for(options: EpisodeOptions, task: Task) -> Target:
    version = DEFAULT_VERSION if options.reward_version is None else options.reward_version
    target = Target.of(replace(task, kind=KINDS[options.kind or task.kind].name), options.mode, version)
    return replace(target, key=f"{target.key}/{options.digest}") if options.digest else target  # it may be a copy


def _in_drawn_order(count: int, seed: int | None, most: int) -> Iterator[int]:
    """No index twice. The rest are shuffled only if the first is passed over."""
    dice = random.Random(seed)
    yield (first := dice.randrange(count))
    yield from (index for index in dice.sample(range(count), min(count, most)) if index != first)


class TargetFinder:
    def __init__(self, catalog: Catalog, ceilings: Ceilings, workers: Workers) -> None:
        self._tasks, self._ceilings, self._workers = TaskLister(catalog, workers), ceilings, workers

    async def find(self, options: EpisodeOptions, app: str | None) -> Target:
        if options.design is not None:
            task = await self._inline(options.design, options.start, options.instruction)
        elif options.task and options.digest:
            task = await self._tasks.exactly(options.task, options.digest, options.kind)
        elif options.split is None:
            task = await self._tasks.get(options.task or "")
        elif options.index is not None:
            task = await self._tasks.at(options.split, options.index)
        else:
            return await self._draw(options, options.split, app)
        return target_for(options, task)

    async def _inline(self, design: DesignJson, start: DesignJson | None, instruction: str | None) -> Task:
        given = design if start is None else [design, start, instruction]
        digest = await asyncio.to_thread(lambda: hashlib.sha256(json.dumps(given).encode()).hexdigest())
        task = Task(f"inline-{digest[:16]}", await self._workers.run(parse_design, design))
        if start is None:
            return task
        return await self._workers.run(as_edit, task, await self._workers.run(parse_design, start), instruction)

    async def _draw(self, options: EpisodeOptions, split: str, app: str | None) -> Target:
        selection, ceiling = Selection.of(options.kind, options.difficulty, options.tags), None
        async for index in self._candidates(split, options.seed, selection):
            target = target_for(options, await self._tasks.at(split, index))
            if (ceiling := await self._ceilings.of(target, app)).reward >= LEAST_CEILING:
                return target
        if not ceiling:
            among = f"among {MOST_MADE} drawn from" if await self._tasks.is_made(split) else "of"
            raise NotFound(f"no task {among} {split} has {selection}")
        raise NotFound(
            f"no task of {split} has a ceiling of {LEAST_CEILING} or more in {app} ({ceiling.cause}); "
            "choose another app, or name a task by its id or index"
        )

    async def _candidates(self, split: str, seed: int | None, selection: Selection) -> AsyncIterator[int]:
        """A split without tasks of the kind that is asked for has its tasks played as that kind."""
        if not (count := await self._tasks.count(split, selection)):
            raise NotFound(f"the split {split} is empty")
        if await self._tasks.is_made(split):
            selection = replace(selection, kind=None)  # all its tasks are of one kind
            for index in _in_drawn_order(count, seed, MOST_MADE):
                if not selection or await self._tasks.selected(split, index, selection):
                    yield index
            return
        listed = (await self._tasks.page(split, 0, None, None, Selection())).tasks if selection else []
        if not any(told["kind"] == selection.kind for told in listed):
            selection = replace(selection, kind=None)
        for index in _in_drawn_order(count, seed, count):
            if not selection or selection.takes(listed[index]):
                yield index
