"""Where an element is, however its box was told."""

from __future__ import annotations

import math
from dataclasses import dataclass

from fontTools.misc.transform import Transform

from bridge.design import geometry, paths


@dataclass(frozen=True)
class Pose:
    """A centre and a size. `mirrored` flips the element's own x axis, before it is turned by `angle` degrees."""

    x: float
    y: float
    width: float
    height: float
    angle: float
    mirrored: bool = False

    @classmethod
    def of(cls, frame: Transform, bounds: paths.Bounds) -> Pose:
        x, y, width, height = bounds
        sx, sy = geometry.scales(frame)
        angle = math.degrees(math.atan2(-frame.yx, frame.yy))
        x, y = frame.transformPoint((x + width / 2, y + height / 2))
        return cls(x, y, max(0, width * sx), height * sy, angle, geometry.determinant(frame) < 0)

    def turn_to(self, other: Pose, mirror: float) -> float:
        """In degrees. A mirror image counts as `mirror` degrees more."""
        return math.hypot(geometry.turn(self.angle - other.angle), mirror * (self.mirrored != other.mirrored))
