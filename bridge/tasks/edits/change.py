"""One change that a kind proposes. `checks` and `compose` decide whether it is used."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field

from bridge.tasks.edit import Leeway
from bridge.tasks.edits.footprints import Cells, Rect
from bridge.tasks.edits.scene import Depth, Patch, Scene

Subject = Depth | tuple[Depth, ...]


@dataclass(frozen=True)
class Change:
    """`goal` and `start` both patch the source design: a repair patches only the start."""

    wordings: tuple[str, ...]  # {0}, {1} and so on are the subjects' names; other fields are in `values`
    subjects: tuple[Subject, ...] = ()  # in the start
    values: Mapping[str, object] = field(default_factory=dict)  # the design's own words go here, never in a wording
    goal: Patch = field(default_factory=dict)
    start: Patch = field(default_factory=dict)
    note: str = ""  # a sentence that follows any wording
    background: str | None = None
    assets: Mapping[str, str] = field(default_factory=dict)
    leeway: Mapping[Depth, Leeway] = field(default_factory=dict)  # by depth in the goal, or BACKGROUND
    needs_words: bool = False  # a picture of the goal does not say how to get there
    reserves: Cells = 0  # room that other changes must keep out of, beyond the elements' own


def leeway(**fields: object) -> Leeway:
    """Its element's index is set once the goal is complete."""
    return Leeway.model_validate({"element": 0, **fields})


def may_shift(scene: Scene, depths: Iterable[Depth], shifts: Rect) -> dict[Depth, Leeway]:
    """Each may be moved from its place in `scene` by any shift within these."""
    return {
        depth: leeway(centre=[round(at + by, 2) for at, by in zip(scene.bounds(depth).middle * 2, shifts, strict=True)])
        for depth in depths
    }


def along(axis: int, least: float, most: float) -> Rect:
    return Rect(0, least, 0, most) if axis else Rect(least, 0, most, 0)


def round_length(length: float) -> int:
    """A number that a person would ask for."""
    step = 10 if abs(length) >= 60 else 5 if abs(length) >= 20 else 1
    return step * round(length / step)


def moved(scene: Scene, depth: Depth, dx: float, dy: float) -> Patch:
    """With its label."""
    members = {one: scene.elements[one] for one in scene.members(depth)}
    return {at: one.but(x=round(one.x + dx, 4), y=round(one.y + dy, 4)) for at, one in members.items()}


def label_note(scene: Scene, *depths: Depth) -> str:
    if not any(depth in scene.labels for depth in depths):
        return ""
    return "Its label goes with it." if len(depths) == 1 else "The labels go with their shapes."
