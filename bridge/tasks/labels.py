"""Measures the tags and the difficulty of a design or an edit. It reads no picture and no font."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Callable

from bridge.design import Design, Element, Image, Raster, Shape, Text, color
from bridge.design.itemize import has_right_to_left
from bridge.design.model import Gradient, Paint
from bridge.protocol.options import Difficulty

_MEDIUM_EFFORT, _HARD_EFFORT = 10, 20
_CHARACTERS_PER_EFFORT = 50
_MEDIUM_CHANGE, _HARD_CHANGE = 2, 5
_BEYOND_LATIN = re.compile("[\u0370-\u1dff\u1f00-\u1fff\u2e80-\ud7ff\uf900-\ufaff\ufb1d-\ufdff\ufe70-\ufefc]")


def _paints(element: Element) -> list[Paint]:
    if isinstance(element, Shape):
        return [paint for paint in (element.fill, element.stroke.color if element.stroke else None) if paint]
    return [run.color for run in element.runs] if isinstance(element, Text) else []


def _is_translucent(element: Element) -> bool:
    colors = [
        one
        for paint in _paints(element)
        for one in ([stop.color for stop in paint.stops] if isinstance(paint, Gradient) else [paint])
    ]
    return element.opacity < 1 or any(color.alpha_of(one) < 1 for one in colors)


def _is_mixed(text: Text) -> bool:
    return len({run.but(text="") for run in text.runs if run.text.strip()}) > 1


_BASIC: dict[str, Callable[[Element], object]] = {
    "text": lambda one: isinstance(one, Text),
    "picture": lambda one: isinstance(one, Image),
    "shape": lambda one: isinstance(one, Shape),
    "raster": lambda one: isinstance(one, Raster),
}
# Each of these is more work for the element that has it.
_FEATURES: dict[str, Callable[[Element], object]] = {
    "rotation": lambda one: one.rotation % 360,
    "flip": lambda one: one.flip_x or one.flip_y,
    "clip": lambda one: one.clip,
    "transparency": _is_translucent,
    "crop": lambda one: isinstance(one, Image) and one.crop and min(one.crop.width, one.crop.height) < 1,
    "blend": lambda one: isinstance(one, Raster) and one.blend != "normal",
    "gradient": lambda one: any(isinstance(paint, Gradient) for paint in _paints(one)),
    "stroke": lambda one: isinstance(one, Shape) and one.stroke,
    "rounded-corners": lambda one: isinstance(one, Shape) and one.shape == "rect" and one.radius,
    "path": lambda one: isinstance(one, Shape) and one.path,
    "mixed-text": lambda one: isinstance(one, Text) and _is_mixed(one),
    "letter-spacing": lambda one: isinstance(one, Text) and any(run.letter_spacing for run in one.runs),
    "non-latin": lambda one: isinstance(one, Text) and _BEYOND_LATIN.search(one.text),
    "right-to-left": lambda one: isinstance(one, Text) and has_right_to_left(one.text),
}
MEASURED_TAGS = (*_BASIC, *_FEATURES)


def tags_of(design: Design) -> set[str]:
    return {tag for tag, has in (_BASIC | _FEATURES).items() if any(map(has, design.elements))}


def effort_of(design: Design) -> float:
    """1 for each element and for each 50 characters, and a half for each feature of an element."""
    characters = sum(len(one.text) for one in design.elements if isinstance(one, Text))
    features = sum(bool(has(one)) for has in _FEATURES.values() for one in design.elements)
    return len(design.elements) + characters / _CHARACTERS_PER_EFFORT + features / 2


def difficulty_of(design: Design) -> Difficulty:
    return _level(effort_of(design), _MEDIUM_EFFORT, _HARD_EFFORT)


def changed_elements(start: Design, goal: Design) -> int:
    """How many are added, deleted or changed. A new background counts as one, and so does a new order."""
    before, after = Counter(start.elements), Counter(goal.elements)
    changed = max((before - after).total(), (after - before).total())
    kept = [[one for one in design.elements if before[one] == after[one]] for design in (start, goal)]
    return changed + (kept[0] != kept[1]) + (start.background != goal.background)


def difficulty_of_edit(start: Design, goal: Design, kinds: int) -> Difficulty:
    """Each kind of change beyond the first counts as one more element."""
    return _level(changed_elements(start, goal) + max(0, kinds - 1), _MEDIUM_CHANGE, _HARD_CHANGE)


def _level(amount: float, medium: float, hard: float) -> Difficulty:
    return "easy" if amount < medium else "medium" if amount < hard else "hard"
