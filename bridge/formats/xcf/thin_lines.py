"""Keeps thin lines as pixels. They would pass for the soft edges of shapes, or for rows of small rectangles."""

from __future__ import annotations

import numpy as np
from numpy.typing import NDArray

from bridge.design import Shape, color
from bridge.design.assets import Pixels
from bridge.formats.xcf.outlines import canvas_outline, coverage_of, grown
from bridge.formats.xcf.registration import Flags

_THIN = 6  # pixels
_OVERSHOOT = 0.2  # of an edge's contrast, after resampling
_NO_MIXTURE, _SAME_LINE = 16, 48  # 8-bit levels


def _levels(fill: object) -> NDArray[np.float64]:
    return np.array([255 * part for part in color.to_rgba(str(fill))[:3]])


class ThinLines:
    """`rims` are those of the `wanted` pixels that were taken for soft edges."""

    def __init__(self, pixels: Pixels, wanted: Flags, rims: Flags, ground: str | None) -> None:
        self._pixels, self._wanted, self._rims = pixels, wanted, rims
        beside = pixels[grown(grown(rims)) & ~wanted]
        self._grounds = [beside[beside[:, 3] > 0, :3].astype(np.float64), *([_levels(ground)] if ground else [])]

    def around(self, shapes: list[Shape]) -> Flags:
        """The rims that are no mixture of these shapes' colours and the ground's."""
        found, seen = self._rims.copy(), self._pixels[self._rims]
        if shapes:
            palette = np.vstack([*self._grounds, *(_levels(shape.fill) for shape in shapes)])
            low, high = palette.min(axis=0), palette.max(axis=0)
            beyond = np.maximum(low - seen[:, :3], seen[:, :3] - high) - _OVERSHOOT * (high - low)
            found[self._rims] = beyond.max(axis=1) * seen[:, 3] / 255 > _NO_MIXTURE
        return found

    def take_back(self, shapes: list[Shape], rest: Flags) -> tuple[list[Shape], Flags]:
        """Moves into the `rest` each thin shape that goes on there in its own colour, and then the outlines."""
        thin = {shape: self._reach(shape) for shape in shapes if min(shape.width, shape.height) < _THIN}

        def goes_on(shape: Shape) -> bool:
            beside = self._pixels[thin[shape] & rest, :3]
            return bool((np.abs(beside - _levels(shape.fill)).max(axis=1) <= _SAME_LINE).any())

        while stretch := next(filter(goes_on, thin), None):
            rest = rest | thin.pop(stretch)
            shapes = [shape for shape in shapes if shape != stretch]
        return shapes, rest | grown(grown(self.around(shapes))) & self._rims

    def _reach(self, shape: Shape) -> Flags:
        covered = coverage_of(canvas_outline(shape), self._wanted.shape) > 0
        return grown(grown(grown(covered))) & self._wanted
