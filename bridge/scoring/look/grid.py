"""The pixels on which designs are compared, and colour as a viewer sees it. Points on the grid are complex numbers."""

from __future__ import annotations

import math
from dataclasses import dataclass
from typing import Any, TypeVar

import numpy as np
import skia
from fontTools.misc.transform import Transform
from numpy.typing import ArrayLike, NDArray

from bridge.design import Design, paths
from bridge.design.assets import Pixels

Floats = NDArray[np.floating[Any]]
Points = NDArray[np.complexfloating[Any, Any]]
Indices = NDArray[np.intp]
Mask = NDArray[np.bool_]
Window = tuple[slice, slice]
_Value = TypeVar("_Value", bound=np.generic)

_MOST_PIXELS, _LEAST_PIXELS = 340**2, 128**2
_LONGEST_SIDE = 4096
_CHROMA = 0.65  # CIE76 overrates differences between vivid colours
_LINEAR = np.array([c / 12.92 if c <= 0.04045 else ((c + 0.055) / 1.055) ** 2.4 for c in np.arange(256) / 255], "f")
_TO_XYZ = np.array([[0.4339, 0.3762, 0.1899], [0.2126, 0.7152, 0.0722], [0.0177, 0.1095, 0.8728]], "f").T
_TO_LAB = (np.array([[0, 116, 0], [500, -500, 0], [0, 200, -200]]).T * (1, _CHROMA, _CHROMA)).astype("f")


@dataclass(frozen=True)
class Grid:
    width: int
    height: int
    canvas: tuple[float, float]

    @classmethod
    def of(cls, target: Design) -> Grid:
        area = target.width * target.height
        scale = math.sqrt(min(max(area, _LEAST_PIXELS), _MOST_PIXELS) / area)
        scale = min(scale, _LONGEST_SIDE / max(target.width, target.height))
        width, height = (max(4, round(side * scale)) for side in (target.width, target.height))
        return cls(width, height, (target.width, target.height))

    @property
    def area(self) -> int:
        return self.width * self.height

    @property
    def side(self) -> float:
        """Of a square of the same area. Lengths are judged as shares of it."""
        return math.sqrt(self.area)

    @property
    def scale(self) -> float:
        """Grid pixels to one of the target's."""
        return math.sqrt(self.area / (self.canvas[0] * self.canvas[1]))

    def view(self, design: Design) -> Transform:
        return Transform().scale(self.width / design.width, self.height / design.height)

    def surface(self, finer: int = 1) -> tuple[Pixels, skia.Canvas]:
        """Clear premultiplied pixels, and a canvas that draws on them in the grid's units."""
        pixels = np.zeros((self.height * finer, self.width * finer, 4), np.uint8)
        canvas = skia.Canvas(pixels, colorType=skia.kRGBA_8888_ColorType, alphaType=skia.kPremul_AlphaType)
        canvas.scale(finer, finer)
        return pixels, canvas

    def window(self, bounds: paths.Bounds, margin: float = 0) -> Window:
        x, y, width, height = bounds
        return _span(y - margin, y + height + margin, self.height), _span(x - margin, x + width + margin, self.width)

    def holds(self, points: Points) -> Mask:
        return (points.real >= 0) & (points.real < self.width) & (points.imag >= 0) & (points.imag < self.height)

    def box(self, points: Points, margin: float = 0) -> paths.Bounds:
        """Around the points, in the target's pixels."""
        across, down = self.canvas[0] / self.width, self.canvas[1] / self.height
        left, right = np.clip((points.real.min() - margin, points.real.max() + margin), 0, self.width) * across
        top, bottom = np.clip((points.imag.min() - margin, points.imag.max() + margin), 0, self.height) * down
        x, y, width, height = (round(float(value), 1) for value in (left, top, right - left, bottom - top))
        return x, y, width, height


def _span(start: float, stop: float, size: int) -> slice:
    return slice(math.floor(min(max(start, 0), size)), math.ceil(min(max(stop, 0), size)))


def corner(window: Window) -> complex:
    return complex(window[1].start, window[0].start)


def centres(mask: Mask, origin: complex = 0) -> Points:
    rows, columns = np.nonzero(mask)
    return columns + 1j * rows + (origin + 0.5 + 0.5j)


def mapped(transform: Transform, points: Points) -> Points:
    xx, xy, yx, yy, dx, dy = transform
    return np.asarray(points.real * complex(xx, xy) + points.imag * complex(yx, yy) + complex(dx, dy))


def at(plane: NDArray[_Value], points: Points) -> NDArray[_Value]:
    """The nearest pixels."""
    height, width, *channels = plane.shape
    rows, columns = points.imag.clip(0, height - 1).astype(np.intp), points.real.clip(0, width - 1).astype(np.intp)
    if plane.flags.c_contiguous:  # several times as fast
        return np.asarray(plane.reshape(height * width, *channels).take(rows * width + columns, axis=0))
    return plane[rows, columns]


def between(plane: NDArray[Any], points: Points) -> Floats:
    """Bilinear samples of a plane with channels."""
    height, width, channels = plane.shape
    x, y = (points.real - 0.5).clip(0, width - 1.001), (points.imag - 0.5).clip(0, height - 1.001)
    left, top = x.astype(np.intp), y.astype(np.intp)
    # Repeated, since numpy is slow to broadcast along so short an axis.
    across, down = (part.astype("f")[:, None].repeat(channels, axis=1) for part in (x - left, y - top))
    flat, first = plane.reshape(height * width, -1), top * width + left
    a, b, c, d = (flat.take(first + step, axis=0).astype("f") for step in (0, 1, width, width + 1))
    upper = a + (b - a) * across
    return np.asarray(upper + (c + (d - c) * across - upper) * down)


def thinned(count: int, most: int) -> Indices:
    """At most `most` indices, evenly spread, and at no fixed stride that a pattern could fall in with."""
    if count <= most:
        return np.arange(count)
    steps = np.arange(most)
    return ((steps + steps * 0.618034 % 1) * (count / most)).astype(np.intp)


def lab(rgb: NDArray[Any]) -> Floats:
    """Of levels from 0 to 255 in the last axis. Distances in it are what this package calls colour differences."""
    levels = rgb if rgb.dtype == np.uint8 else (rgb + 0.5).clip(0, 255).astype(np.uint8)
    xyz = _LINEAR.take(levels[..., :3]) @ _TO_XYZ
    roots = np.cbrt(xyz)
    if (dark := xyz <= 0.008856).any():
        roots = np.where(dark, 7.787 * xyz + 16 / 116, roots)
    return np.asarray(roots @ _TO_LAB)


def length(vectors: Floats) -> Floats:
    return np.asarray(np.sqrt(np.einsum("...i,...i->...", vectors, vectors)))


def apart(first: NDArray[Any], second: NDArray[Any]) -> Floats:
    return length(lab(first) - lab(second))


def ramp(value: ArrayLike, low: float, high: float | Floats) -> Floats:
    return np.asarray(((np.asarray(value) - low) / (high - low)).clip(0, 1))
