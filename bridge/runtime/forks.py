"""Makes a fork's children side by side: all of them, or none."""

from __future__ import annotations

import asyncio
import logging
from collections import Counter
from collections.abc import AsyncIterator, Awaitable, Callable, Sequence
from contextlib import ExitStack, asynccontextmanager
from dataclasses import replace
from typing import TypeVar

from bridge.episodes.fork_point import ForkPoint
from bridge.episodes.replay import Diverged, reach
from bridge.errors import AtCapacity, ForkFailed, InvalidInput, NotFound
from bridge.protocol.episodes import Info
from bridge.protocol.recordings import Head
from bridge.runtime.listing import TaskLister
from bridge.runtime.pools import Pools
from bridge.runtime.preparation import PreparedEpisode, Preparer
from bridge.surfaces import SURFACES
from bridge.tasks import Task

log = logging.getLogger(__name__)
T = TypeVar("T")


async def _all_or_none(works: Sequence[Awaitable[T]]) -> list[T]:
    """The first failure stops the rest, and is raised once they have stopped."""
    tasks = [asyncio.ensure_future(work) for work in works]
    try:
        return await asyncio.gather(*tasks)
    finally:
        for task in tasks:
            task.cancel()
        await asyncio.gather(*tasks, return_exceptions=True)


class Forker:
    def __init__(self, preparer: Preparer, pools: Pools, timeout_s: float) -> None:
        self._preparer, self._pools, self._timeout_s = preparer, pools, timeout_s
        self._leasing = Counter[str]()  # by app: desktops that forks are getting
        self._leased = asyncio.Event()

    def refuse_too_many(self, parent: Info, count: int, beside_parent: bool) -> None:
        app = parent.app
        if SURFACES[parent.surface].needs_app and count > (most := self._pools[app].status().max) - beside_parent:
            raise InvalidInput(
                f"count: {count} children{' and their parent' * beside_parent} can never run at once, "
                f"as {app} has at most {most} desktops; ask for fewer, or raise --max"
            )

    async def children(self, point: ForkPoint, count: int) -> list[PreparedEpisode]:
        """Each with the screen that it has reached as its first frame. Those that differ get one slower attempt."""
        made: list[PreparedEpisode] = []
        with ExitStack() as cleanup:

            async def attempt(child: PreparedEpisode, patient: bool) -> None:
                _refuse_other_versions(point, child)
                try:
                    made.append(replace(child, first_frame=await reach(point, child.parts, patient)))
                except Diverged as error:
                    child.parts.close()
                    log.warning("a fork differs from its parent: %s", error, extra={"episode": point.parent.id})
                    if patient or point.reopened:
                        raise ForkFailed(f"a child could not be made the same as its parent: {error}") from None

            for patient in (False, True):
                fresh = await self._take(point, count - len(made), cleanup.callback)
                await _all_or_none([attempt(child, patient) for child in fresh])
                if len(made) == count:
                    break
            cleanup.pop_all()
        return made

    async def _take(
        self, point: ForkPoint, count: int, on_failure: Callable[[Callable[[], None]], object]
    ) -> list[PreparedEpisode]:
        async def take() -> PreparedEpisode:
            child = await self._preparer.take(point.options, self._timeout_s, point.task)
            on_failure(child.parts.close)
            return child

        if not SURFACES[point.parent.surface].needs_app:
            return await _all_or_none([take() for _ in range(count)])
        async with self._turn_to_lease(point.parent.app, count):
            return await _all_or_none([take() for _ in range(count)])

    @asynccontextmanager
    async def _turn_to_lease(self, app: str, count: int) -> AsyncIterator[None]:
        """Where room is short, forks go one at a time. Otherwise each could hold a part of what the other needs."""

        def must_wait() -> bool:
            status = self._pools[app].status()
            return self._leasing[app] > max(0, status.max - status.leased - status.waiting - count)

        try:
            async with asyncio.timeout(self._timeout_s):
                while must_wait():
                    self._leased.clear()
                    await self._leased.wait()
        except TimeoutError:
            raise AtCapacity(f"other forks have been waiting for {app} desktops for {self._timeout_s:g} s") from None
        self._leasing[app] += count
        try:
            yield
        finally:
            self._leasing[app] -= count
            self._leased.set()


async def task_of(recording: Head, tasks: TaskLister) -> Task | None:
    """None if the recording holds the task itself."""
    info = recording.episode
    try:
        if digest := (recording.options or {}).get("digest"):
            return await tasks.exactly(info.task, digest, info.kind)
        return None if recording.inline else await tasks.get(info.task)
    except NotFound:
        inline = info.versions["pack"] == "inline"
        cause = "was given inline, and the recording does not hold it" if inline else "is not in this home"
        raise NotFound(f"the recording's task {info.task!r:.60} of {info.versions['pack']} {cause}") from None


def _refuse_other_versions(point: ForkPoint, child: PreparedEpisode) -> None:
    then, task = point.parent, child.parts.judge.target.task
    for what, recorded, now in (
        ("the task", then.task, task.id),
        ("the task's pack", then.versions["pack"], task.pack),
        (f"{then.app}'s version", then.versions["app"], child.parts.surface.version),
    ):
        if recorded != now:
            raise ForkFailed(f"{what} was {recorded} when the episode was played, and is now {now}")
