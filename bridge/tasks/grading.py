"""Grades work on a task. Each function is a job for a scoring process, which keeps the graders that it has made."""

from __future__ import annotations

import hashlib
from dataclasses import dataclass, field, replace
from functools import cache, lru_cache
from importlib.metadata import version

from bridge import __version__
from bridge.design import Design, fidelity
from bridge.protocol.episodes import Versions
from bridge.protocol.grade import Grade
from bridge.protocol.options import Mode
from bridge.tasks.kinds import KINDS, Grader
from bridge.tasks.task import Task


@cache
def renderer_versions() -> dict[str, str]:
    return {"skia": version("skia-python"), "harfbuzz": version("uharfbuzz")}


@dataclass(frozen=True)
class Target:
    """All that a grade depends on. `key` stands for the task, so that caches need not compare designs."""

    key: str
    mode: Mode
    reward_version: int
    task: Task = field(compare=False)

    @classmethod
    def of(cls, task: Task, mode: Mode, reward_version: int) -> Target:
        return cls(f"{task.pack}/{task.id}/{task.kind}", mode, reward_version, task)

    @property
    def needs_held_start(self) -> bool:
        return KINDS[self.task.kind].with_held_start is not None

    def with_held_start(self, held: Design) -> Target:
        """`held` is the start as it was read back from the app."""
        if not (judged_from := KINDS[self.task.kind].with_held_start):
            return self
        digest = hashlib.sha256(held.model_dump_json().encode()).hexdigest()
        return replace(self, key=f"{self.key}/{digest}", task=judged_from(self.task, held))

    def versions(self, app_version: str, digest: str) -> Versions:
        return Versions(
            bridge=__version__,
            app=app_version,
            pack=self.task.pack,
            reward=self.reward_version,
            task=digest,
            skia=renderer_versions()["skia"],
            harfbuzz=renderer_versions()["harfbuzz"],
        )


@lru_cache(maxsize=32)
def grader_of(target: Target) -> Grader:
    return KINDS[target.task.kind].grader(target.task, target.mode, target.reward_version)


def grade(target: Target, submission: Design) -> Grade:
    return grader_of(target).grade(submission)


def check(target: Target, submission: Design, graded: Grade, export: bytes) -> tuple[float, Grade]:
    """The read-back's fidelity to the app's export, and its grade with the export as the last word."""
    likeness = fidelity.measure(submission, export, target.task.fonts)[0]
    return likeness, graded if likeness == 1 else grader_of(target).grade(submission, export)
