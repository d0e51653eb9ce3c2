"""SVG path data to and from skia paths. Curves are cubic or quadratic, which every format can hold."""

from __future__ import annotations

import operator
import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from itertools import islice, starmap

import skia
from fontTools.misc.transform import Transform
from fontTools.svgLib.path import parse_path

Point = tuple[float, float]
Bounds = tuple[float, float, float, float]  # x, y, width, height

_KAPPA = 0.5522847498  # a quarter circle's control arm, as a share of the radius
_STRAY = re.compile(r"[^MmZzLlHhVvCcSsQqTtAa0-9eE+\-.,\s]")
_BAD_DATA = (ValueError, IndexError, TypeError, ArithmeticError)
_NUDGES = (0, 0.002, -0.005, 0.013)
_PROBES = [(index * 0.7548777 % 1, index * 0.5698403 % 1) for index in range(1, 65)]  # evenly spread, on no grid
_RULES: dict[skia.PathOp, Callable[[bool, bool], bool]] = {
    skia.PathOp.kIntersect_PathOp: operator.and_,
    skia.PathOp.kUnion_PathOp: operator.or_,
    skia.PathOp.kDifference_PathOp: operator.gt,
    skia.PathOp.kReverseDifference_PathOp: operator.lt,
    skia.PathOp.kXOR_PathOp: operator.xor,
}


class Pen:
    """Collects what fontTools and HarfBuzz draw."""

    def __init__(self) -> None:
        self.path = skia.Path()

    def moveTo(self, point: Point) -> None:
        self.path.moveTo(*point)

    def lineTo(self, point: Point) -> None:
        self.path.lineTo(*point)

    def curveTo(self, first: Point, second: Point, end: Point) -> None:
        self.path.cubicTo(*first, *second, *end)

    def qCurveTo(self, control: Point, end: Point) -> None:
        self.path.quadTo(*control, *end)

    def closePath(self) -> None:
        self.path.close()

    def endPath(self) -> None:
        """An open contour needs no mark."""


def parse(data: str) -> skia.Path:
    pen = Pen()
    try:
        if _STRAY.search(data) or not data.lstrip().startswith(("M", "m")):
            raise ValueError
        parse_path(data, pen)
        if not pen.path.isFinite():
            raise ValueError
    except _BAD_DATA:
        raise ValueError(f"{data!r:.40} is not SVG path data") from None
    return pen.path


def parse_until_error(data: str) -> skia.Path:
    """As SVG viewers do: draw what comes before the first mistake."""
    pen = Pen()
    with suppress(*_BAD_DATA):
        parse_path(_STRAY.split(data, maxsplit=1)[0], pen)
    return pen.path if pen.path.isFinite() else skia.Path()


def segments(path: skia.Path) -> Iterator[tuple[str, list[Point]]]:
    """Commands M, L, C and Z with their absolute points."""
    walker = skia.Path.RawIter(path)
    while True:
        verb, raw = walker.next()
        points = [(point.x(), point.y()) for point in raw]
        if verb == skia.Path.kDone_Verb:
            return
        if verb == skia.Path.kMove_Verb:
            yield "M", points
        elif verb == skia.Path.kLine_Verb:
            yield "L", points[1:]
        elif verb == skia.Path.kCubic_Verb:
            yield "C", points[1:]
        elif verb == skia.Path.kClose_Verb:
            yield "Z", []
        else:
            weight = walker.conicWeight() if verb == skia.Path.kConic_Verb else 1
            pull = 4 * weight / (3 * (1 + weight))
            (x0, y0), (cx, cy), (x1, y1) = points
            yield (
                "C",
                [
                    (x0 + pull * (cx - x0), y0 + pull * (cy - y0)),
                    (x1 + pull * (cx - x1), y1 + pull * (cy - y1)),
                    (x1, y1),
                ],
            )


def number(value: float, digits: int = 4) -> str:
    """Plain decimal notation, without trailing zeros."""
    return f"{round(value, digits) + 0.0:.{digits}f}".rstrip("0").rstrip(".")


def to_data(path: skia.Path) -> str:
    return " ".join(
        command + " ".join(f"{number(x, 3)},{number(y, 3)}" for x, y in points) for command, points in segments(path)
    )


def to_matrix(transform: Transform) -> skia.Matrix:
    a, b, c, d, e, f = transform
    return skia.Matrix.MakeAll(a, c, e, b, d, f, 0, 0, 1)


def transformed(path: skia.Path, transform: Transform) -> skia.Path:
    moved = skia.Path(path)
    moved.transform(to_matrix(transform))
    return moved


def bounds(path: skia.Path) -> Bounds:
    box = path.computeTightBounds()
    return box.x(), box.y(), box.width(), box.height()


def polygon(points: Sequence[Point], closed: bool = True) -> skia.Path:
    return skia.Path().addPoly([skia.Point(*point) for point in points], closed)


def rect(x: float, y: float, width: float, height: float, rx: float = 0, ry: float | None = None) -> skia.Path:
    right, bottom = x + width, y + height
    rx, ry = min(rx, width / 2), min(rx if ry is None else ry, height / 2)
    if rx <= 0 or ry <= 0:
        return polygon([(x, y), (right, y), (right, bottom), (x, bottom)])
    kx, ky = rx * (1 - _KAPPA), ry * (1 - _KAPPA)
    path = skia.Path().moveTo(x + rx, y)
    for side_end, corner in (
        ((right - rx, y), (right - kx, y, right, y + ky, right, y + ry)),
        ((right, bottom - ry), (right, bottom - ky, right - kx, bottom, right - rx, bottom)),
        ((x + rx, bottom), (x + kx, bottom, x, bottom - ky, x, bottom - ry)),
        ((x, y + ry), (x, y + ky, x + kx, y, x + rx, y)),
    ):
        path.lineTo(*side_end).cubicTo(*corner)
    return path.close()


def ellipse(x: float, y: float, width: float, height: float) -> skia.Path:
    """It starts at three o'clock, as SVG's does: dashes depend on that."""
    rx, ry = width / 2, height / 2
    k = _KAPPA
    unit = skia.Path().moveTo(1, 0).cubicTo(1, k, k, 1, 0, 1).cubicTo(-k, 1, -1, k, -1, 0)
    unit.cubicTo(-1, -k, -k, -1, 0, -1).cubicTo(k, -1, 1, -k, 1, 0).close()
    return transformed(unit, Transform(rx, 0, 0, ry, x + rx, y + ry))


class TooIntricate(ValueError):
    """Two outlines could not be combined."""


def combine(first: skia.Path, second: skia.Path, operation: skia.PathOp = skia.PathOp.kIntersect_PathOp) -> skia.Path:
    """The intersection, union or difference. It fills by the nonzero rule, which is all that path data can say.

    Skia can return nonsense where edges all but coincide, so the result is checked, and tried again after a nudge.
    """
    for nudge in _NUDGES:
        moved = transformed(second, Transform().translate(nudge, nudge * 0.7))
        with suppress(RuntimeError):
            result = skia.AsWinding(skia.Op(first, moved, operation))
            if _is_combination(result, first, moved, operation):
                return result
    raise TooIntricate("two outlines are too intricate to combine")


def _is_combination(result: skia.Path, first: skia.Path, second: skia.Path, operation: skia.PathOp) -> bool:
    area = skia.Rect(*first.computeTightBounds())
    if operation == skia.PathOp.kUnion_PathOp:
        area.join(second.computeTightBounds())
    elif operation == skia.PathOp.kIntersect_PathOp and not area.intersect(second.computeTightBounds()):
        return bool(result.computeTightBounds().isEmpty())

    def is_wrong(x: float, y: float) -> bool:
        return bool(result.contains(x, y) != _RULES[operation](first.contains(x, y), second.contains(x, y)))

    if min(area.width(), area.height()) < 0.1:
        return True
    spread = ((area.x() + across * area.width(), area.y() + down * area.height()) for across, down in _PROBES)
    # One of many probes may lie on an edge; a small hole may lie between them all.
    return sum(starmap(is_wrong, spread)) <= 1 and not any(starmap(is_wrong, (*_middles(first), *_middles(second))))


def _middles(path: skia.Path) -> Iterator[Point]:
    """A point near the middle of each of the first few contours."""
    contours: list[list[Point]] = []
    for command, points in islice(segments(path), 100):
        if command == "M":
            contours.append([])
        contours[-1] += points
    for contour in contours:
        xs, ys = zip(*contour, strict=True)
        if min(width := max(xs) - min(xs), height := max(ys) - min(ys)) > 1:
            yield min(xs) + 0.4871 * width, min(ys) + 0.5213 * height


def as_rect(path: skia.Path) -> Bounds | None:
    """The path's bounds, if it is an upright rectangle to within rounding."""
    if not 4 <= path.countPoints() <= 9:
        return None
    x, y, width, height = box = bounds(path)
    parts = list(segments(path))
    if any(command in "MC" for command, _ in parts[1:]):
        return None
    corners = [point for _, points in parts for point in points]
    area = sum(x0 * y1 - x1 * y0 for (x0, y0), (x1, y1) in zip(corners, corners[1:] + corners[:1], strict=True)) / 2
    on_edge = all(min(px - x, x + width - px, py - y, y + height - py) < 0.02 for px, py in corners)
    return box if on_edge and width * height > 0 and abs(abs(area) - width * height) < 0.02 * (width + height) else None
