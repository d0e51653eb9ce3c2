"""Makes an edit task of a user's own start and goal."""

from __future__ import annotations

from dataclasses import replace

from bridge.design import Design
from bridge.errors import InvalidInput
from bridge.tasks.edit import Edit
from bridge.tasks.task import Task

MATCH_THE_PICTURE = "Change it so that it matches the reference picture."


def as_edit(goal: Task, start: Design, instruction: str | None) -> Task:
    """With no instruction, the agent gets the goal's picture. A pair that does not differ is refused by its grader."""
    if (start.width, start.height) != (goal.design.width, goal.design.height):
        sizes = f"{start.width:g} x {start.height:g} px, and the goal {goal.design.width:g} x {goal.design.height:g}"
        raise InvalidInput(f"the start and the goal need the same canvas; the start is {sizes}")
    words = (instruction or "").strip()
    edit = Edit(start=start, instruction=words or MATCH_THE_PICTURE, shows_goal=not words)
    return replace(goal, kind="edit", edit=edit)
