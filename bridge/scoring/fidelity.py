"""How like the app's own export our render of a read-back is. It catches a mistake that writer and reader share."""

from __future__ import annotations

import math

import numpy as np
from numpy.typing import NDArray

from bridge.design import Design, assets, render
from bridge.design.assets import Pixels

TRUSTED = 0.8
"""Below this, a grade is marked as untrusted."""

_MOST_PIXELS = 16_000_000
_NOISE, _CLEAR = 14, 40  # differences in 8-bit levels: up to the first count as none, from the second in full
_CELL = 12  # windows are three cells wide
_QUIET_WINDOW = 40  # pixels of detail that every window is granted, so that a speck cannot fail an empty one


def export_size(design: Design) -> tuple[int, int]:
    return render.pixel_size(design, min(1, math.sqrt(_MOST_PIXELS / (design.width * design.height))))


def on_white(png: bytes) -> Pixels:
    pixels = assets.decode(png)
    if pixels[..., 3].min() == 255:
        return pixels
    alpha = pixels[..., 3:] / np.float32(255)
    return np.dstack(
        [(pixels[..., :3] * alpha + 255 * (1 - alpha)).round().astype(np.uint8), np.full(alpha.shape, 255, np.uint8)]
    )


def _around(planes: Pixels, pick: np.ufunc) -> Pixels:
    """The least or greatest value within one pixel."""
    padded = np.pad(planes, ((0, 0), (1, 1), (1, 1)), mode="edge")
    rows = pick(pick(padded[:, :-2], padded[:, 1:-1]), padded[:, 2:])
    return np.asarray(pick(pick(rows[..., :-2], rows[..., 1:-1]), rows[..., 2:]))


def _softened(pixels: Pixels) -> Pixels:
    """Colour planes, blurred a little: apps differ in how sharply they draw edges and resample pictures."""
    padded = np.pad(np.moveaxis(pixels[..., :3], -1, 0), ((0, 0), (1, 1), (1, 1)), mode="edge").astype(
        np.uint16, order="C"
    )
    rows = padded[:, :-2] + 2 * padded[:, 1:-1] + padded[:, 2:]
    return np.asarray((rows[..., :-2] + 2 * rows[..., 1:-1] + rows[..., 2:]) >> 4, np.uint8)


def _strength(levels: Pixels) -> NDArray[np.float32]:
    return np.asarray(np.clip((levels.max(axis=0).astype(np.float32) - _NOISE) / (_CLEAR - _NOISE), 0, 1))


def compare(ours: Pixels, theirs: Pixels) -> tuple[float, NDArray[np.float32]]:
    """The score of the worst window, and a map of the pixels that have no like within one pixel in the other picture.

    An average over the canvas would not notice one small line of text.
    """
    a, b = _softened(ours), _softened(theirs)
    beyond, contrast = np.zeros_like(a), np.zeros_like(a)
    for one, other in ((a, b), (b, a)):
        low, high = _around(other, np.minimum), _around(other, np.maximum)
        beyond = np.maximum(beyond, np.maximum(np.maximum(one, high) - high, low - np.minimum(one, low)))
        contrast = np.maximum(contrast, high - low)
    wrong = _strength(beyond)
    detail = np.maximum(wrong, _strength(contrast))
    return round(1 - float((_windows(wrong) / (_windows(detail) + _QUIET_WINDOW)).max()), 4), wrong


def _windows(values: NDArray[np.float32]) -> NDArray[np.float32]:
    for axis in (0, 1):
        values = np.add.reduceat(values, np.arange(0, values.shape[axis], _CELL), axis=axis)
    padded = np.pad(values, 1)
    rows = padded[:-2] + padded[1:-1] + padded[2:]
    return np.asarray(rows[:, :-2] + rows[:, 1:-1] + rows[:, 2:])
