"""Which elements an edit touches. It only says where to look: whether a change was made is judged by the look."""

from __future__ import annotations

import math
from collections import defaultdict
from collections.abc import Hashable
from dataclasses import dataclass

import numpy as np
from scipy.optimize import linear_sum_assignment

from bridge.design import Design, Element, Image, Raster, Shape, Text, paths, render
from bridge.design.fonts import FontSet
from bridge.errors import TooLarge

MOST_CHANGES = 500
_UNRELATED = 100.0


@dataclass(frozen=True)
class Change:
    """One element's index in the start and in the goal. One that is added or removed lacks one of them."""

    old: int | None
    new: int | None


@dataclass(frozen=True)
class Comparison:
    changes: list[Change]
    origins: dict[int, int]  # for an index in the goal, the element of the start that it is, or is a copy of


def compare(start: Design, goal: Design, fonts: FontSet) -> Comparison:
    untouched, origins = defaultdict[Hashable, list[int]](list), dict[int, int]()
    for index, element in reversed(list(enumerate(start.elements))):
        untouched[_whole(element, start)].append(index)
    for index, element in enumerate(goal.elements):
        if same := untouched[_whole(element, goal)]:
            origins[index] = same.pop()
    olds = sorted(index for same in untouched.values() for index in same)
    news = [index for index in range(len(goal.elements)) if index not in origins]
    if (count := max(len(olds), len(news))) > MOST_CHANGES:
        raise TooLarge(f"{count} elements differ between the start and the goal; the limit is {MOST_CHANGES}")
    before, after = ([_Outline.of(one, index, fonts) for index in some] for one, some in ((start, olds), (goal, news)))
    costs = np.reshape([[old.cost(new) for new in after] for old in before], (len(olds), len(news)))
    matched = zip(*linear_sum_assignment(costs), strict=True)
    pairs = {news[column]: olds[row] for row, column in matched if costs[row, column] < _UNRELATED}
    removed = sorted(set(olds) - set(pairs.values()))
    sources = {_content(element, start): index for index, element in enumerate(start.elements)}
    copies = {new: sources[content] for new in news if (content := _content(goal.elements[new], goal)) in sources}
    changes = [Change(pairs.get(new), new) for new in news] + [Change(old, None) for old in removed]
    return Comparison(changes, origins | copies | pairs)


def _whole(element: Element, design: Design) -> Hashable:
    return element.but(asset=design.assets[element.asset]) if isinstance(element, Image | Raster) else element


def _content(element: Element, design: Design) -> Hashable:
    """What makes it the same thing, wherever it is."""
    if isinstance(element, Shape):
        return element.shape, element.path, element.fill, element.stroke
    return element.text if isinstance(element, Text) else design.assets[element.asset]


def overlap(first: paths.Bounds, second: paths.Bounds) -> float:
    """The share of the smaller box that lies in the other."""
    sides = (
        (min(first[axis] + first[axis + 2], second[axis] + second[axis + 2]) - max(first[axis], second[axis]) + 1)
        for axis in (0, 1)
    )
    return math.prod(max(0, side) for side in sides) / min((box[2] + 1) * (box[3] + 1) for box in (first, second))


@dataclass(frozen=True)
class _Outline:
    is_text: bool
    content: Hashable
    box: paths.Bounds  # in thousandths of the canvas's side

    @classmethod
    def of(cls, design: Design, index: int, fonts: FontSet) -> _Outline:
        element, scale = design.elements[index], 1000 / math.sqrt(design.width * design.height)
        x, y, width, height = (scale * length for length in render.canvas_ink(element, fonts))
        return cls(isinstance(element, Text), _content(element, design), (x, y, width, height))

    def cost(self, other: _Outline) -> float:
        same = self.content == other.content
        if self.is_text != other.is_text or not (same or overlap(self.box, other.box) > 0.3):
            return _UNRELATED
        return (not same) + math.dist(self.box, other.box) / 1000
