"""Round trips: the target goes into a real app, by file or by mouse and keyboard, and is read back and scored."""

from __future__ import annotations

import asyncio
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from bridge import conversion
from bridge.conversion.formats import READERS
from bridge.drivers import get_app
from bridge.episodes import gui_expert
from bridge.episodes.episode import Episode
from bridge.episodes.judge import Reading
from bridge.episodes.options import EpisodeOptions
from bridge.episodes.service import Episodes
from bridge.errors import BridgeError, InvalidInput, SetupError
from bridge.limits import STEPS
from bridge.scoring.grade import Grade
from bridge.settings import Settings
from bridge.tasks import Catalog, Task

GUI_MEANS = {"inkscape": 0.95, "impress": 0.95, "gimp": 0.90}
"""The least mean reward that the GUI expert is held to."""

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
    covered_reward: float | None = None  # of a second trip, with only the elements that the app's threshold covers

    @property
    def reward(self) -> float | None:
        return self.reading.grade.reward if self.reading else None

    def passes(self, threshold: float) -> bool:
        if not self.reading or self.reading.trusted is False:
            return False
        return (self.reading.grade.reward if self.covered_reward is None else self.covered_reward) >= threshold

    def summary(self) -> dict[str, Any]:
        reading = self.reading
        return {
            "app": self.app,
            "task": self.task.id,
            "reward": self.reward,
            "covered_reward": self.covered_reward,
            "fidelity": reading and reading.fidelity,
            "trusted": reading and reading.trusted,
            "drift": drift(reading.grade) if reading else [],
            "warnings": [*(reading.warnings if reading else ()), *self.left_out],
            "error": self.error,
            "episode": self.episode,
            "steps": self.steps,
        }


def drift(grade: Grade) -> list[str]:
    """Which property of which element did not come back as it went in."""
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
    episodes: Episodes, app: str, task: Task, *, gui: bool = False, reward_version: int | None = None
) -> Trip:
    """A fault during the episode is part of the result. A task or a machine that cannot work raises."""
    options = EpisodeOptions(app=app, task=task.id, max_steps=STEPS, reward_version=reward_version, record=gui)
    episode, left_out = None, list[str]()
    try:
        episode = await episodes.create(options, task=task)
        if gui:
            left_out = await _play(episode)
        else:
            await episode.write_target()
        await episode.submit()
    except BridgeError as error:
        if not episode and isinstance(error, InvalidInput | SetupError):
            raise type(error)(f"{task.id}: {error}") from None
        return Trip(app, task, error=str(error), screen=episode.picture if episode else b"")
    finally:
        if episode:
            await asyncio.shield(episode.give_up())
    return Trip(
        app, task, episode.last_reading, None, episode.info.id, episode.info.step, episode.picture, tuple(left_out)
    )


async def _play(episode: Episode) -> list[str]:
    async def act(actions: list[dict[str, Any]]) -> bytes:
        return (await episode.act(actions)).screenshot

    episode.info.expert = True
    names, fonts = episode.equipment.materials.names, episode.equipment.judge.target.fonts
    return await gui_expert.rebuild(episode.info.app, episode.target, names, fonts, episode.picture, act)


async def with_covered_reward(episodes: Episodes, trip: Trip, reward_version: int | None) -> Trip:
    """For a trip whose design has elements that the app's threshold does not cover."""
    design = trip.task.design
    kept = tuple(filter(get_app(trip.app).keeps, design.elements))
    if not trip.reading or len(kept) in (0, len(design.elements)):
        return trip
    part = replace(trip.task, id=f"{trip.task.id} (covered)", design=design.but(elements=kept))
    second = await round_trip(episodes, trip.app, part, reward_version=reward_version)
    return replace(trip, covered_reward=second.reward)
