"""The pictures of a recording: those that it holds, and those that must be drawn again."""

from __future__ import annotations

import asyncio

from bridge.design.files import read_json
from bridge.episodes.history import PastStep
from bridge.errors import InvalidInput, NotFound, TaskChanged
from bridge.runtime.forks import task_of
from bridge.runtime.listing import TaskLister
from bridge.runtime.preparation import Preparer
from bridge.runtime.workers import Workers
from bridge.storage.fork_points import fork_point_in, options_of
from bridge.storage.recording import Recording
from bridge.storage.results import Results
from bridge.surfaces import SURFACES
from bridge.surfaces.pictures import picture_of
from bridge.tasks import Task


class RecordedPictures:
    def __init__(self, tasks: TaskLister, preparer: Preparer, workers: Workers, store: Results) -> None:
        self._tasks, self._preparer, self._workers, self._store = tasks, preparer, workers, store

    async def target(self, recording: Recording) -> bytes:
        if name := recording.head.target or recording.head.reference:
            return await asyncio.to_thread(recording.file, name)
        task = await self._task(recording)
        return await self._workers.run(picture_of, task.design, task.fonts)

    async def result(self, recording: Recording) -> bytes:
        head = recording.head
        if head.picture:
            return await asyncio.to_thread(recording.file, head.picture)
        if head.native == "native.json":
            design = await self._workers.run(read_json, await asyncio.to_thread(recording.file, head.native))
        elif (stored := await self._store.load(head.episode.id)) and stored[1]:
            design = stored[1].design
        else:
            raise NotFound("the recording holds no picture of its result, and this home has not kept the document")
        return await self._workers.run(picture_of, design, (await self._task(recording)).fonts)

    async def after_step(self, recording: Recording, step: int) -> bytes:
        """With no app there is a frame only where a tool showed one, so the calls are made again."""
        head, steps = recording.head, await asyncio.to_thread(recording.steps)
        if step > len(steps):
            raise InvalidInput(f"the recording has {len(steps)} steps, so there is no step {step}")
        if not step or SURFACES[head.episode.surface].needs_app:
            frame = next((one.frame for one in reversed(steps[:step]) if one.frame), head.first_frame)
            return await asyncio.to_thread(recording.file, frame)
        point = await asyncio.to_thread(fork_point_in, recording, step, await self._task(recording))
        parts = (await self._preparer.take(point.options, 0, point.task)).parts
        try:
            for event in point.events:
                if isinstance(event, PastStep):
                    await parts.surface.perform(event.actions, event.dialect)
                elif event.kind == "write":
                    await parts.surface.write(await parts.reachable_goal())
            return await parts.surface.look("png")
        finally:
            parts.close()

    async def _task(self, recording: Recording) -> Task:
        """As it was played, and never what has its name now."""
        info = recording.head.episode
        if info.versions["pack"] != "inline" and (digest := info.versions.get("task")):
            return await self._tasks.exactly(info.task, digest, info.kind)
        if not (task := await task_of(recording.head, self._tasks)):
            return (await self._preparer.target(await asyncio.to_thread(options_of, recording))).task
        if task.pack != info.versions["pack"]:
            raise TaskChanged(f"{info.task} was played from {info.versions['pack']}, and this home has {task.pack}")
        return task
