"""A shadow is kept as pixels of its own, so that what casts it stays text, a shape or an image."""

from __future__ import annotations

import math
from collections.abc import Sequence

import skia

from bridge.design import Element, Raster, assets, color, render
from bridge.formats.context import Builder

_MOST_PIXELS = 1_000_000


def shadow_of(
    elements: Sequence[Element], built: Builder, css: str, offset: tuple[float, float], blur: float = 0
) -> Raster | None:
    """`offset` and `blur` are in pixels of the canvas."""
    fonts, area = built.context.fonts, skia.Rect.MakeEmpty()
    for element in elements:
        area.join(skia.Rect.MakeXYWH(*render.canvas_ink(element, fonts)))
    area = area.makeOffset(*offset).makeOutset(blur + 1, blur + 1)
    if not elements or not area.intersect(skia.Rect.MakeWH(built.width, built.height)):
        return None
    left, top, right, bottom = area.roundOut()
    scale = min(1, math.sqrt(_MOST_PIXELS / ((right - left) * (bottom - top))))
    across, down = math.ceil((right - left) * scale), math.ceil((bottom - top) * scale)
    tint = skia.Color(*(round(255 * channel) for channel in color.to_rgba(css)))
    sigma = min(blur, right - left) / 2.5

    def paint(canvas: skia.Canvas) -> None:
        canvas.scale(across / (right - left), down / (bottom - top))
        canvas.translate(-left, -top)
        canvas.saveLayer(None, skia.Paint(ImageFilter=skia.ImageFilters.DropShadowOnly(*offset, sigma, sigma, tint)))
        for element in elements:
            render.draw(canvas, element, built.assets.uris, fonts)
        canvas.restore()

    asset = built.assets.add(assets.encode_png(render.unpremultiplied(render.painted(across, down, paint))))
    return Raster(x=left, y=top, width=right - left, height=bottom - top, asset=asset, reason="a shadow")
