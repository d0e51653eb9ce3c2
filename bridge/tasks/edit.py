"""What makes a task an edit: the start, the instruction, and the readings of it that are fair."""

from __future__ import annotations

from pydantic import Field

from bridge.design import Design
from bridge.design.model import Model, Printable

BACKGROUND = -1
READABLE = "readable"


class Leeway(Model):
    """Where the instruction leaves one element of the goal open. What is not given here must be as in the goal."""

    element: int  # its index in the goal, or BACKGROUND
    color: str | None = None  # a name from `bridge.design.color_names`, or READABLE for text that passes the audit
    scale: tuple[float, float] | None = None  # the least and the most, as multiples of its size in the goal
    centre: tuple[float, float, float, float] | None = None  # left, top, right and bottom for its ink's centre
    fonts: tuple[str, ...] = ()  # the families that will do
    weights: tuple[int, int] | None = None  # the least and the most


class Edit(Model):
    """The goal is the task's design."""

    start: Design
    instruction: Printable
    shows_goal: bool = False  # the agent also gets the goal's picture
    leeway: tuple[Leeway, ...] = ()
    kinds: tuple[str, ...] = ()  # of its changes, where they are known
    held: Design | None = Field(None, exclude=True)  # in an episode, the start as it was read back from the app
