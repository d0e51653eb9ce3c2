"""A recording's steps in another dialect or coordinate system."""

from __future__ import annotations

from collections.abc import Sequence
from typing import cast

from bridge.actions.marks import actions_of
from bridge.actions.types import Action, Finish, Screen
from bridge.actions.writing import WRITERS, written
from bridge.export.splits import Skipped
from bridge.protocol.episodes import Info
from bridge.protocol.options import Coordinates
from bridge.protocol.recordings import RecordedStep

IN_TEXT = ("ui-tars", "qwen", "pyautogui")
"""These have an action of their own that ends the episode."""


def rewritten_steps(
    steps: Sequence[RecordedStep], info: Info, dialect: str | None, coordinates: str | None, submitted: bool
) -> list[RecordedStep] | None:
    """None if they are as asked already."""
    if coordinates in (None, info.coordinates) and all(dialect in (None, step.dialect) for step in steps):
        return None
    if info.surface != "gui":
        raise Skipped(f"the surface {info.surface} has no dialects or coordinates")
    if (dialect := dialect or steps[0].dialect) not in WRITERS:
        raise Skipped(f"{dialect} cannot be written in other coordinates; give --dialect too")

    def as_step(step: RecordedStep, actions: Sequence[Action]) -> RecordedStep:
        batch = written(actions, dialect, Screen(**info.screen), cast(Coordinates, coordinates or info.coordinates))
        return step.model_copy(update={"dialect": dialect, "actions": batch})

    parsed = [actions_of(step, info) for step in steps]
    if parsed[-1] == [Finish()] and len(steps) > 1:
        parsed.pop()
    rewritten = [
        as_step(step, [action for action in actions if action != Finish()])
        for step, actions in zip(steps, parsed, strict=False)
    ]
    if submitted and dialect in IN_TEXT:
        ending = rewritten[-1].model_copy(update={"step": len(rewritten) + 1, "mistake": False})
        rewritten.append(as_step(ending, [Finish()]))
    return rewritten
