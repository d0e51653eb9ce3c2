"""A picture at many sizes, to be sampled at any point."""

from __future__ import annotations

import math
from collections.abc import Sequence

import numpy as np
import PIL.Image
from numpy.typing import NDArray
from scipy import ndimage

from bridge.design.assets import Pixels
from bridge.formats.xcf.registration import Floats

STEP = math.sqrt(2)
_SMALLEST = 500  # pixels


def resized(pixels: Pixels, width: float, height: float) -> Pixels:
    """Of premultiplied pixels."""
    picture = PIL.Image.frombuffer("RGBa", pixels.shape[1::-1], np.ascontiguousarray(pixels), "raw", "RGBa", 0, 1)
    size = max(1, round(width)), max(1, round(height))
    return np.asarray(picture.resize(size, PIL.Image.Resampling.BILINEAR, reducing_gap=3))


def softened(pixels: Pixels | Floats) -> Floats:
    padded = np.pad(pixels, ((1, 1), (1, 1), (0, 0)), mode="edge").astype(np.float32)
    rows = padded[:-2] + padded[2:] + 2 * padded[1:-1]
    return np.asarray((rows[:, :-2] + rows[:, 2:] + 2 * rows[:, 1:-1]) / 16)


def halvings(pixels: Pixels) -> list[Pixels]:
    """Each has half the area of the one before."""
    levels = [pixels]
    while levels[-1][..., 0].size > _SMALLEST and min(levels[-1].shape[:2]) > 4:
        height, width = np.divide(pixels.shape[:2], STEP ** len(levels))
        levels.append(resized(levels[max(0, len(levels) - 2)], width, height))
    return levels


class Pyramid:
    """Points are in the pixels of a picture of `size`, of which each level is a resized copy."""

    def __init__(self, levels: Sequence[Pixels], size: tuple[int, int]) -> None:
        self.levels, self.size = levels, size
        self._sizes = np.array([level.shape[1::-1] for level in levels])
        self.scales = (self._sizes / size).astype(np.float32)
        self._starts = np.cumsum([0, *self._sizes.prod(axis=1)])
        self._words = np.concatenate([np.ascontiguousarray(level).view(np.uint32).ravel() for level in levels])

    def level_for(self, pixel: NDArray[np.floating]) -> NDArray[np.intp]:
        """The level whose pixels are nearest to this size."""
        steps = np.log(np.maximum(pixel * self.scales[0, 0], 1e-6)) / math.log(STEP)
        return np.asarray(np.rint(steps).clip(0, len(self.levels) - 1), np.intp)

    def sample(self, level: NDArray[np.intp], x: Floats, y: Floats) -> Floats:
        """Premultiplied colours, along a new first axis. Beyond the picture its edges repeat."""
        width, height = self._sizes[level, 0], self._sizes[level, 1]
        x = np.clip(x * self.scales[level, 0] - 0.5, 0, (width - 1.01).astype(np.float32), dtype=np.float32)
        y = np.clip(y * self.scales[level, 1] - 0.5, 0, (height - 1.01).astype(np.float32), dtype=np.float32)
        left, top = np.floor(x), np.floor(y)
        at = self._starts[level] + top.astype(np.intp) * width + left.astype(np.intp)

        def row(at: NDArray[np.intp]) -> Floats:
            first, second = (
                np.moveaxis(self._words.take(each, mode="clip")[..., None].view(np.uint8), -1, 0).astype(
                    np.float32, order="C"
                )
                for each in (at, at + 1)
            )
            return np.asarray(first + (second - first) * (x - left))

        upper = row(at)
        return np.asarray(upper + (row(at + width) - upper) * (y - top))


def filled_in(values: Floats, weights: Floats) -> Floats:
    """The values where their weight is 1, and elsewhere a blend of the nearest that have weight."""
    height, width = weights.shape
    if max(height, width) == 1 or weights.min() >= 1:
        return values

    def halved(planes: Floats) -> Floats:
        planes = np.pad(planes, ((0, height % 2), (0, width % 2), (0, 0)))
        rows = planes[::2] + planes[1::2]
        return np.asarray(rows[:, ::2] + rows[:, 1::2])

    own = weights[..., None]
    totals = halved(own)
    coarse = filled_in(np.asarray(halved(values * own) / np.maximum(totals, 1e-12)), np.minimum(totals[..., 0], 1))
    coarse = coarse.repeat(2, axis=0).repeat(2, axis=1)[:height, :width]
    if weights.size < 100_000:
        coarse = ndimage.uniform_filter(coarse, (3, 3, 1))
    return np.asarray(coarse + (values - coarse) * own)
