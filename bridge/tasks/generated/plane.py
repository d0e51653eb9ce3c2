"""Geometry by the four basic operations alone, which every machine rounds alike. `math.sin` is the C library's."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass

Point = tuple[float, float]


def sine(degrees: float) -> float:
    """To five decimals."""
    x = (abs((degrees - 90) % 360 - 180) - 90) * (math.pi / 180)
    square = x * x
    return x * (1 - square / 6 * (1 - square / 20 * (1 - square / 42 * (1 - square / 72))))


def polar(x: float, y: float, reach: float, degrees: float) -> Point:
    """Degrees run clockwise from three o'clock."""
    return x + reach * sine(degrees + 90), y + reach * sine(degrees)


def turned(points: Sequence[Point], centre: Point, degrees: float) -> list[Point]:
    if not degrees:
        return list(points)
    (cx, cy), cos, sin = centre, sine(degrees + 90), sine(degrees)
    return [(cx + (x - cx) * cos - (y - cy) * sin, cy + (x - cx) * sin + (y - cy) * cos) for x, y in points]


def _sides(polygon: Sequence[Point]) -> list[tuple[Point, Point]]:
    return list(zip(polygon, [*polygon[1:], *polygon[:1]], strict=True))


def _size(polygon: Sequence[Point]) -> float:
    return abs(math.fsum(ax * by - bx * ay for (ax, ay), (bx, by) in _sides(polygon))) / 2


def share_covered(window: Sequence[Point], polygon: Sequence[Point]) -> float:
    """How much of a convex, clockwise window lies in the polygon."""
    for (ax, ay), (bx, by) in _sides(window):
        kept: list[Point] = []
        for (px, py), (qx, qy) in _sides(polygon):
            p, q = (bx - ax) * (py - ay) - (by - ay) * (px - ax), (bx - ax) * (qy - ay) - (by - ay) * (qx - ax)
            if p >= 0:
                kept.append((px, py))
            if p * q < 0:
                kept.append((px + (qx - px) * p / (p - q), py + (qy - py) * p / (p - q)))
        polygon = kept
    return _size(polygon) / _size(window)


@dataclass(frozen=True)
class Area:
    x: float
    y: float
    width: float
    height: float

    @classmethod
    def around(cls, x: float, y: float, width: float, height: float | None = None) -> Area:
        height = width if height is None else height
        return cls(x - width / 2, y - height / 2, width, height)

    @property
    def right(self) -> float:
        return self.x + self.width

    @property
    def bottom(self) -> float:
        return self.y + self.height

    @property
    def centre(self) -> Point:
        return self.at(0.5, 0.5)

    @property
    def side(self) -> float:
        return min(self.width, self.height)

    def at(self, across: float, down: float) -> Point:
        return self.x + across * self.width, self.y + down * self.height

    def inset(self, across: float, down: float | None = None) -> Area:
        return Area.around(*self.centre, self.width - 2 * across, self.height - 2 * (across if down is None else down))

    def moved(self, across: float, down: float) -> Area:
        return Area(self.x + across, self.y + down, self.width, self.height)

    def part(self, left: float, top: float, right: float, bottom: float) -> Area:
        return Area(*self.at(left, top), self.width * (right - left), self.height * (bottom - top))

    def square(self) -> Area:
        return Area.around(*self.centre, self.side)

    def cut_x(self, width: float, gap: float = 0) -> tuple[Area, Area]:
        """A negative width is that of the second part."""
        first = width if width >= 0 else self.width + width - gap
        rest = Area(self.x + first + gap, self.y, self.width - first - gap, self.height)
        return Area(self.x, self.y, first, self.height), rest

    def cut_y(self, height: float, gap: float = 0) -> tuple[Area, Area]:
        first = height if height >= 0 else self.height + height - gap
        rest = Area(self.x, self.y + first + gap, self.width, self.height - first - gap)
        return Area(self.x, self.y, self.width, first), rest

    def columns(self, count: int, gap: float = 0) -> list[Area]:
        width = round((self.width - gap * (count - 1)) / count)
        return [Area(self.x + n * (width + round(gap)), self.y, width, self.height) for n in range(count)]

    def rows(self, count: int, gap: float = 0) -> list[Area]:
        height = round((self.height - gap * (count - 1)) / count)
        return [Area(self.x, self.y + n * (height + round(gap)), self.width, height) for n in range(count)]

    def corners(self) -> list[Point]:
        return [self.at(0, 0), self.at(1, 0), self.at(1, 1), self.at(0, 1)]

    def rounded(self, rx: float, ry: float | None = None, step: int = 15) -> list[Point]:
        """The outline with round corners."""
        if not rx:
            return self.corners()
        ry = rx if ry is None else ry
        return [
            (x + rx * sine(degrees + 90), y + ry * sine(degrees))
            for quarter, (x, y) in enumerate(self.inset(rx, ry).corners(), 2)
            for degrees in range(90 * quarter, 90 * quarter + 91, step)
        ]
