"""Areas as Impress fills them: closed outlines under the even-odd rule."""

from __future__ import annotations

from contextlib import suppress

import skia

from bridge.design import paths

_SIDE = 1.5  # pixels, of the straight sides that stand for a curve
_MOST_SIDES = 2000  # of one contour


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
        first, second = _straightened(first), _straightened(second)
        try:
            result = paths.combine(first, second, operation)
        except paths.TooIntricate:
            try:
                result = skia.Op(first, second, operation)  # it may only have failed to find the contours' directions
            except RuntimeError:
                raise paths.TooIntricate("two outlines are too intricate to combine") from None
    result.setFillType(skia.PathFillType.kEvenOdd)
    return result


def _straightened(path: skia.Path) -> skia.Path:
    straight, measure = skia.Path(), skia.PathMeasure(path, True, 4)
    straight.setFillType(path.getFillType())
    while length := measure.getLength():
        sides = min(_MOST_SIDES, max(8, round(length / _SIDE)))
        straight.addPoly([measure.getPosTan(length * side / sides)[0] for side in range(sides)], True)
        if not measure.nextContour():
            break
    return straight
