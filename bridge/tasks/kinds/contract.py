"""What a kind of task decides: the start, the brief and the grader. The goal is the task's design."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Protocol

from bridge.design import Design
from bridge.protocol.grade import Grade
from bridge.protocol.options import Mode
from bridge.tasks.task import Task


class Grader(Protocol):
    def grade(self, submission: Design, export: bytes | None = None) -> Grade:
        """`export` is the app's own PNG of the submission, given where it differs from ours."""


@dataclass(frozen=True)
class Workplace:
    """An app's or a surface's own words, for a brief."""

    where: str  # such as "in GIMP"
    pictures: str  # where the picture files are, such as "in the assets folder"
    hint: str = ""  # how to place one
    advice: str = ""  # on how work here is scored


@dataclass(frozen=True)
class BriefContext:
    workplace: Workplace
    mode: Mode
    reward_version: int
    names: Mapping[str, str]  # each asset's file name
    sizes: Mapping[str, tuple[int, int]]  # in pixels, by file name


@dataclass(frozen=True)
class Brief:
    """The agent reads and sees all of it."""

    text: str
    reference: bytes | None = None  # PNG


@dataclass(frozen=True)
class TaskKind:
    """Its functions run in scoring processes. They raise `InvalidInput` for a task that they cannot serve."""

    name: str
    start: Callable[[Task], Design]
    brief: Callable[[Task, BriefContext], Brief]
    grader: Callable[[Task, Mode, int], Grader]  # also given the reward's version
    with_held_start: Callable[[Task, Design], Task] | None = None  # for a grader that needs the start as the app has it
