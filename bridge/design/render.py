"""Draws a design with skia. Letters are filled outlines, so the result does not depend on the host's font set-up."""

from __future__ import annotations

import math
from collections.abc import Callable, Mapping

import numpy as np
import skia
from fontTools.misc.transform import Transform

from bridge.design import assets, geometry, layout, paths
from bridge.design.assets import Pixels
from bridge.design.color import to_rgba
from bridge.design.fonts import FontSet, default_fonts
from bridge.design.model import Crop, Design, Element, Gradient, Image, Paint, Raster, Shape, Stroke, Text

_SAMPLING = skia.SamplingOptions(skia.FilterMode.kLinear, skia.MipmapMode.kLinear)
_EVEN_ENOUGH = 1.2
_MOST_DASHES = 100_000


def pixel_size(design: Design, scale: float = 1) -> tuple[int, int]:
    return max(1, round(design.width * scale)), max(1, round(design.height * scale))


def render(design: Design, size: tuple[int, int] | None = None, fonts: FontSet | None = None) -> Pixels:
    """Opaque RGBA pixels of the canvas, stretched to `size`. A translucent background lies on white."""
    width, height = size or pixel_size(design)

    def paint(canvas: skia.Canvas) -> None:
        canvas.clear(skia.ColorWHITE)
        canvas.drawColor(skia.Color4f(*to_rgba(design.background)))
        canvas.scale(width / design.width, height / design.height)
        for element in design.elements:
            draw(canvas, element, design.assets, fonts or default_fonts())

    return painted(width, height, paint)


def render_png(design: Design, size: tuple[int, int] | None = None, fonts: FontSet | None = None) -> bytes:
    return assets.encode_opaque_png(render(design, size, fonts))


def painted(width: int, height: int, paint: Callable[[skia.Canvas], object]) -> Pixels:
    """What `paint` draws on a clear canvas, with premultiplied alpha."""
    assets.check_size(width, height, "the picture to draw")
    pixels = np.zeros((height, width, 4), np.uint8)
    paint(skia.Canvas(pixels, colorType=skia.kRGBA_8888_ColorType, alphaType=skia.kPremul_AlphaType))
    return pixels


def sprite(element: Element, uris: Mapping[str, str], fonts: FontSet, view: Transform, size: tuple[int, int]) -> Pixels:
    """One element alone, premultiplied. `view` maps the canvas to the sprite."""

    def paint(canvas: skia.Canvas) -> None:
        canvas.concat(paths.to_matrix(view))
        draw(canvas, element, uris, fonts)

    return painted(*size, paint)


def unpremultiplied(pixels: Pixels) -> Pixels:
    image = skia.Image.fromarray(pixels, alphaType=skia.kPremul_AlphaType)
    return np.asarray(image.toarray(colorType=skia.kRGBA_8888_ColorType, alphaType=skia.kUnpremul_AlphaType))


def own_ink(element: Element, fonts: FontSet) -> paths.Bounds:
    """Bounds of all that the element paints, in its own frame."""
    if isinstance(element, Text):
        return layout.ink_bounds(element, fonts)
    if isinstance(element, Shape):
        return geometry.stroke_bounds(element)
    return 0, 0, element.width, element.height


def canvas_ink(element: Element, fonts: FontSet) -> paths.Bounds:
    return paths.bounds(paths.transformed(paths.rect(*own_ink(element, fonts)), geometry.placement(element)))


def draw(
    canvas: skia.Canvas, element: Element, uris: Mapping[str, str], fonts: FontSet, hard_from: float = math.inf
) -> None:
    """Areas and strokes at least `hard_from` thick get hard edges, so that two which abut leave no seam."""
    smooth = min(element.width, element.height) < hard_from
    depth = canvas.save()
    canvas.concat(paths.to_matrix(geometry.placement(element)))
    if element.clip:
        canvas.clipPath(paths.parse(element.clip), doAntiAlias=smooth)
    if isinstance(element, Image | Raster):
        if element.width and element.height:
            paint = picture_paint(canvas, element, uris[element.asset])
            paint.setAntiAlias(smooth)
            canvas.drawRect(skia.Rect.MakeWH(element.width, element.height), paint)
    else:
        if element.opacity < 1:  # as one, so that a fill does not show through its stroke
            x, y, width, height = own_ink(element, fonts)
            canvas.saveLayer(
                skia.Rect.MakeXYWH(x, y, width, height).makeOutset(2, 2), skia.Paint(Alphaf=element.opacity)
            )
        if isinstance(element, Shape):
            _draw_shape(canvas, element, hard_from)
        else:
            for color, path in layout.outlines(element, fonts):
                canvas.drawPath(path, skia.Paint(Color4f=skia.Color4f(*to_rgba(color)), AntiAlias=True))
    canvas.restoreToCount(depth)


def picture_paint(canvas: skia.Canvas, element: Image | Raster, uri: str) -> skia.Paint:
    """Fills the element's box, on a canvas that is in its own frame."""
    crop = (element.crop if isinstance(element, Image) else None) or Crop()
    frame = Transform().scale(element.width / crop.width, element.height / crop.height).translate(-crop.x, -crop.y)
    picture = _evened(uri, canvas.getTotalMatrix(), frame.xx, frame.yy)
    matrix = paths.to_matrix(frame.scale(1 / picture.width(), 1 / picture.height()))
    shader = picture.makeShader(skia.TileMode.kClamp, skia.TileMode.kClamp, _SAMPLING, matrix)
    paint = skia.Paint(Shader=shader, AntiAlias=True, Alphaf=element.opacity)
    if isinstance(element, Raster) and element.blend != "normal":
        paint.setBlendMode(getattr(skia.BlendMode, "k" + element.blend.title().replace("-", "")))
    return paint


def _evened(uri: str, view: skia.Matrix, width: float, height: float) -> skia.Image:
    """The picture, made to shrink alike both ways: mipmaps blur each axis as much as the more squeezed one needs."""
    picture = assets.load(uri)
    across = min(1, math.hypot(view.getScaleX(), view.getSkewY()) * width / picture.width())
    down = min(1, math.hypot(view.getSkewX(), view.getScaleY()) * height / picture.height())
    if (milder := max(across, down)) <= _EVEN_ENOUGH * min(across, down):
        return picture
    sides = picture.width() * across / milder, picture.height() * down / milder
    return assets.load_resized(uri, *(max(1, round(side)) for side in sides))


def _draw_shape(canvas: skia.Canvas, shape: Shape, hard_from: float) -> None:
    path = geometry.outline(shape)
    if shape.fill and shape.shape != "line":
        canvas.drawPath(path, _paint(shape.fill, shape, min(shape.width, shape.height) < hard_from))
    if shape.stroke and shape.stroke.width:
        canvas.drawPath(
            stroke_outline(path, shape.stroke), _paint(shape.stroke.color, shape, shape.stroke.width < hard_from)
        )


def stroke_outline(path: skia.Path, stroke: Stroke, miter_limit: float = 4, dash_offset: float = 0) -> skia.Path:
    """The area that a stroke covers. Skia would draw a thin stroke as a hairline, which has the wrong weight."""
    pen = skia.Paint(Style=skia.Paint.kStroke_Style, StrokeWidth=stroke.width, StrokeMiter=miter_limit)
    pen.setStrokeCap(getattr(skia.Paint, f"k{stroke.cap.title()}_Cap"))
    pen.setStrokeJoin(getattr(skia.Paint, f"k{stroke.join.title()}_Join"))
    if sum(stroke.dash) > math.hypot(*paths.bounds(path)[2:]) / _MOST_DASHES:
        pen.setPathEffect(skia.DashPathEffect.Make(list(stroke.dash) * 2, dash_offset))
    area = skia.Path()
    pen.getFillPath(path, area, None, 4)
    return area


def _paint(paint: Paint, shape: Shape, smooth: bool) -> skia.Paint:
    if not isinstance(paint, Gradient):
        return skia.Paint(Color4f=skia.Color4f(*to_rgba(paint)), AntiAlias=smooth)
    stops = {
        "colors": [skia.Color(*(round(255 * channel) for channel in to_rgba(stop.color))) for stop in paint.stops],
        "positions": [stop.offset for stop in paint.stops],
        "localMatrix": paths.to_matrix(geometry.unit_frame(shape).transform(geometry.gradient_frame(paint))),
    }
    if paint.type == "radial":
        return skia.Paint(Shader=skia.GradientShader.MakeRadial((0, 0), 1, **stops), AntiAlias=smooth)
    return skia.Paint(Shader=skia.GradientShader.MakeLinear([(0, 0), (1, 0)], **stops), AntiAlias=smooth)
