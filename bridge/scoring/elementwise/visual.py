"""Compares two renders: multi-scale SSIM, and where the colours lie."""

from __future__ import annotations

import math

import numpy as np
import PIL.Image
from numpy.typing import NDArray
from scipy import ndimage

from bridge.design import Design, color, render
from bridge.design.fonts import FontSet

Planes = NDArray[np.float32]

_FINEST_PIXELS = 192 * 192
_SCALES = 3
_OVERSAMPLING = 3
_LAYOUT_DELTA_E = 30  # cells that differ by this much count as wholly wrong


def working_size(design: Design) -> tuple[int, int]:
    """Coarse enough that an app's rounding to whole pixels does not show."""
    scale = min(1 / 3, math.sqrt(_FINEST_PIXELS / (design.width * design.height)))
    return max(4, round(design.width * scale)), max(4, round(design.height * scale))


def _blur(planes: Planes, sigma: float = 1.5) -> Planes:
    return np.asarray(ndimage.gaussian_filter(planes, (sigma, sigma, 0), truncate=3))


class Look:
    """A design's render, prepared for comparison."""

    def __init__(self, design: Design, size: tuple[int, int], fonts: FontSet) -> None:
        pixels = render.render(design, (size[0] * _OVERSAMPLING, size[1] * _OVERSAMPLING), fonts)
        picture = PIL.Image.fromarray(pixels[..., :3]).reduce(_OVERSAMPLING)
        self._levels = []
        for _ in range(_SCALES):
            planes = _blur(np.asarray(picture, np.float32) / np.float32(255), 0.6)
            mean = _blur(planes)
            self._levels.append((planes, mean, _blur(planes * planes) - mean * mean))
            picture = picture.reduce(2)
        self._cells = color.to_lab(np.asarray(picture) / 255)

    def likeness(self, other: Look) -> float:
        scores = []
        for (a, a_mean, a_variance), (b, b_mean, b_variance) in zip(self._levels, other._levels, strict=True):
            brightness = (2 * a_mean * b_mean + 0.01**2) / (a_mean * a_mean + b_mean * b_mean + 0.01**2)
            detail = (2 * (_blur(a * b) - a_mean * b_mean) + 0.03**2) / (a_variance + b_variance + 0.03**2)
            scores.append(float((brightness * detail).mean(dtype=np.float64)))
        return (sum(scores) / _SCALES + self.layout_likeness(other)) / 2

    def layout_likeness(self, other: Look, blur: float = 0) -> float:
        apart = ndimage.gaussian_filter(self._cells - other._cells, (blur, blur, 0))
        errors = np.minimum(1, np.linalg.norm(apart, axis=-1) / _LAYOUT_DELTA_E)
        return 1 - float(np.square(errors).mean())
