"""Fills polygons in whole numbers. Skia's pixels depend on the processor, and a task must not."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from bridge.design.assets import Pixels
from bridge.tasks.generated.palettes import channels

Contour = NDArray[np.float64]  # rows of x and y
Packed = NDArray[np.uint32]  # premultiplied RGBA, red in the lowest byte

_DOWN, _ACROSS = 4, 64  # samples in a pixel
_FULL = _DOWN * _ACROSS
_LANES = np.uint32(0x00FF00FF)


def _blended(below: Packed, above: Packed, cover: Packed) -> Packed:
    """Two channels at a time."""
    rest = _FULL - cover
    low = ((below & _LANES) * rest + (above & _LANES) * cover) >> 8 & _LANES
    high = ((below >> 8 & _LANES) * rest + (above >> 8 & _LANES) * cover) & ~_LANES
    return np.asarray(low | high, np.uint32)


def _shades(colors: Sequence[str], count: int) -> Packed:
    """Even steps through the colours."""
    stops = np.array([r | g << 8 | b << 16 | 255 << 24 for r, g, b in map(channels, [*colors, colors[-1]])], np.uint32)
    if len(colors) == 1:
        return np.full(count, stops[0])
    stop, share = np.divmod(np.arange(count) * (_FULL * (len(colors) - 1)) // count, _FULL)
    return _blended(stops[stop], stops[stop + 1], share.astype(np.uint32))


class Raster:
    def __init__(self, width: int, height: int) -> None:
        self.width, self.height = width, height
        self._packed: Packed = np.zeros((height, width), np.uint32)

    def flood(self, colors: Sequence[str]) -> None:
        self._packed[:] = _shades(colors, self.height)[:, None]

    def fill(self, contours: Sequence[Contour], colors: Sequence[str], opacity: float = 1) -> None:
        """Several colours make a gradient from top to bottom. A contour that runs the other way is a hole."""
        rows, xs, signs = self._crossings(contours)
        if not rows.size:
            return
        columns, past = np.divmod(xs, _ACROSS)
        top, left = int(rows.min()), int(columns.min())
        height, width = int(rows.max()) + 1 - top, int(columns.max()) + 2 - left
        steps, places = np.zeros(height * width, np.int16), (rows - top) * width + columns - left
        np.add.at(steps, places, (signs * (_ACROSS - past)).astype(np.int16))
        np.add.at(steps, places + 1, (signs * past).astype(np.int16))
        region = self._packed[top : top + height, left : left + width]
        cover = np.abs(np.cumsum(steps, dtype=np.int16)).reshape(height, width)[:, : region.shape[1]]
        shades = _shades(colors, height)
        if opacity < 1:
            faded = np.minimum(cover, _FULL).astype(np.uint32) * round(opacity * _FULL) >> 8
            region[:] = _blended(region, shades[:, None], faded.astype(np.uint32))
            return
        np.copyto(region, shades[:, None], where=cover >= _FULL)
        rim = np.divmod(np.flatnonzero((cover > 0) & (cover < _FULL)), max(1, region.shape[1]))
        region[rim] = _blended(region[rim], shades[rim[0]], cover[rim].astype(np.uint32))

    def _crossings(self, contours: Sequence[Contour]) -> tuple[NDArray[np.int64], ...]:
        """Where the sides cross each line of samples: the pixel's row, the sample's column, and the direction."""
        starts = np.concatenate(contours)
        ends = np.concatenate([part for contour in contours for part in (contour[1:], contour[:1])])
        first, last = (
            np.ceil(points[:, 1] * _DOWN - 0.5).clip(0, self.height * _DOWN).astype(np.int64)
            for points in (starts, ends)
        )
        counts = np.abs(last - first)
        side = np.repeat(np.arange(len(starts)), counts)
        lines = np.arange(len(side)) + (np.minimum(first, last) - np.cumsum(counts) + counts)[side]
        (x, y), (across, down) = starts[side].T, (ends - starts)[side].T
        xs = (x + ((lines + 0.5) / _DOWN - y) / down * across).clip(0, self.width)
        return lines // _DOWN, np.rint(xs * _ACROSS).astype(np.int64), np.sign(last - first)[side]

    def pixels(self) -> Pixels:
        """With straight alpha."""
        pixels = self._packed.astype("<u4").view(np.uint8).reshape(-1, 4)
        rim = np.flatnonzero((self._packed >= 1 << 24) & (self._packed < 255 << 24))
        soft = pixels[rim].astype(np.uint32)
        pixels[rim, :3] = np.minimum(255, soft[:, :3] * 255 // soft[:, 3:])
        return pixels.reshape(self.height, self.width, 4)
