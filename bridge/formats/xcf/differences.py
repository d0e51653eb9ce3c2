"""Where a drawing and a layer differ by more than resampling and soft edges explain."""

from __future__ import annotations

import numpy as np
from scipy import ndimage

from bridge.design.assets import Pixels
from bridge.formats.xcf.layers import Plane
from bridge.formats.xcf.outlines import grown
from bridge.formats.xcf.registration import Flags, around

_NOTICED, _FAINT, _SMOOTH = 6, 3, 12  # 8-bit levels
_SPECK = 30  # pixels


def largest(pixels: Pixels) -> Plane:
    """Of each pixel's channels."""
    return np.asarray(
        np.maximum(np.maximum(pixels[..., 0], pixels[..., 1]), np.maximum(pixels[..., 2], pixels[..., 3]))
    )


def extremes(pixels: Pixels) -> tuple[Pixels, Pixels]:
    """The least and the greatest values within a pixel."""
    padded = np.pad(pixels, ((1, 1), (1, 1), (0, 0)), mode="edge")
    return around(padded, np.minimum), around(padded, np.maximum)


def distance(first: Pixels, second: Pixels) -> Plane:
    return largest(np.maximum(first, second) - np.minimum(first, second))


def differing(expected: Pixels, seen: Pixels) -> Flags:
    """Of premultiplied pixels. It takes in the soft edges of what differs."""
    apart = distance(expected, seen)
    if apart.max() <= _NOTICED:
        return np.zeros(apart.shape, bool)
    (low, high), (least, most) = extremes(expected), extremes(seen)
    slack = largest(high - low) // 3 + _NOTICED
    wrong = largest(np.maximum(np.maximum(seen, high) - high, low - np.minimum(seen, low))) > slack
    wrong |= largest(np.maximum(np.maximum(expected, most) - most, least - np.minimum(expected, least))) > slack
    return np.asarray(grown(grown(wrong)) & (apart > _FAINT))


def smooth_in(pixels: Pixels) -> Flags:
    low, high = extremes(pixels)
    return np.asarray(largest(high - low) <= _SMOOTH)


def without_specks(wrong: Flags, smooth: Flags) -> Flags:
    """Programs resample edges in their own ways, which leaves specks along them."""
    labels, count = ndimage.label(wrong)
    sizes, plain = (np.bincount(labels[among], minlength=count + 1) for among in (wrong, wrong & smooth))
    return np.asarray(wrong & ((sizes > _SPECK) | (2 * plain > sizes))[labels])
