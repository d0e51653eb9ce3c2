"""Round trips: the target goes into a real app, by file or by mouse and keyboard, and is read back and scored."""

from __future__ import annotations

import asyncio
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from bridge import conversion
from bridge.apps import gui_expert
from bridge.conversion.formats import READERS
from bridge.episodes.episode import ServedEpisode
from bridge.episodes.judge import Reading
from bridge.errors import BridgeError, InvalidInput, SetupError
from bridge.limits import STEPS
from bridge.protocol.grade import Grade
from bridge.protocol.options import EpisodeOptions
from bridge.runtime.ceiling import Ceiling
from bridge.runtime.node import Node
from bridge.settings import Settings
from bridge.tasks import Catalog, Task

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


async def round_trip(node: Node, app: str, task: Task, *, gui: bool = False, reward_version: int | None = None) -> Trip:
    """A fault during the episode is part of the result. A task or a machine that cannot work raises."""
    options = EpisodeOptions(app=app, task=task.id, max_steps=STEPS, reward_version=reward_version, record=gui)
    episode, left_out, ceiling = None, list[str](), Ceiling()
    try:
        episode = await node.create(options, task=task)
        if episode.info.ceiling is not None:
            ceiling = Ceiling(episode.info.ceiling, episode.info.ceiling_cause)
        if gui:
            left_out = await _play(episode)
        else:
            await episode.write_target()
        await episode.submit()
    except BridgeError as error:
        if not episode and isinstance(error, InvalidInput | SetupError):
            raise type(error)(f"{task.id}: {error}") from None
        return Trip(app, task, error=str(error), screen=episode.picture if episode else b"", ceiling=ceiling)
    finally:
        if episode:
            await asyncio.shield(episode.give_up())
    info = episode.info
    return Trip(app, task, episode.last_reading, None, info.id, info.step, episode.picture, tuple(left_out), ceiling)


async def _play(episode: ServedEpisode) -> list[str]:
    async def act(actions: list[dict[str, Any]]) -> bytes:
        return (await episode.act(actions)).screenshot

    episode.info.expert = True
    names, task = episode.parts.materials.names, episode.parts.judge.target.task
    app, frame = episode.info.app, episode.picture
    if task.edit:
        return await gui_expert.edit(app, task.edit.start, task.design, names, task.fonts, frame, act)
    return await gui_expert.rebuild(app, task.design, names, task.fonts, frame, act)
