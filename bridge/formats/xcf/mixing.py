"""GIMP's default mode mixes a translucent layer with its backdrop in linear light; a design mixes sRGB values."""

from __future__ import annotations

import numpy as np
import skia

from bridge.design import color, render
from bridge.design.assets import Pixels
from bridge.formats.context import Builder, PendingRaster
from bridge.formats.xcf import tiles
from bridge.formats.xcf.layers import Layer

_MOST_PIXELS = 1_000_000  # of the backdrop, which is drawn smaller beyond that
_LARGEST_LAYER = 16_000_000
_NOTICED = 3 / 255  # as the mean difference over a layer
_TO_LINEAR = tiles.to_linear(np.arange(256) / 255).astype(np.float32)


class Backdrop:
    """The picture of the elements that were read so far."""

    def __init__(self, builder: Builder) -> None:
        self._builder, self._drawn = builder, 0
        self._scale = min(1.0, (_MOST_PIXELS / (builder.width * builder.height)) ** 0.5)
        self._pixels: Pixels | None = None

    def under(self, layer: Layer) -> Pixels:
        """With straight alpha. Beyond the canvas its edges repeat."""
        builder = self._builder
        if self._pixels is None:
            size = max(1, round(builder.width * self._scale)), max(1, round(builder.height * self._scale))
            self._pixels = render.painted(*size, lambda on: on.clear(skia.Color4f(*color.to_rgba(builder.background))))
        canvas = skia.Canvas(self._pixels, colorType=skia.kRGBA_8888_ColorType, alphaType=skia.kPremul_AlphaType)
        canvas.scale(self._scale, self._scale)
        for item in builder.items[self._drawn :]:
            if not isinstance(item, PendingRaster):
                render.draw(canvas, item, builder.assets.uris, builder.context.fonts)
        self._drawn = len(builder.items)
        rows, columns = (
            ((start + np.arange(count) + 0.5) * self._scale).astype(int).clip(0, side - 1)
            for start, count, side in zip(
                (layer.y, layer.x), (layer.height, layer.width), self._pixels.shape, strict=False
            )
        )
        return render.unpremultiplied(np.ascontiguousarray(self._pixels[np.ix_(rows, columns)]))


def as_srgb(pixels: Pixels, opacity: float, layer: Layer, backdrop: Backdrop) -> tuple[Pixels, float] | None:
    """Pixels that give GIMP's look when mixed as sRGB at full opacity, and the opacity that comes nearest to it.

    None if the two ways of mixing look alike.
    """
    visible = pixels[..., 3] > 0
    mixed = visible if opacity < 1 else visible & (pixels[..., 3] < 255)
    if visible.size > _LARGEST_LAYER or mixed.sum() <= 0.1 * visible.sum():
        return None
    top, below = pixels[mixed], backdrop.under(layer)[mixed]
    own, backed = (each[:, 3:] / np.float32(255) for each in (top, below))
    alpha, start = own * np.float32(opacity), below[:, :3] / np.float32(255)
    span = top[:, :3] / np.float32(255) - start
    linear = tiles.from_linear(_TO_LINEAR[top[:, :3]] * alpha + _TO_LINEAR[below[:, :3]] * (1 - alpha)) - start
    shown = linear * backed + span * alpha * (1 - backed)
    if np.abs(shown - span * alpha).max(axis=1).sum() < _NOTICED * visible.sum():
        return None
    needed = np.where(np.abs(span) > 1e-3, shown / np.where(span, span, 1), alpha).max(axis=1, keepdims=True)
    corrected = pixels.copy()
    corrected[mixed] = np.rint(255 * np.clip(np.hstack([start + shown / np.maximum(needed, 1e-6), needed]), 0, 1))
    return corrected, min(1.0, float((shown * span * own).sum() / np.square(span * own).sum()))
