"""Glyphs as ink: where it lies, and how alike two faces draw a character."""

from __future__ import annotations

from functools import lru_cache

import numpy as np
import skia
from scipy import ndimage

from bridge.design import paths, render
from bridge.design.fonts import Face
from bridge.scoring.look.grid import Floats, Points, thinned

PROBES = 6  # points in each letter's ink at which it is looked at
_SIDE = 32


def _cover(outline: skia.Path, bounds: paths.Bounds) -> Floats:
    x, y, width, height = bounds

    def paint(canvas: skia.Canvas) -> None:
        canvas.scale(_SIDE / width, _SIDE / height)
        canvas.translate(-x, -y)
        canvas.drawPath(outline, skia.Paint(AntiAlias=True))

    return render.painted(_SIDE, _SIDE, paint)[..., 3] / 255


@lru_cache(maxsize=8192)
def glyph_ink(face: Face, glyph: int) -> tuple[float, Points]:
    """The area of a glyph's ink and some points well inside it, in ems."""
    x, y, width, height = bounds = paths.bounds(outline := face.outline(glyph))
    if not (width and height):
        return 0, np.zeros(PROBES, complex)
    depth = ndimage.uniform_filter(cover := _cover(outline, bounds), 3, mode="constant")
    rows, columns = np.nonzero(depth >= 0.9 * depth.max())
    points = x + (columns + 0.5) * width / _SIDE - 1j * (y + (rows + 0.5) * height / _SIDE)
    area = float(cover.mean()) * width * height / face.units**2
    return area, np.resize(points[thinned(len(points), PROBES)], PROBES) / face.units


@lru_cache(maxsize=8192)
def as_drawn(face: Face, char: str) -> str:
    """A capital, where the font draws the small letter as one."""
    if len(capital := char.upper()) != 1 or capital == char:
        return char
    small, large = (face.font.get_nominal_glyph(ord(one)) for one in (char, capital))
    return capital if small and large and face.outline(small) == face.outline(large) else char


@lru_cache(maxsize=4096)
def _in_its_em(face: Face, char: str) -> Floats:
    x, y, width, height = paths.bounds(outline := face.outline(face.font.get_nominal_glyph(ord(char)) or 0))
    em = 1.1 * face.units
    return np.asarray(
        ndimage.uniform_filter(_cover(outline, (x + (width - em) / 2, y + (height - em) / 2, em, em)), 2), "f"
    )


@lru_cache(maxsize=16384)
def unlikeness(first: Face, second: Face, char: str) -> float:
    """The share of the ink that two faces do not have in common."""
    if first is second:
        return 0
    a, b = _in_its_em(first, char), _in_its_em(second, char)
    return float(abs(a - b).sum() / max(np.maximum(a, b).sum(), 1e-6))
