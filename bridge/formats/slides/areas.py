"""Areas as Impress fills them: closed outlines under the even-odd rule."""

from __future__ import annotations

from contextlib import suppress

import numpy as np
import skia

from bridge.design import paths

_OPAQUE_OVERLAP, _ALL_BUT_OPAQUE = 1.5, 0.9
_SIDE = 3  # pixels, of the straight sides that stand for a curve
_MOST_SIDES = 64  # of one curve


def within(area: skia.Path, other: skia.Path | None) -> skia.Path:
    if other is None:
        x, y, width, height = paths.bounds(area)
        other = paths.rect(x - 1, y - 1, width + 2, height + 2)
    return _combined(area, other, skia.PathOp.kIntersect_PathOp)


def without(area: skia.Path, other: skia.Path) -> skia.Path:
    return _combined(area, other, skia.PathOp.kDifference_PathOp)


def _combined(first: skia.Path, second: skia.Path, operation: skia.PathOp) -> skia.Path:
    """Skia can fail on curves that all but coincide, and seldom does on straight sides."""
    result = None
    with suppress(paths.TooIntricate):
        result = paths.combine(first, second, operation)
    if result is None:
        first, second = straightened(first), straightened(second)
        try:
            result = paths.combine(first, second, operation)
        except paths.TooIntricate:
            try:
                result = skia.Op(first, second, operation)  # it may only have failed to find the contours' directions
            except RuntimeError:
                raise paths.TooIntricate("two outlines are too intricate to combine") from None
    result.setFillType(skia.PathFillType.kEvenOdd)
    return result


def straightened(path: skia.Path) -> skia.Path:
    straight = skia.Path()
    straight.setFillType(path.getFillType())
    for command, points in paths.segments(path):
        if command == "C":
            curve = np.array([tuple(straight.getPoint(straight.countPoints() - 1)), *points])
            sides = min(_MOST_SIDES, 2 + int(np.hypot(*np.diff(curve, axis=0).T).sum() / _SIDE))
            t = np.linspace(0, 1, sides + 1)[1:]
            points = (np.column_stack([(1 - t) ** 3, 3 * t * (1 - t) ** 2, 3 * t**2 * (1 - t), t**3]) @ curve).tolist()
        for point in points:
            (straight.moveTo if command == "M" else straight.lineTo)(*point)
        if command == "Z":
            straight.close()
    return straight


def overlap(alpha: float) -> float:
    """The pixels by which a part reaches under the next, so that no seam shows. Translucent ones would show that."""
    return _OPAQUE_OVERLAP if alpha > _ALL_BUT_OPAQUE else 0
