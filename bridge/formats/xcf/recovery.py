"""Says what one layer's pixels are: text, pictures, flat shapes, or just pixels."""

from __future__ import annotations

from collections.abc import Iterator

import numpy as np
from scipy import ndimage

from bridge.design import Element, Image, Raster, assets, geometry, render
from bridge.design.assets import Pixels
from bridge.formats.context import Builder
from bridge.formats.xcf import flats, registration
from bridge.formats.xcf.flats import Sides
from bridge.formats.xcf.pictures import Finder, Match
from bridge.formats.xcf.registration import Flags, Ink

_PAINTED = "painted or filtered pixels"
_LARGEST_STUDIED = 25_000_000  # pixels; a larger layer is taken as it is
_MOST_PIECES = 200
_MOST_PICTURES = 12  # looked for among the pieces of one layer
_MOST_UNDER_PAINT = 3  # shapes on a picture, where there is other paint too
_GROUND_SHARE = 0.1  # of the border


def moved(element: Element, dx: float, dy: float) -> Element:
    return element.but(x=round(element.x + dx, 4), y=round(element.y + dy, 4))


def _only(pixels: Pixels, kept: Flags) -> Pixels:
    return np.asarray(flats.packed(pixels) * kept).view(np.uint8).reshape(pixels.shape)


class Recovery:
    """Elements come back in the layer's own pixels, bottom first."""

    def __init__(self, builder: Builder) -> None:
        self._builder, self._known = builder, builder.context.assets
        self._finder = Finder(self._known, builder.context.fonts)

    def raster(self, pixels: Pixels, reason: str, text: str = "") -> list[Element]:
        if not (trimmed := assets.trim(pixels)):
            return []
        x, y, pixels = trimmed
        asset = self._builder.assets.add(assets.encode_png(pixels))
        return [Raster(asset=asset, x=x, y=y, width=pixels.shape[1], height=pixels.shape[0], reason=reason, text=text)]

    def layer(self, pixels: Pixels, cut: Sides) -> list[Element]:
        if pixels[..., 0].size > _LARGEST_STUDIED:
            return self.unknown(pixels)
        shape = flats.single_shape(pixels, cut)
        ink = Ink(registration.premultiplied(pixels)) if self._known else None
        whole = ink and self._finder.whole(ink, loosely=not shape)
        if whole and whole.painted_over is None:  # even if the asset is itself a flat shape
            return self._matched(whole, pixels, cut)
        if shape:
            return [shape]
        visible = pixels[..., 3] > 0
        if not whole and (shapes := self._all_shapes(pixels, visible, cut)):
            return shapes
        if ink is None:
            return self.unknown(pixels)
        # A crop of a picture can pass for all of it with some parts painted over.
        if match := self._finder.part(ink, cut) or whole:
            return self._matched(match, pixels, cut)
        return self._pieces(pixels, visible, cut)

    def background(self, pixels: Pixels) -> tuple[str, list[Element]] | None:
        """The colour of a layer that fills the canvas, and what was put into it; None if it has no such colour."""
        values, cut = flats.packed(pixels), (True, True, True, True)
        if (values == values[0, 0]).all():
            return flats.hex_of(int(values[0, 0])), []
        if values.size > _LARGEST_STUDIED or pixels[..., 3].min() < 255:
            return None
        ink = Ink(pixels)
        if self._known and (match := self._finder.whole(ink)):
            match = (match.painted_over is not None and self._finder.part(ink, cut)) or match
            return "#ffffff", self._matched(match, pixels, cut)
        border = np.concatenate([values[0], values[-1], values[:, 0], values[:, -1]])
        shades, counts = np.unique(border, return_counts=True)
        grounds = [int(shades[i]) for i in np.argsort(-counts)[:3] if counts[i] >= _GROUND_SHARE * border.size]
        grounds.sort(key=lambda ground: -np.count_nonzero(values == ground))
        # A disc that touches three sides may leave its ground less room than it has itself.
        plain = [(ground, self._all_shapes(pixels, values != ground, cut, ground)) for ground in grounds]
        if plain := [(ground, shapes) for ground, shapes in plain if shapes]:
            ground, shapes = min(plain, key=lambda option: len(option[1]))
            return flats.hex_of(ground), shapes
        if not grounds or not self._known:
            return None
        ground = max(grounds, key=lambda ground: np.count_nonzero(border == ground))
        return flats.hex_of(ground), self._pieces(pixels, values != ground, cut, ground)

    def _matched(self, match: Match, pixels: Pixels, cut: Sides) -> list[Element]:
        self._builder.assets.uris[match.image.asset] = self._known[match.image.asset]
        if match.painted_over is None or not match.painted_over.any():
            return [match.image]
        # Paint is told from the picture only where the two differ much; a flat fill is known by its colour.
        values = flats.packed(pixels)
        shades, counts = np.unique(values[match.painted_over], return_counts=True)
        filled = np.isin(values, shades[counts >= max(50, 0.02 * counts.sum())])
        changed = ndimage.binary_propagation(filled & match.painted_over, mask=filled) | match.painted_over
        peeled = flats.peel(pixels, changed, cut)
        if peeled.rest.any() and len(peeled.shapes) > _MOST_UNDER_PAINT:
            peeled = flats.Peeled([], changed)
        return [match.image, *peeled.shapes, *self.raster(_only(pixels, peeled.rest), _PAINTED)]

    def _all_shapes(self, pixels: Pixels, wanted: Flags, cut: Sides, ground: int | None = None) -> list[Element]:
        """Nothing, unless shapes explain all that is wanted."""
        if not flats.has_few_colors(pixels, wanted):
            return []
        found: list[Element] = []
        for x, y, window, piece, sides in _split(wanted, cut):
            peeled = flats.peel(pixels[window], piece, sides, ground, partly=False)
            if peeled.rest.any():
                return []
            found += (moved(shape, x, y) for shape in peeled.shapes)
        return found

    def _pieces(self, pixels: Pixels, wanted: Flags, cut: Sides, ground: int | None = None) -> list[Element]:
        """Each connected piece by itself. What stays unexplained becomes one raster."""
        found, rest, searches = list[Element](), np.zeros_like(wanted), 0
        for x, y, window, piece, sides in _split(wanted, cut):
            part = np.ascontiguousarray(pixels[window])
            peeled = flats.peel(part, piece, sides, ground)
            elements: list[Element] = list(peeled.shapes)
            if peeled.rest.sum() > 1000 and (searches := searches + 1) <= _MOST_PICTURES:
                for under, area in (([], piece), (elements, peeled.rest))[: 1 + bool(elements)]:
                    solid = area if ground is None else ndimage.binary_fill_holes(area)
                    ink = Ink(registration.premultiplied(_only(part, solid)))
                    if match := self._finder.whole(ink, loosely=False) or self._finder.part(ink, sides):
                        elements, peeled.rest = [*under, *self._matched(match, part, sides)], np.zeros_like(piece)
                        break
            found += (moved(element, x, y) for element in elements)
            rest[window] |= peeled.rest
        return [*found, *self.raster(_only(pixels, rest), _PAINTED)]

    def unknown(self, pixels: Pixels) -> list[Element]:
        """With no assets to compare with, the layer is its own picture; turned back, if it is a turned rectangle."""
        height, width = pixels.shape[:2]
        box = {"x": 0.0, "y": 0.0, "width": width, "height": height}
        shape = flats.outline_in(pixels[..., 3], (False,) * 4) if width * height <= _LARGEST_STUDIED else None
        if shape and shape.shape == "rect" and not shape.radius and min(shape.width, shape.height) > 4:
            box = shape.model_dump(include={*box, "rotation"})
            size = round(shape.width), round(shape.height)
            inset = 1.0 if shape.rotation else 0  # the outermost pixels are mixed with their surroundings
            frame = geometry.placement(shape).translate(inset, inset)
            frame = frame.scale((shape.width - 2 * inset) / size[0], (shape.height - 2 * inset) / size[1])
            draw = registration.image_drawer(assets.to_skia(pixels))
            pixels = render.unpremultiplied(registration.drawn(draw, frame.inverse(), size))
        return [Image(asset=self._builder.assets.add(assets.encode_png(pixels)), **box)]


def _split(wanted: Flags, cut: Sides) -> Iterator[tuple[int, int, tuple[slice, slice], Flags, Sides]]:
    """Connected pieces, each with its place, its window, its pixels in that window, and its cut sides."""
    labels, count = ndimage.label(wanted, flats.AROUND)
    if count > _MOST_PIECES:
        labels = wanted.astype(np.uint8)
    height, width = wanted.shape
    for label, (rows, columns) in enumerate(ndimage.find_objects(labels), 1):
        x, y = max(0, columns.start - 4), max(0, rows.start - 4)
        window = slice(y, rows.stop + 4), slice(x, columns.stop + 4)
        touching = rows.start == 0, rows.stop == height, columns.start == 0, columns.stop == width
        top, bottom, left, right = (is_cut and touches for is_cut, touches in zip(cut, touching, strict=True))
        yield x, y, window, labels[window] == label, (top, bottom, left, right)
