"""Where each element paints, on a grid as coarse as the reward's."""

from __future__ import annotations

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from fontTools.misc.transform import Transform
from numpy.typing import NDArray

from bridge.design import Design, Element, Shape, Text, geometry, paths, render
from bridge.design.assets import Pixels
from bridge.design.fonts import FontSet

SIDE = 340
CLEARANCE = 3  # cells that are kept free around whatever moves or grows
Cells = int  # one bit for each cell, so that two areas are compared in one operation


class Rect(NamedTuple):
    """The first index of `low`, `high`, `middle` and `extent` is the axis: 0 across, 1 down."""

    left: float
    top: float
    right: float
    bottom: float

    @classmethod
    def of(cls, bounds: paths.Bounds) -> Rect:
        x, y, width, height = bounds
        return cls(*(round(edge, 2) for edge in (x, y, x + width, y + height)))

    @property
    def low(self) -> tuple[float, float]:
        return self.left, self.top

    @property
    def high(self) -> tuple[float, float]:
        return self.right, self.bottom

    @property
    def middle(self) -> tuple[float, float]:
        return (self.left + self.right) / 2, (self.top + self.bottom) / 2

    @property
    def extent(self) -> tuple[float, float]:
        return self.right - self.left, self.bottom - self.top

    @property
    def area(self) -> float:
        return max(0, self.extent[0]) * max(0, self.extent[1])

    def holds(self, point: tuple[float, float]) -> bool:
        return self.left <= point[0] <= self.right and self.top <= point[1] <= self.bottom

    def cut(self, other: Rect) -> Rect:
        return Rect(*map(max, self.low, other.low), *map(min, self.high, other.high))


@dataclass(frozen=True)
class Footprint:
    bounds: Rect  # of the ink, in the design's pixels
    ink: Cells
    solid: Cells  # where it hides what is below
    room: Cells  # the ink; for a text, also the gaps between its letters
    near: Cells  # the room and the clearance


def share(part: Cells, within: Cells) -> float:
    """How much of `part` lies in `within`."""
    return (part & within).bit_count() / max(1, part.bit_count())


class Grid:
    """One design's canvas. It remembers footprints, since an edit leaves most elements as they are."""

    def __init__(self, design: Design, fonts: FontSet) -> None:
        self.fonts, self.uris = fonts, dict(design.assets)
        self.scale = SIDE / max(design.width, design.height)
        self.size = width, height = render.pixel_size(design, self.scale)
        self._view = Transform().scale(width / design.width, height / design.height)
        self._stride = width + 1  # a spare column, so that growing never wraps into the next row
        self._known: dict[Element, Footprint] = {}
        self.whole = self.cells(np.ones((height, width), bool))

    def cells(self, flags: NDArray[np.bool_]) -> Cells:
        padded = np.zeros((self.size[1], self._stride), bool)
        padded[:, :-1] = flags
        return int.from_bytes(np.packbits(padded, bitorder="little").tobytes(), "little")

    def flags(self, cells: Cells) -> NDArray[np.bool_]:
        count = self._stride * self.size[1]
        packed = np.frombuffer(cells.to_bytes((count + 7) // 8, "little"), np.uint8)
        return np.unpackbits(packed, count=count, bitorder="little").reshape(-1, self._stride)[:, :-1] > 0

    def block(self, rect: Rect) -> Cells:
        flags = np.zeros(self.size[::-1], bool)
        left, top, right, bottom = (max(0, round(edge * self.scale)) for edge in rect)
        flags[top:bottom, left:right] = True
        return self.cells(flags)

    def grown(self, cells: Cells, steps: int) -> Cells:
        for _ in range(steps):
            cells |= cells << 1 | cells >> 1
            cells = (cells | cells << self._stride | cells >> self._stride) & self.whole
        return cells

    def sprite(self, element: Element) -> Pixels:
        return render.sprite(element, self.uris, self.fonts, self._view, self.size)

    def footprint(self, element: Element) -> Footprint:
        if (known := self._known.get(element)) is None:
            known = self._known[element] = self._measure(element)
        return known

    def _measure(self, element: Element) -> Footprint:
        alpha = self.sprite(element)[..., 3]
        room = ink = self.cells(alpha > 20)
        if isinstance(element, Shape):
            margin = element.stroke.width / 2 if element.stroke else 0
            outline = paths.transformed(geometry.outline(element), geometry.placement(element))
            x, y, width, height = paths.bounds(outline)
            bounds = Rect.of((x - margin, y - margin, width + 2 * margin, height + 2 * margin))
        else:
            bounds = Rect.of(render.canvas_ink(element, self.fonts))
        if (clip := geometry.canvas_clip(element)) is not None:
            bounds = bounds.cut(Rect.of(paths.bounds(clip)))
        if isinstance(element, Text) and ink:
            box = geometry.box_under(geometry.placement(element), render.own_ink(element, self.fonts))
            room |= self.cells(self.sprite(Shape.model_construct(**box, fill="#000000"))[..., 3] > 127)
        return Footprint(bounds, ink, self.cells(alpha > 200), room, self.grown(room, CLEARANCE))
