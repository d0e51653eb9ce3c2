"""How many steps an episode gets when its caller names no number. docs/gui-expert.md states the rule."""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import accumulate, chain, pairwise

from bridge.design import Design, Element, Gradient, Image, Shape, Text, paths
from bridge.tasks.task import Task

_TO_BEGIN_A_REBUILD = 20
_TO_BEGIN_AN_EDIT = 40  # the agent has to find its way in a document that it did not make
_ELEMENT = 15
_FEATURE = 5
_MOST_NODES = 60
_LEAST_FOR_A_REBUILD = 200
_MOST = 2_000
_PAIRS_PARTED_BY_A_MOVE = 3


def default_steps(task: Task) -> int:
    if task.kind == "edit" and task.edit:
        return _total(_TO_BEGIN_AN_EDIT, _changes(task.edit.start, task.design))
    return max(_LEAST_FOR_A_REBUILD, _total(_TO_BEGIN_A_REBUILD, map(_allowance, task.design.elements)))


def _total(to_begin: int, allowances: Iterable[int]) -> int:
    for steps in accumulate(chain([to_begin], allowances)):
        if steps >= _MOST:
            return _MOST
    return steps


def _allowance(element: Element) -> int:
    """For making it from nothing, at one action a step."""
    features: list[object] = [element.rotation or element.flip_x or element.flip_y, element.clip, element.opacity < 1]
    outlines = [element.clip]
    if isinstance(element, Shape):
        features += [element.stroke, isinstance(element.fill, Gradient)]
        outlines.append(element.path)
    elif isinstance(element, Image):
        features.append(element.crop)
    elif isinstance(element, Text):
        features += element.runs[1:]
    nodes = sum(paths.parse(outline).countVerbs() for outline in outlines if outline)
    return _ELEMENT + _FEATURE * sum(map(bool, features)) + min(nodes, _MOST_NODES)


def _changes(start: Design, goal: Design) -> Iterator[int]:
    """An allowance for each element that is changed, added, removed or restacked, and for the background."""
    before, after = Counter(start.elements), Counter(goal.elements)
    made, gone = after - before, before - after
    yield from map(_allowance, made.elements())
    yield _ELEMENT * max(0, gone.total() - made.total())
    yield _ELEMENT * (start.background != goal.background)
    old, new = ([one for one in design.elements if before[one] == after[one]] for design in (start, goal))
    parted = Counter(pairwise(new)) - Counter(pairwise(old))
    yield _ELEMENT * math.ceil(parted.total() / _PAIRS_PARTED_BY_A_MOVE)
