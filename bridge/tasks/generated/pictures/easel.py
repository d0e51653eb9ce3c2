"""What a painter draws with."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from functools import cache
from itertools import pairwise
from math import sqrt

import numpy as np
from fontTools.pens.recordingPen import RecordingPen
from fontTools.svgLib.path import parse_path

from bridge.tasks.generated.chance import Chance
from bridge.tasks.generated.palettes import Palette
from bridge.tasks.generated.pictures.raster import Contour, Raster
from bridge.tasks.generated.plane import Area, Point, polar, sine

Outline = Sequence[Point] | Contour

_CIRCLE = np.array([polar(0, 0, 1, degrees) for degrees in range(0, 360, 5)])
_ALONG = np.arange(1, 17)[:, None] / 16


@cache
def _flattened(data: str) -> list[Contour]:
    """SVG path data of lines and cubic curves."""
    pen, contours = RecordingPen(), list[list[Point]]()
    parse_path(data, pen)
    for verb, points in pen.value:
        if verb == "moveTo":
            contours.append([])
        if verb == "curveTo":
            steps = [np.array(point) for point in (contours[-1][-1], *points)]
            while len(steps) > 1:
                steps = [a + (b - a) * _ALONG for a, b in pairwise(steps)]
            points = steps[0].tolist()
        contours[-1] += points
    return [np.array(contour) for contour in contours]


def circle(x: float, y: float, rx: float, ry: float | None = None) -> Contour:
    return np.asarray(_CIRCLE[:: 1 if rx > 4 else 3] * (rx, rx if ry is None else ry) + (x, y), np.float64)


class Easel:
    """A canvas whose shorter side is 100 units. Where several colours are given, they run from top to bottom."""

    def __init__(self, width: int, height: int, palette: Palette, chance: Chance) -> None:
        self.raster, self.chance = Raster(width, height), chance
        self.dark, self.light, self.accent, self.second = palette.dark, palette.light, palette.accent, palette.second
        scale = min(width, height) / 100
        self.width, self.height = width / scale, height / scale
        self._frame = (scale, 0.0, 0.0, 0.0)  # the scaled cosine and sine, and the origin

    @contextmanager
    def placed(self, x: float, y: float, size: float, degrees: float = 0) -> Iterator[None]:
        """Draws a square of 100 units at this size, with its centre here."""
        outer = a, b, left, top = self._frame
        cos, sin = polar(0, 0, size / 100, degrees)
        x, y = x - 50 * (cos - sin), y - 50 * (sin + cos)
        self._frame = (a * cos - b * sin, b * cos + a * sin, left + a * x - b * y, top + b * x + a * y)
        yield
        self._frame = outer

    def fill(self, outlines: Iterable[Outline], *colors: str, opacity: float = 1) -> None:
        a, b, left, top = self._frame
        arrays = [np.asarray(outline, np.float64) for outline in outlines]
        if arrays:  # not by a matrix product, which may fuse or reorder its steps
            contours = [points[:, :1] * (a, b) + points[:, 1:] * (-b, a) + (left, top) for points in arrays]
            self.raster.fill(contours, colors, opacity)

    def sky(self, *colors: str) -> None:
        self.raster.flood(colors)

    def path(self, data: str, *colors: str, opacity: float = 1) -> None:
        self.fill(_flattened(data), *colors, opacity=opacity)

    def disc(self, x: float, y: float, radius: float, *colors: str, opacity: float = 1) -> None:
        self.fill([circle(x, y, radius)], *colors, opacity=opacity)

    def oval(self, x: float, y: float, rx: float, ry: float, *colors: str, opacity: float = 1) -> None:
        self.fill([circle(x, y, rx, ry)], *colors, opacity=opacity)

    def dots(self, centres: Iterable[Point], radius: float, color: str) -> None:
        self.fill([circle(x, y, radius) for x, y in centres], color)

    def ring(self, x: float, y: float, radius: float, width: float, color: str) -> None:
        self.fill([circle(x, y, radius + width / 2), circle(x, y, radius - width / 2)[::-1]], color)

    def box(self, x: float, y: float, width: float, height: float, *colors: str, radius: float = 0) -> None:
        self.fill([Area(x, y, width, height).rounded(radius, step=3 if radius > 6 else 15)], *colors)

    def line(self, data: str | Iterable[Sequence[Point]], width: float, color: str) -> None:
        """With round ends and joints."""
        pieces: list[Outline] = []
        for points in [contour.tolist() for contour in _flattened(data)] if isinstance(data, str) else data:
            pieces += [circle(x, y, width / 2) for x, y in points]
            for (ax, ay), (bx, by) in pairwise(points):
                if length := sqrt((bx - ax) * (bx - ax) + (by - ay) * (by - ay)):
                    x, y = (by - ay) / length * width / 2, (ax - bx) / length * width / 2
                    pieces.append([(ax + x, ay + y), (bx + x, by + y), (bx - x, by - y), (ax - x, ay - y)])
        self.fill(pieces, color)

    def ridge(self, level: float, swing: float, wave: float, *colors: str) -> None:
        """Land or water from a wavy crest down. `level` is a share of the height."""
        first, second = self.chance.below(360), self.chance.below(360)
        crest = [
            (x, level * self.height + swing * (sine(first + 360 * x / wave) + 0.35 * sine(second + 790 * x / wave)))
            for x in range(round(self.width) + 2)
        ]
        self.fill([[*crest, (self.width + 2, self.height), (0, self.height)]], *colors)

    def scattered(self, count: int, bottom: float = 1) -> list[Point]:
        """`count` is for a square canvas."""
        many = round(count * self.width * self.height / 10_000)
        return [(self.chance.between(0, self.width), self.chance.between(0, self.height * bottom)) for _ in range(many)]

    def across(self, step: float) -> list[float]:
        """Places from side to side, roughly this far apart."""
        return [(n + self.chance.between(-0.25, 0.25)) * step for n in range(int(self.width / step) + 2)]
