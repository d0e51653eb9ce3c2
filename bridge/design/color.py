"""Colours. Documents hold `#rrggbb`, or `#rrggbbaa` where there is transparency."""

from __future__ import annotations

from functools import lru_cache

import numpy as np
from numpy.typing import ArrayLike, NDArray
from tinycss2 import color3, color4

Rgba = tuple[float, float, float, float]

_RGB_TO_XYZ = np.array([[0.4124, 0.3576, 0.1805], [0.2126, 0.7152, 0.0722], [0.0193, 0.1192, 0.9505]])
_XYZ_TO_LAB = np.array([[0, 116, 0], [500, -500, 0], [0, 200, -200]])


@lru_cache(maxsize=4096)
def to_rgba(css: str) -> Rgba:
    """Any CSS colour as channels from 0 to 1."""
    color = color4.parse_color(css)
    if isinstance(color, color4.Color) and color.space in ("srgb", "hsl", "hwb"):
        channels = (*color.to("srgb").coordinates, color.alpha)
    elif isinstance(legacy := color3.parse_color(css), tuple):
        channels = legacy
    else:
        raise ValueError(f"{css!r:.40} is not a colour; write it like #4f46e5")
    red, green, blue, alpha = (min(1.0, max(0.0, channel or 0.0)) for channel in channels)
    return red, green, blue, alpha


def to_hex(red: float, green: float, blue: float, alpha: float = 1.0) -> str:
    code = "#" + "".join(f"{round(255 * min(1.0, max(0.0, c))):02x}" for c in (red, green, blue, alpha))
    return code[:7] if code.endswith("ff") else code


def normalized(css: str) -> str:
    return to_hex(*to_rgba(css))


def alpha_of(css: str) -> float:
    return to_rgba(css)[3]


def faded(css: str, opacity: float) -> str:
    red, green, blue, alpha = to_rgba(css)
    return to_hex(red, green, blue, alpha * opacity)


def over(css: str, backdrop: str = "#ffffff") -> str:
    """The opaque colour that `css` shows on top of `backdrop`."""
    *top, alpha = to_rgba(css)
    return to_hex(*(c * alpha + below * (1 - alpha) for c, below in zip(top, to_rgba(backdrop), strict=False)))


def to_lab(rgb: ArrayLike) -> NDArray[np.float64]:
    """CIELAB of sRGB values from 0 to 1, held in the last axis."""
    srgb = np.asarray(rgb, dtype=np.float64)
    linear = np.where(srgb > 0.04045, ((srgb + 0.055) / 1.055) ** 2.4, srgb / 12.92)
    xyz = linear @ _RGB_TO_XYZ.T / _RGB_TO_XYZ.sum(axis=1)
    warped = np.where(xyz > 0.008856, np.cbrt(xyz), 7.787 * xyz + 16 / 116)
    return np.asarray(warped @ _XYZ_TO_LAB.T - (16, 0, 0), dtype=np.float64)
