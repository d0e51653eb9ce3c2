"""The reward that an app's stated limits leave of a task. No app runs for it, so no reader's mistake is part of it."""

from __future__ import annotations

from dataclasses import dataclass

from bridge.apps import get_app
from bridge.design import Design
from bridge.runtime.memo import Memo
from bridge.runtime.workers import Workers
from bridge.tasks.grading import Target, grade
from bridge.tasks.kinds import KINDS

_BY_ELEMENT = (1, 3)  # reward versions under which an element that is built from several objects is a mistake
_KEPT = 50_000


@dataclass(frozen=True)
class Ceiling:
    reward: float = 1.0
    cause: str | None = None  # names the app's limits, and nothing of the task


def nearest(target: Target, app: str) -> tuple[Design, tuple[str, ...]]:
    """The closest design that a person can make in the app, and the limits that keep it from being the target."""
    if not (find := get_app(app).nearest):
        return target.task.design, ()
    ways, causes = find(target.task.design, target.task.fonts, target.reward_version not in _BY_ELEMENT)
    target = _as_started(target, app) if len(ways) > 1 else target
    return max(ways, key=lambda way: grade(target, way).reward) if len(ways) > 1 else ways[0], causes


def _as_started(target: Target, app: str) -> Target:
    """A limit that the start is already subject to costs an edit nothing."""
    if not (target.needs_held_start and (find := get_app(app).nearest)):
        return target
    return target.with_held_start(find(KINDS[target.task.kind].start(target.task), target.task.fonts, True)[0][0])


def ceiling_of(target: Target, app: str) -> Ceiling:
    design, causes = nearest(target, app)
    if not causes or (reward := grade(_as_started(target, app), design).reward) >= 1:
        return Ceiling()
    return Ceiling(reward, "; ".join(causes))


class Ceilings:
    """`app` is None on a surface that needs none."""

    def __init__(self, workers: Workers) -> None:
        self._workers = workers
        self._known = Memo[Ceiling](_KEPT)

    async def of(self, target: Target, app: str | None) -> Ceiling:
        if not (app and get_app(app).nearest):
            return Ceiling()
        key = target.key, target.mode, target.reward_version, app  # not the target, whose pictures would stay in memory
        return await self._known.get(key, lambda: self._workers.run(ceiling_of, target, app))

    async def reachable_goal(self, target: Target, app: str | None) -> Design:
        if not (app and get_app(app).nearest):
            return target.task.design
        return (await self._workers.run(nearest, target, app))[0]
