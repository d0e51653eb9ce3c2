"""Where on its screenshots an episode's pointer acted, for drawing."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import cast

from bridge.actions import parse_batch
from bridge.actions.types import Action, Button, Click, Drag, Move, Nudge, Point, Screen, Scroll, Zoom
from bridge.errors import InvalidAction
from bridge.protocol.episodes import Info
from bridge.protocol.options import Coordinates
from bridge.protocol.recordings import Mark, RecordedStep


def actions_of(step: RecordedStep, info: Info) -> list[Action]:
    """In pixels of the episode's screenshots."""
    return parse_batch(step.actions, step.dialect, Screen(**info.screen), cast(Coordinates, info.coordinates))


def marks_of(steps: Sequence[RecordedStep], info: Info) -> Iterator[list[Mark]]:
    """For each step. An action that names no point is marked where the pointer was left."""
    pointer: Point | None = None
    for step in steps:
        marks = []
        with suppress(InvalidAction):  # an earlier release took what this one refuses
            for action in actions_of(step, info):
                if isinstance(action, Zoom):
                    marks.append(Mark(kind="zoom", points=[action.region[:2], action.region[2:]]))
                elif points := _points(action, pointer):
                    kind = action.kind if isinstance(action, Click | Button | Drag | Scroll) else "move"
                    marks.append(Mark(kind=kind, points=points))
                    pointer = points[-1]
        yield marks


def _points(action: Action, pointer: Point | None) -> list[Point]:
    if isinstance(action, Nudge) and pointer:
        return [(pointer[0] + action.by[0], pointer[1] + action.by[1])]
    if not isinstance(action, Move | Click | Button | Drag | Scroll):
        return []
    start = action.at or pointer
    return [*([start] if start else []), *(action.path if isinstance(action, Drag) else ())]
