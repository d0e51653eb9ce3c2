"""Round trips: the target goes into a real app, by file or by mouse and keyboard, and is read back and scored."""

from __future__ import annotations

import asyncio
import zlib
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Any

from bridge import conversion
from bridge.apps import gui_expert
from bridge.conversion.formats import READERS
from bridge.episodes.episode import ServedEpisode
from bridge.episodes.judge import Reading
from bridge.errors import BridgeError, EpisodeOver, InvalidInput, SetupError
from bridge.protocol.episodes import Appearance
from bridge.protocol.grade import Grade
from bridge.protocol.options import EpisodeOptions, Mode
from bridge.runtime.ceiling import Ceiling
from bridge.runtime.node import Node
from bridge.settings import Settings
from bridge.tasks import Catalog, Task
from bridge.tasks.budget import default_steps

_EXACT = 0.9995


@dataclass(frozen=True)
class Trip:
    app: str
    task: Task
    reading: Reading | None = None
    error: str | None = None  # then there is no reading
    episode: str | None = None
    steps: int = 0
    screen: bytes = field(default=b"", repr=False)
    left_out: tuple[str, ...] = ()  # by the GUI expert
    ceiling: Ceiling = field(default_factory=Ceiling)
    max_steps: int = 0
    mistakes: int = 0  # steps on which the GUI expert went wrong on purpose
    ended_by: str | None = None
    appearance: Appearance | None = None

    @property
    def reward(self) -> float | None:
        return self.reading.grade.reward if self.reading else None

    def passes(self, threshold: float) -> bool:
        """`threshold` is a share of the ceiling."""
        if not self.reading or self.reading.trusted is False:
            return False
        return self.reading.grade.reward >= threshold * self.ceiling.reward

    def summary(self) -> dict[str, Any]:
        reading = self.reading
        return {
            "app": self.app,
            "task": self.task.id,
            "kind": self.task.kind,
            "reward": self.reward,
            "ceiling": self.ceiling.reward,
            "ceiling_cause": self.ceiling.cause,
            "fidelity": reading and reading.fidelity,
            "trusted": reading and reading.trusted,
            "drift": drift(reading.grade) if reading else [],
            "warnings": [*(reading.warnings if reading else ()), *self.left_out],
            "error": self.error,
            "episode": self.episode,
            "steps": self.steps,
            "max_steps": self.max_steps,
            "mistakes": self.mistakes,
            "ended_by": self.ended_by,
            "appearance": self.appearance and self.appearance.model_dump(),
        }


def drift(grade: Grade) -> list[str]:
    """What did not come back as it went in."""
    if grade.version >= 4:
        return [f"{loss.text}: -{loss.amount:.4f}" for loss in grade.losses]
    lines = [
        f"{match.type} {match.label}: " + ", ".join(f"{name} {value:.3f}" for name, value in low.items())
        for match in grade.matches
        if (low := {name: value for name, value in match.terms.items() if value < _EXACT})
    ]
    lines += [f"{element.type} {element.label}: missing" for element in grade.missing]
    lines += [f"{element.type} {element.label}: extra" for element in grade.extra]
    whole = {name: getattr(grade, name) for name in ("visual", "order", "background")}
    return lines + [f"{name} {value:.3f}" for name, value in whole.items() if value < _EXACT]


def task_from(name: str, settings: Settings) -> Task:
    """A file in any readable format, or a task's id."""
    if Path(name).is_file() or Path(name).suffix.lower() in READERS:
        return Task(name, conversion.load(name, settings=settings))
    return Catalog(settings.home).get(name)


async def round_trip(
    node: Node, app: str, task: Task,
    *, gui: bool = False, reward_version: int | None = None, seed: int | None = None, max_steps: int | None = None,
    mode: Mode = "reference", skin: str | None = None,
) -> Trip:  # fmt: skip
    """A fault during the episode is part of the result. A task or a machine that cannot work raises.

    The GUI expert has an agent's budget, and is scored on what it has made when that runs out.
    """
    max_steps = max_steps or default_steps(task)
    given = {"app": app, "task": task.id, "max_steps": max_steps, "reward_version": reward_version, "mode": mode}
    # One seed gives each task another appearance.
    seeded = {} if seed is None else {"seed": zlib.crc32(f"{seed} {task.id}".encode())}
    options = EpisodeOptions.parse(given | seeded | {"record": gui, "skin": skin})
    episode, left_out, mistakes, ceiling = None, list[str](), 0, Ceiling()
    try:
        episode = await node.create(options, task=task)
        if episode.info.ceiling is not None:
            ceiling = Ceiling(episode.info.ceiling, episode.info.ceiling_cause)
        if gui:
            left_out, mistakes = await _play(episode, seed)
        else:
            await episode.write_target()
        result = await episode.submit()
    except BridgeError as error:
        if not episode and isinstance(error, InvalidInput | SetupError):
            raise type(error)(f"{task.id}: {error}") from None
        return Trip(app, task, error=str(error), screen=episode.picture if episode else b"", ceiling=ceiling)
    finally:
        if episode:
            await asyncio.shield(episode.give_up())
    info = episode.info
    return Trip(
        app, task, episode.last_reading, None, info.id, info.step, episode.picture, tuple(left_out), ceiling,
        info.max_steps, mistakes, result.ended_by, info.appearance,
    )  # fmt: skip


async def _play(episode: ServedEpisode, seed: int | None) -> tuple[list[str], int]:
    """What the GUI expert left out, and on how many steps it went wrong on purpose."""
    mistakes = 0

    async def act(actions: list[dict[str, Any]], mistake: bool = False) -> bytes:
        nonlocal mistakes
        step = await episode.act(actions, mistake=mistake)
        mistakes += mistake
        return step.screenshot

    episode.info.expert = True
    app, names, task = episode.info.app, episode.parts.materials.names, episode.parts.judge.target.task
    solve = partial(gui_expert.edit, app, task.edit.start) if task.edit else partial(gui_expert.rebuild, app)
    try:
        left_out = await solve(
            task.design, names, task.fonts, episode.picture, act, seed=seed, act_wrongly=partial(act, mistake=True)
        )
    except EpisodeOver:
        if episode.info.step < episode.info.max_steps:
            raise
        left_out = [f"the GUI expert used all {episode.info.max_steps} steps before it was done"]
    return left_out, mistakes
