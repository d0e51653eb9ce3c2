"""A design as an XCF file: a background, then one layer for each element."""

from __future__ import annotations

import math
from collections.abc import Callable
from dataclasses import replace

import numpy as np
import skia
from fontTools.misc.transform import Transform

from bridge import limits
from bridge.design import Design, Element, Image, Raster, Shape, Text, assets, color, geometry, paths, render
from bridge.design.color_names import name_of
from bridge.design.fonts import FontSet
from bridge.design.model import Crop
from bridge.formats.xcf import parasite
from bridge.formats.xcf.encode import encode
from bridge.formats.xcf.layers import LEGACY_BLENDS, MODERN_BLENDS, NORMAL_LEGACY, Layer, Picture, Plane
from bridge.formats.xcf.pango import has_ink
from bridge.formats.xcf.text_box import with_room
from bridge.formats.xcf.text_writer import set_text

_MODES = {blend: mode for mode, blend in (MODERN_BLENDS | LEGACY_BLENDS).items()}
_LARGEST_UNCROPPED = 24_000_000  # pixels; a larger layer keeps only what shows


def write_xcf(design: Design, fonts: FontSet) -> bytes:
    """GIMP has no shapes and stores no angles, so all but upright text is written as the pixels that it would leave."""
    width, height = render.pixel_size(design)
    assets.check_size(width, height, "the canvas")
    shade = np.rint(np.multiply(color.to_rgba(design.background), 255)).astype(np.uint8)
    depth = 3 if shade[3] == 255 else 4  # without alpha, erasing leaves a colour and not a hole
    layers = [Layer("Background", 0, 0, width, height, lambda: np.broadcast_to(shade[:depth], (height, width, depth)))]
    return encode(Picture(width, height, [*layers, *filter(None, element_layers(design, fonts))]))


def element_layers(design: Design, fonts: FontSet) -> list[Layer | None]:
    """None for an element that leaves no pixel."""
    painter = _Painter(design, fonts, render.pixel_size(design))
    return [painter.layer(element) for element in design.elements]


def shape_name(shape: Shape) -> str:
    """What a person would call its layer."""
    paint = (shape.fill if shape.shape != "line" else None) or (shape.stroke.color if shape.stroke else "#000000")
    noun = {"rect": "rectangle", "path": "shape"}.get(shape.shape, shape.shape)
    if noun == "rectangle" and not shape.fill:
        noun = "frame"
    elif abs(shape.width - shape.height) < 1:
        noun = {"rectangle": "square", "ellipse": "circle"}.get(noun, noun)
    return f"{name_of(paint if isinstance(paint, str) else paint.stops[0].color).capitalize()} {noun}"


class _Painter:
    def __init__(self, design: Design, fonts: FontSet, size: tuple[int, int]) -> None:
        self._design, self._fonts, self._size = design, fonts, size
        self._texts: list[paths.Bounds] = []  # of the letters so far

    def layer(self, element: Element) -> Layer | None:
        element = self._on_whole_pixels(element)
        if isinstance(element, Text):
            return self._text(element)
        if isinstance(element, Image):
            return self._image(element)
        opacity = element.opacity
        if isinstance(element, Raster):
            layer = self._pixels("Pixels", element.but(blend="normal"))
            return layer and replace(layer, opacity=opacity, mode=_MODES.get(element.blend, NORMAL_LEGACY))
        if isinstance(element.fill, str) and not element.stroke:
            opacity *= color.alpha_of(element.fill)
            element = element.but(fill=element.fill[:7])
        layer = self._pixels(shape_name(element), element)
        return layer and replace(layer, opacity=opacity)

    def _on_whole_pixels(self, element: Element) -> Element:
        """A canvas has a whole number of pixels, so one that had not is stretched a little."""
        across, down = self._size[0] / self._design.width, self._size[1] / self._design.height
        zoom = 1 if isinstance(element, Text) or element.clip else math.sqrt(across * down)
        width, height = element.width * zoom, element.height * zoom
        x, y = (element.x + element.width / 2) * across, (element.y + element.height / 2) * down
        return element.but(x=x - width / 2, y=y - height / 2, width=width, height=height)

    def _drawn(self, name: str, bounds: paths.Bounds, draw: Callable[[skia.Canvas], object]) -> Layer | None:
        x, y, width, height = bounds
        reach = int(limits.COORDINATE) if width * height <= _LARGEST_UNCROPPED else 0
        left, top = (max(-reach, math.floor(edge + 1e-3)) for edge in (x, y))
        right = min(self._size[0] + reach, math.ceil(x + width - 1e-3))
        bottom = min(self._size[1] + reach, math.ceil(y + height - 1e-3))
        if right <= left or bottom <= top:
            return None
        layer = Layer(name, left, top, right - left, bottom - top, lambda: render.unpremultiplied(_paint(layer, draw)))
        return layer

    def _pixels(self, name: str, element: Shape | Image | Raster) -> Layer | None:
        solid = element.but(opacity=1)
        return self._drawn(
            name,
            render.canvas_ink(solid, self._fonts),
            lambda canvas: render.draw(canvas, solid, self._design.assets, self._fonts),
        )

    def _image(self, image: Image) -> Layer | None:
        """The whole picture, behind a mask where it is cropped or clipped, so that the crop can be changed in GIMP."""
        crop, whole, window = image.crop or Crop(), image.but(clip=None), geometry.canvas_clip(image)
        width, height = image.width / crop.width, image.height / crop.height
        if crop != Crop() and width * height <= _LARGEST_UNCROPPED:
            frame = geometry.placement(image)
            whole = whole.but(
                **geometry.box_under(frame, (-crop.x * width, -crop.y * height, width, height)), crop=None
            )
            box = paths.transformed(paths.rect(0, 0, image.width, image.height), frame)
            window = paths.combine(box, window) if window is not None else box
        layer = self._pixels(image.asset, whole)
        return layer and _masked(replace(layer, opacity=image.opacity), window)

    def _text(self, text: Text) -> Layer | None:
        if not any(map(has_ink, text.text)):
            return None
        typeset, transform, opacity = set_text(text, self._fonts)
        upright = np.allclose(transform[:4], (1, 0, 0, 1), atol=1e-6)
        if upright:
            transform = Transform().translate(round(transform.dx), round(transform.dy))
            typeset, transform = with_room(text, typeset, transform, self._texts)
        self._texts.append(render.canvas_ink(text, self._fonts))

        def draw(canvas: skia.Canvas) -> None:
            canvas.concat(paths.to_matrix(transform))
            typeset.draw(canvas)

        bounds = paths.bounds(paths.transformed(paths.rect(0, 0, *typeset.size), transform))
        layer = self._drawn(" ".join(text.text.split())[:30], bounds, draw)
        if layer is None:
            return None
        intact = upright and (layer.width, layer.height) == typeset.size
        settings = parasite.write(typeset.settings, self._fonts)
        layer = replace(layer, opacity=opacity, text=settings, text_modified=not intact)
        return _masked(layer, geometry.canvas_clip(text))


def _paint(layer: Layer, draw: Callable[[skia.Canvas], object]) -> assets.Pixels:
    def paint(canvas: skia.Canvas) -> None:
        canvas.translate(-layer.x, -layer.y)
        draw(canvas)

    return render.painted(layer.width, layer.height, paint)


def _masked(layer: Layer, window: skia.Path | None) -> Layer:
    def mask() -> Plane:
        return _paint(layer, lambda canvas: canvas.drawPath(window, skia.Paint(AntiAlias=True)))[..., 3]

    return replace(layer, mask=mask) if window is not None else layer
