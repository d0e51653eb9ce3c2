"""An XCF file as a design."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cache, reduce

import numpy as np
import skia
from fontTools.misc.transform import Transform

from bridge import limits
from bridge.design import Design, Element, Image, Raster, Shape, assets, color, geometry, paths, render
from bridge.design.assets import Pixels
from bridge.design.model import PAINT
from bridge.errors import InvalidDesign, TooLarge
from bridge.formats.context import Builder, NeedsPixels, NotDrawnYet, PendingRaster, ReadContext
from bridge.formats.xcf import flats, mixing, outlines, parasite, tiles
from bridge.formats.xcf.decode import decode
from bridge.formats.xcf.flats import Sides
from bridge.formats.xcf.layers import (
    LEGACY_BLENDS,
    MODERN_BLENDS,
    NORMAL,
    NORMAL_LEGACY,
    PASS_THROUGH,
    Layer,
    Picture,
    Plane,
)
from bridge.formats.xcf.lettering import read_text
from bridge.formats.xcf.pango import SPACER, has_ink
from bridge.formats.xcf.pictures import aligned
from bridge.formats.xcf.recovery import Recovery, moved
from bridge.formats.xcf.typeset import Typeset

_CLEAR = "#ffffff00"
_LUMINANCE = np.array([0.2126, 0.7152, 0.0722])
_MOST_DRAWN_BY_GIMP = 40
_MOST_FADED_AS_ONE = 100  # elements of a group; each is cut by all above it


def read_xcf(data: bytes, context: ReadContext) -> Design:
    context.page_index(1)
    picture = decode(data)
    return _LayerReader(data, picture, Builder(context, picture.width, picture.height)).design()


@dataclass(frozen=True)
class _Mask:
    x: int
    y: int
    plane: Plane

    def over(self, layer: Layer) -> Plane:
        return _window(self.plane, layer.x - self.x, layer.y - self.y, layer.width, layer.height)


def _window(plane: Plane, x: int, y: int, width: int, height: int) -> Plane:
    """Zero beyond the plane's edges."""
    out = np.zeros((height, width), np.uint8)
    part = plane[max(0, y) : max(0, y + height), max(0, x) : max(0, x + width)]
    out[max(0, -y) :, max(0, -x) :][: part.shape[0], : part.shape[1]] = part
    return out


def _times(first: Plane, second: Plane) -> Plane:
    return np.asarray((first.astype(np.uint16) * second + 127) // 255, np.uint8)


def _masked(layer: Layer, mask: Plane | None) -> Pixels:
    pixels = layer.pixels()
    return pixels if mask is None else np.dstack([pixels[..., :3], _times(pixels[..., 3], mask)])


def _all(layers: Sequence[Layer]) -> Iterator[Layer]:
    """In the order in which they are drawn, each group after its members."""
    for layer in layers:
        yield from _all(layer.members or ())
        yield layer


class _LayerReader:
    def __init__(self, data: bytes, picture: Picture, builder: Builder) -> None:
        self._data, self._picture, self._builder = data, picture, builder
        self._fonts, self._recovery = builder.context.fonts, Recovery(builder)
        self._backdrop = mixing.Backdrop(builder)
        self._at_bottom, self._drawings_left = True, _MOST_DRAWN_BY_GIMP

    def design(self) -> Design:
        self._builder.background = _CLEAR
        self._add(self._picture.layers, 1, ())
        return self._builder.finish()

    def _add(self, layers: Sequence[Layer], opacity: float, masks: tuple[_Mask, ...]) -> None:
        for layer in layers:
            far_away = max(abs(layer.x) + layer.width, abs(layer.y) + layer.height) > limits.COORDINATE / 2
            if far_away or not (layer.visible and layer.opacity):
                continue
            if self._at_bottom and layer.members is None:  # there is nothing to blend with
                layer = replace(layer, mode=NORMAL_LEGACY, cuts_backdrop=False, mixes_linearly=False)
            if (reason := _beyond_design(layer, self._picture)) and self._add_as_gimp_draws(layer, reason):
                continue
            own = (*masks, _Mask(layer.x, layer.y, layer.mask())) if layer.mask else masks
            if layer.members is not None:
                first = len(self._builder.items)
                self._add(layer.members, opacity * layer.opacity, own)
                if layer.opacity < 1 and len(layer.members) > 1:
                    self._fade_as_one(layer, first, opacity * layer.opacity)
                continue
            self._add_layer(replace(layer, pixels=cache(layer.pixels), opacity=opacity * layer.opacity), own)

    def _fade_as_one(self, group: Layer, first: int, opacity: float) -> None:
        """The elements from `first` on each have the group's opacity, but must not show through each other."""
        items = self._builder.items
        members = [each for each in items[first:] if not isinstance(each, PendingRaster)]
        with suppress(paths.TooIntricate):
            if len(members) <= _MOST_FADED_AS_ONE:
                items[first:] = list(self._apart(members, opaque_from=opacity - 0.01))
                return

        def paint(canvas: skia.Canvas) -> None:
            for member in members:
                whole = member.but(opacity=min(1, member.opacity / opacity))
                render.draw(canvas, whole, self._builder.assets.uris, self._fonts)

        pixels = render.unpremultiplied(render.painted(self._picture.width, self._picture.height, paint))
        rasters = self._recovery.raster(pixels, self._reason(group, "a large translucent group"), self._words(group))
        items[first:] = [raster.but(opacity=round(opacity, 4)) for raster in rasters]

    def _add_layer(self, layer: Layer, masks: tuple[_Mask, ...]) -> None:
        mask = reduce(_times, (each.over(layer) for each in masks)) if masks else None
        if mask is not None and not mask.any():
            return
        layer.pixels()  # a damaged file is refused, and not taken for a layer that is hard to read
        try:
            elements = self._as_shown(layer, mask, self._elements(layer, mask))
        except TooLarge:
            raise
        except (NeedsPixels, ValueError, ArithmeticError) as cause:
            reason = self._reason(layer, str(cause).splitlines()[0])
            elements = self._as_shown(layer, mask, self._raster(layer, mask, reason))
        for element in elements:
            self._builder.add(moved(element, layer.x, layer.y))
            self._at_bottom = False

    def _as_shown(self, layer: Layer, mask: Plane | None, elements: list[Element]) -> list[Element]:
        """With the layer's opacity, and looking as its way of mixing makes them look."""
        opacity, known = layer.opacity, self._builder.context.assets
        own_pixels = [each for each in elements if isinstance(each, Image | Raster) and each.asset not in known]
        mixes = layer.mixes_linearly and (opacity < 1 or own_pixels)
        if mixes and (mixed := mixing.as_srgb(_masked(layer, mask), opacity, layer, self._backdrop)):
            if not own_pixels or any(isinstance(each, Image) and each.asset in known for each in elements):
                opacity = round(mixed[1], 2) if opacity < 1 else 1
            elif opacity == 1 and mask is None and isinstance(elements[-1], Image):
                elements = self._recovery.unknown(mixed[0])  # only its soft edges change
            else:
                last = own_pixels[-1]
                reason = last.reason if isinstance(last, Raster) else "a layer that is mixed in linear light"
                return self._recovery.raster(mixed[0], reason, self._words(layer))
            if opacity != layer.opacity:
                self._builder.warn(
                    f"the layer {layer.name!r:.40} is mixed in linear light; "
                    f"its opacity of {layer.opacity:.0%} looks like {opacity:.0%}, and is read as that"
                )
        if opacity < 1 and len(elements) > 1:
            elements = self._raster(layer, mask, PAINT) if _has_paint_only(elements) else list(self._apart(elements))
        return [element.but(opacity=round(element.opacity * opacity, 4)) for element in elements]

    def _apart(self, elements: list[Element], opaque_from: float = 0) -> Iterator[Element]:
        """Each without what later ones hide of it, which would show once they are all made translucent."""
        holes = [
            self._outline(element.but(opacity=1) if opaque_from else element)
            if element.opacity >= opaque_from
            else skia.Path()
            for element in elements[1:]
        ]
        for index, element in enumerate(elements):
            x, y, width, height = render.canvas_ink(element, self._fonts)
            whole = window = paths.rect(x - 1, y - 1, width + 2, height + 2)
            for hole in holes[index:]:
                if whole.getBounds().intersects(hole.getBounds()):
                    window = paths.combine(window, hole, skia.PathOp.kDifference_PathOp)
            if kept := element if window is whole else self._clipped(element, window):
                yield kept

    def _outline(self, element: Element) -> skia.Path:
        if isinstance(element, Shape):
            return outlines.canvas_outline(element)
        x, y, width, height = map(round, render.canvas_ink(element, self._fonts))
        view = Transform().translate(-x, -y)
        alpha = render.sprite(element, self._builder.assets.uris, self._fonts, view, (width + 1, height + 1))[..., 3]
        outline = outlines.traced((alpha > 127) * np.uint8(255)) or skia.Path()
        outline.offset(x, y)
        return outline

    def _elements(self, layer: Layer, mask: Plane | None) -> list[Element]:
        """In the layer's own pixels, and without its opacity."""
        if blend := (LEGACY_BLENDS | MODERN_BLENDS).get(layer.mode):
            reason = self._reason(layer, f"the blend mode {blend}")
            return [raster.but(blend=blend) for raster in self._raster(layer, mask, reason)]
        window, typeset = None if mask is None or mask.min() == 255 else _mask_outline(mask), self._typeset(layer)
        found = [read_text(typeset, layer)] if typeset else self._painted(layer, window is None)
        return [kept for element in found if element and (kept := self._clipped(element, window))]

    def _reason(self, layer: Layer, cause: str) -> str:
        """Paint stays paint, whatever it is masked, blended or filtered with."""
        leaves = [each for each in _all([layer]) if each.visible and each.members is None]
        return cause if any(each.text or not self._recovery.is_paint(each.pixels()) for each in leaves) else PAINT

    def _raster(self, layer: Layer, mask: Plane | None, reason: str) -> list[Element]:
        return self._recovery.raster(_masked(layer, mask), reason, self._words(layer))

    def _typeset(self, layer: Layer) -> Typeset | None:
        if layer.text is None:
            return None
        try:
            settings = parasite.parse(layer.text, self._picture.resolution)
            if self._picture.grey:  # the settings keep their colours
                settings = replace(settings, runs=tuple(run.but(color=_grey(run.color)) for run in settings.runs))
            return Typeset(settings, self._fonts) if any(map(has_ink, settings.text)) else None
        except TooLarge:
            raise
        except (ValueError, ArithmeticError) as error:
            self._builder.warn(f"the text layer {layer.name!r:.40} is read as pixels: {str(error).splitlines()[0]}")
            return None

    def _words(self, layer: Layer) -> str:
        typesets = (self._typeset(each) for each in _all([layer]) if each.visible)
        return "\n".join(typeset.settings.text.replace(SPACER, "") for typeset in typesets if typeset)

    def _painted(self, layer: Layer, unmasked: bool) -> list[Element]:
        pixels, (width, height) = layer.pixels(), (self._picture.width, self._picture.height)
        if not pixels[..., 3].any():
            return []
        fills_canvas = max(layer.x, layer.y, width - layer.x - layer.width, height - layer.y - layer.height) <= 0
        if self._at_bottom and fills_canvas and unmasked and layer.opacity == 1:
            # A picture that overhangs the canvas is no background, unless it is of one colour.
            same_size = (layer.width, layer.height) == (width, height)
            if (same_size or np.ptp(flats.packed(pixels)) == 0) and (found := self._recovery.background(pixels)):
                self._builder.background, self._at_bottom = found[0], False
                return found[1]
        # A selection ends at the canvas's edges even where the layer goes on, so a shape may be cut there.
        rows, columns = outlines.bounds_of(pixels[..., 3])
        edges = -layer.y, height - layer.y, -layer.x, width - layer.x
        ink, whole = (rows.start, rows.stop, columns.start, columns.stop), (0, layer.height, 0, layer.width)
        top, bottom, left, right = (
            edge if edge == at else end for edge, at, end in zip(edges, ink, whole, strict=True)
        )
        cut: Sides = top == edges[0], bottom == edges[1], left == edges[2], right == edges[3]
        found_in = self._recovery.layer(np.ascontiguousarray(pixels[top:bottom, left:right]), cut)
        return [moved(element, left, top) for element in found_in]

    def _clipped(self, element: Element, window: Shape | skia.Path | None) -> Element | None:
        if isinstance(window, Shape):
            window = aligned(window, element.rotation)
        kept = geometry.clipped(element, window, render.own_ink(element, self._fonts))
        if isinstance(kept, Image) and element.width - kept.width < 0.5 > element.height - kept.height:
            return element.but(clip=kept.clip)  # the mask was not meant to crop it
        return kept

    def _add_as_gimp_draws(self, layer: Layer, reason: str) -> bool:
        """Adds what the layer changes in GIMP's own picture of the canvas, or warns that this cannot be had."""
        context, pictures, cause = self._builder.context, [], ""
        self._drawings_left -= 1
        try:
            if self._drawings_left >= 0 and context.has_app("gimp"):
                # Numbers run from the top. A group's own is lower than its members', so it must not be hidden.
                layers = _all(self._picture.layers)
                above = [each.number for each in layers if each.number < layer.number and each.members is None]
                pictures = context.ask_app("gimp", self._data, hidden=[[*above, layer.number], above])
        except NotDrawnYet:
            return True
        except InvalidDesign:
            self._drawings_left, cause = 0, ", and the installed version cannot open this file"
        if not pictures:
            self._builder.warn(f"the layer {layer.name!r:.40} is approximate: it takes GIMP to draw {reason}{cause}")
            return False
        before, after = map(assets.decode, pictures)
        for element in self._recovery.raster(_changes(before, after), self._reason(layer, reason), self._words(layer)):
            self._builder.add(element)
            self._at_bottom = False
        return True


def _grey(css: str) -> str:
    """The grey of the same lightness."""
    *rgb, alpha = color.to_rgba(css)
    level = float(tiles.from_linear(tiles.to_linear(np.array(rgb)) @ _LUMINANCE))
    return color.to_hex(level, level, level, alpha)


def _has_paint_only(elements: list[Element]) -> bool:
    return {element.type for element in elements} in ({"raster"}, {"raster", "shape"})


def _changes(before: Pixels, after: Pixels) -> Pixels:
    """Pixels that turn one picture into the other. Where that takes erasing, they are as the canvas shows: on white."""
    changed, out = (before != after).any(axis=-1), after.copy()
    covering = changed & (before[..., 3] > 0)
    alpha = after[covering, 3:] / 255
    out[covering] = np.rint(np.append(after[covering, :3] * alpha + 255 * (1 - alpha), alpha * 0 + 255, axis=1))
    out[~changed] = 0
    return out


def _beyond_design(layer: Layer, picture: Picture) -> str:
    """What only GIMP can draw."""
    if picture.indexed and (layer.mask or layer.opacity < 1 or layer.mode not in (NORMAL, NORMAL_LEGACY, PASS_THROUGH)):
        return "colours that are mixed and then fitted to a palette"
    if layer.filtered:
        return "a filter"
    if layer.cuts_backdrop:
        return "a composite mode"
    if layer.members is None:
        return "" if layer.mode in (NORMAL, NORMAL_LEGACY, *LEGACY_BLENDS) else "a blend mode"
    blends = any(each.visible and each.mode not in (NORMAL, NORMAL_LEGACY) for each in layer.members)
    if layer.mode == PASS_THROUGH:
        return ""
    return "a blend mode in a group" if blends or layer.mode not in (NORMAL, NORMAL_LEGACY) else ""


def _mask_outline(mask: Plane) -> Shape | skia.Path:
    if (outline := flats.outline_in(mask, (False,) * 4) or outlines.traced(mask)) is None:
        raise NeedsPixels("a soft mask")
    return outline
