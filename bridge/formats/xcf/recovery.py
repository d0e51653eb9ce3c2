"""Says what one layer's pixels are: pictures, flat shapes, or paint."""

from __future__ import annotations

import hashlib
import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field

import numpy as np
import skia
from scipy import ndimage

from bridge.design import Design, Element, Image, Raster, Shape, assets, color, fidelity, geometry, paths, render
from bridge.design.assets import Pixels
from bridge.design.model import PAINT
from bridge.formats.context import Builder
from bridge.formats.xcf import flats, registration
from bridge.formats.xcf.differences import differing, distance, extremes, largest, smooth_in, without_specks
from bridge.formats.xcf.flats import Sides
from bridge.formats.xcf.merged.separation import Separated, separate
from bridge.formats.xcf.outlines import canvas_outline, coverage_of, grown
from bridge.formats.xcf.pictures import Finder, PictureMatch
from bridge.formats.xcf.registration import Flags, Ink

_ALTERED = "a picture that was filtered or distorted"
_LARGEST_STUDIED = 25_000_000  # pixels; a larger layer is taken as it is
_LARGEST_SEPARATED = 9_000_000
_READINGS_KEPT, _BYTES_KEPT = 256, 50_000_000
_WHITE = 0xFFFFFFFF
_MOST_PIECES, _MOST_CROPS = 200, 4
_MOST_STUDIED_PIECES = 24  # where not all are shapes
_MOST_UNDER_PAINT = 3  # shapes in a piece that has other paint too
_FRINGE = 300  # pixels
_STRAY = 40  # pixels, as are left where edges cross
_NEAR_GROUND, _STEEP = 8, 16  # 8-bit levels
_MARGIN = 6  # pixels around a layer, so that a blur that runs to its edge shows
_MOST_RETOUCHED = 0.05  # of a picture
_GROUND_SHARE = 0.1  # of the border


def moved(element: Element, dx: float, dy: float) -> Element:
    return element.but(x=round(element.x + dx, 4), y=round(element.y + dy, 4))


def _only(pixels: Pixels, kept: Flags) -> Pixels:
    return np.asarray(flats.packed(pixels) * kept).view(np.uint8).reshape(pixels.shape)


@dataclass
class _Reading:
    ground: str | None
    elements: list[Element]
    uris: dict[str, str] = field(default_factory=dict)


# A dense reward reads the same layers at every step.
_recent: dict[tuple[object, ...], _Reading] = {}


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
        def read() -> _Reading:
            match found := self._layer(pixels, cut):
                case [Image() as image] if image.asset in self._known and (patch := self._retouching(image, pixels)):
                    found = [image, *patch]
                case [Image() as image] if image.asset in self._known and self._is_filtered(image, pixels, cut):
                    found = self.raster(pixels, _ALTERED)
            return _Reading(None, found)

        return list(self._remembered(pixels, cut, read).elements)

    def background(self, pixels: Pixels) -> tuple[str, list[Element]] | None:
        """The colour of a layer that fills the canvas, and what was put into it; None if it has no such colour."""
        values = flats.packed(pixels)
        if (values == values[0, 0]).all():
            return flats.hex_of(int(values[0, 0])), []
        found = self._remembered(pixels, None, lambda: _Reading(*self._background(pixels) or (None, [])))
        return (found.ground, list(found.elements)) if found.ground else None

    def _remembered(self, pixels: Pixels, cut: Sides | None, read: Callable[[], _Reading]) -> _Reading:
        digest = hashlib.sha1(np.ascontiguousarray(pixels).data, usedforsecurity=False).digest()
        key = digest, pixels.shape, cut, self._builder.context.folder is None, *self._known.items()
        uris = self._builder.assets.uris
        if not (found := _recent.pop(key, None)):
            found = read()
            found.uris.update({e.asset: uris[e.asset] for e in found.elements if isinstance(e, Image | Raster)})
        uris.update(found.uris)
        _recent[key] = found
        sizes = [sum(map(len, each.uris.values())) for each in list(_recent.values())]
        for index, oldest in enumerate(list(_recent)):
            if len(sizes) - index > _READINGS_KEPT or sum(sizes[index:]) > _BYTES_KEPT:
                _recent.pop(oldest, None)
        return found

    def _layer(self, pixels: Pixels, cut: Sides) -> list[Element]:
        if pixels[..., 0].size > _LARGEST_STUDIED:
            return self._own_picture(pixels) or self.raster(pixels, PAINT)
        shape = flats.single_shape(pixels, cut)
        ink = Ink(registration.premultiplied(pixels)) if self._known else None
        whole = ink and self._finder.whole(ink, loosely=not shape)
        if whole and whole.painted_over is None:  # even if the asset is itself a flat shape
            return [self._used(whole.image)]
        if shape and self._shows([shape], pixels):
            return [shape]
        visible = pixels[..., 3] > 0
        if not whole and (shapes := self._all_shapes(pixels, visible, cut)):
            return shapes
        if ink is None:
            return self._own_picture(pixels) or self._paint(pixels, visible, cut)
        # A crop of a picture can pass for all of it with some parts painted over.
        if part := self._finder.part(ink, cut):
            return [self._used(part.image)]
        if whole and (shapes := self._shapes_on(whole, pixels, cut)):
            return shapes
        if merged := self._separate(pixels):
            return self._unmerged(pixels, merged, cut)
        if whole and whole.painted_over is not None:
            return [self._used(whole.image), *self.raster(_only(pixels, whole.painted_over), PAINT)]
        return self.raster(pixels, _ALTERED) if self._finder.altered(ink) else self._paint(pixels, visible, cut)

    def _retouching(self, image: Image, pixels: Pixels) -> list[Element]:
        """A small smudge on a layer that is otherwise the asset, pixel for pixel."""
        asset = assets.load(self._known[image.asset])
        if (asset.height(), asset.width()) != pixels.shape[:2]:
            return []
        apart = distance(assets.decode(assets.from_uri(self._known[image.asset])), pixels)
        changed = apart > 0
        if apart.max() <= _NEAR_GROUND or changed.mean() > _MOST_RETOUCHED or pixels[changed, 3].min() < 255:
            return []
        return self.raster(_only(pixels, changed), PAINT)

    def _is_filtered(self, image: Image, pixels: Pixels, cut: Sides) -> bool:
        """Whether a blur or grain makes the layer less like the picture than resampling would."""
        height, width = pixels.shape[:2]
        fonts = self._builder.context.fonts
        drawn = render.painted(width, height, lambda canvas: render.draw(canvas, image, self._known, fonts))
        if distance(drawn, registration.premultiplied(pixels)).max() <= _NEAR_GROUND:
            return False
        top, bottom, left, right = (0 if side else _MARGIN for side in cut)  # the picture may go on past a cut
        alone = Design(width=left + width + right, height=top + height + bottom)
        alone = alone.but(assets=dict(self._known), elements=(moved(image, left, top),))
        shown = np.pad(pixels, ((top, bottom), (left, right), (0, 0)))
        return fidelity.measure(alone, assets.encode_png(shown), fonts)[0] < fidelity.TRUSTED

    def _background(self, pixels: Pixels) -> tuple[str, list[Element]] | None:
        values, cut = flats.packed(pixels), (True, True, True, True)
        if values.size > _LARGEST_STUDIED or pixels[..., 3].min() < 255:
            return None
        if self._known and (match := self._finder.whole(Ink(pixels), loosely=False)):
            return "#ffffff", [self._used(match.image)]
        grounds = _grounds(values)
        # A disc that touches three sides may leave its ground less room than it has itself.
        by_area = sorted(grounds, key=lambda ground: -np.count_nonzero(values == ground))
        plain = [(ground, self._all_shapes(pixels, values != ground, cut, ground)) for ground in by_area]
        if plain := [(ground, shapes) for ground, shapes in plain if shapes]:
            ground, shapes = min(plain, key=lambda option: len(option[1]))
            return flats.hex_of(ground), shapes
        if merged := self._separate(pixels):
            ground = next(filter(None, _grounds(flats.packed(merged.under))), _WHITE)
            return flats.hex_of(ground), self._unmerged(pixels, merged, cut, ground)
        if not grounds or (not self._known and self._is_picture(pixels)):
            return None
        return flats.hex_of(grounds[0]), self._paint(pixels, values != grounds[0], cut, grounds[0])

    def is_paint(self, pixels: Pixels) -> bool:
        """Whether the layer shows no picture."""
        if not self._known:
            return not self._is_picture(pixels)
        try:
            found = self.layer(pixels, (False,) * 4) if pixels[..., 3].any() else []
        except paths.TooIntricate:  # the outline of a picture
            return False
        return all(isinstance(each, Shape) or (isinstance(each, Raster) and each.reason == PAINT) for each in found)

    def _used(self, image: Image) -> Image:
        self._builder.assets.uris[image.asset] = self._known[image.asset]
        return image

    def _separate(self, pixels: Pixels) -> Separated | None:
        if not self._known or pixels[..., 0].size > _LARGEST_SEPARATED or _is_smooth(pixels):
            return None
        return separate(pixels, self._known, self._builder.context.fonts)

    def _unmerged(self, pixels: Pixels, merged: Separated, cut: Sides, ground: int | None = None) -> list[Element]:
        found = self._paint(merged.under, _beyond(merged, ground), cut, ground, merged.inexact)
        for placed in merged.pictures:
            found += [self._used(placed.image), *(moved(e, *placed.corner) for e in self.raster(placed.over, PAINT))]
        # Where translucent things lie on each other, a guess at what is under one may show.
        drawn = self._drawn(found, pixels, ground)
        wrong = differing(drawn, registration.premultiplied(pixels)) & (pixels[..., 3] == 255)
        if wrong.any():
            found += self.raster(_only(pixels, without_specks(wrong, smooth_in(drawn))), PAINT)
        return [element for element in found if not self._is_fringe(element, found, pixels, ground)]

    def _is_fringe(self, element: Element, found: Sequence[Element], pixels: Pixels, ground: int | None) -> bool:
        """A few pixels of paint that only make up for how a picture's edge was resampled."""
        if not isinstance(element, Raster):
            return False
        ink = assets.decode(assets.from_uri(self._builder.assets.uris[element.asset]))[..., 3]
        if np.count_nonzero(ink) > _FRINGE:
            return False
        x, y = max(0, int(element.x) - _MARGIN), max(0, int(element.y) - _MARGIN)
        seen = registration.premultiplied(pixels)[
            y : y + ink.shape[0] + 2 * _MARGIN, x : x + ink.shape[1] + 2 * _MARGIN
        ]
        without = self._drawn([moved(other, -x, -y) for other in found if other is not element], seen, ground)
        return fidelity.compare(without, seen)[0] > 0.98

    def _shows(self, elements: Sequence[Element], pixels: Pixels, ground: int | None = None) -> bool:
        wrong = differing(self._drawn(elements, pixels, ground), registration.premultiplied(pixels))
        return int(np.count_nonzero(wrong)) <= _STRAY

    def _drawn(self, elements: Sequence[Element], like: Pixels, ground: int | None) -> Pixels:
        def paint(canvas: skia.Canvas) -> None:
            if ground is not None:
                canvas.clear(skia.Color4f(*color.to_rgba(flats.hex_of(ground))))
            for element in elements:
                render.draw(canvas, element, self._builder.assets.uris, self._builder.context.fonts)

        return render.painted(like.shape[1], like.shape[0], paint)

    def _shapes_on(self, match: PictureMatch, pixels: Pixels, cut: Sides) -> list[Element]:
        """The picture and what is over it, if that is all shapes."""
        if match.painted_over is None or not match.painted_over.any():
            return [self._used(match.image)]
        # Paint is told from the picture only where the two differ much; a flat fill is known by its colour.
        values = flats.packed(pixels)
        shades, counts = np.unique(values[match.painted_over], return_counts=True)
        filled = np.isin(values, shades[counts >= max(50, 0.02 * counts.sum())])
        changed = ndimage.binary_propagation(filled & match.painted_over, mask=filled) | match.painted_over
        peeled = flats.peel(pixels, changed, cut, partly=False)
        found: list[Element] = [self._used(match.image), *peeled.shapes]
        return found if not peeled.rest.any() and self._shows(found, pixels) else []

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
        return found if self._shows(found, pixels, ground) else []

    def _paint(
        self, pixels: Pixels, wanted: Flags, cut: Sides, ground: int | None = None, inexact: Flags | None = None
    ) -> list[Element]:
        """The shapes that are certain, under one raster for the rest. None is where the pixels are mostly `inexact`."""
        crops, wanted, pixels = self._crops(pixels, wanted, cut, ground)
        return [*self._shapes_and_raster(pixels, wanted, cut, ground, inexact), *crops]

    def _crops(
        self, pixels: Pixels, wanted: Flags, cut: Sides, ground: int | None
    ) -> tuple[list[Image], Flags, Pixels]:
        """Pieces that are a small crop of a picture, which has too few of its edges to be found by them; the rest."""
        found, pieces = [], sorted(_split(wanted, cut), key=lambda piece: -np.count_nonzero(piece[3]))
        for x, y, window, piece, sides in pieces[:_MOST_CROPS] if self._known else ():
            if piece.sum() < max(1000, 0.45 * piece.size) or (ground is None and len(pieces) == 1):
                continue
            piece = ndimage.binary_fill_holes(piece)
            if not _is_smooth(own := _only(np.ascontiguousarray(pixels[window]), piece)) and (
                match := self._finder.part(Ink(registration.premultiplied(own)), sides)
            ):
                found.append(self._used(match.image.but(x=match.image.x + x, y=match.image.y + y)))
                wanted, pixels = wanted.copy(), pixels.copy()
                wanted[window] &= ~piece
                flats.packed(pixels)[window][piece] = ground or 0
        return found, wanted, pixels

    def _shapes_and_raster(
        self, pixels: Pixels, wanted: Flags, cut: Sides, ground: int | None, inexact: Flags | None
    ) -> list[Element]:
        shapes, rest = list[Shape](), np.zeros_like(wanted)
        pieces = sorted(_split(wanted, cut), key=lambda piece: -piece[3].size)
        for index, (x, y, window, piece, sides) in enumerate(pieces):
            peeled = flats.peel(pixels[window], piece, sides, ground) if index < _MOST_STUDIED_PIECES else None
            if peeled and (len(peeled.shapes) <= _MOST_UNDER_PAINT or not peeled.rest.any()):
                shapes += (flats.moved(shape, x, y) for shape in peeled.shapes)
                piece = peeled.rest
            rest[window] |= piece
        values = flats.packed(pixels)
        shades, counts = np.unique(values[rest], return_counts=True) if shapes else ((), ())
        # Part of a letter or of a drawing is often a rectangle or a dot, and then its colour goes on in the rest.
        drawn_with = {flats.hex_of(int(shade)) for shade, count in zip(shades, counts, strict=True) if count > _STRAY}
        drawn_with |= set() if ground is None else {flats.hex_of(ground)}  # the hole in a letter
        for shape in shapes.copy():
            area = coverage_of(canvas_outline(shape), rest.shape) > 0
            if shape.fill in drawn_with or (inexact is not None and 2 * inexact[area].sum() > area.sum()):
                shapes.remove(shape)
                rest |= wanted & grown(grown(area))
        if shapes and self._shows(found := [*shapes, *self.raster(_only(pixels, rest), PAINT)], pixels, ground):
            return found
        return self.raster(_only(pixels, wanted), PAINT)

    def _is_picture(self, pixels: Pixels) -> bool:
        """Of a layer in a file that comes without assets. A task's own document has no picture but the task's."""
        return self._builder.context.folder is not None and not (
            _is_smooth(pixels) or flats.has_few_colors(pixels, pixels[..., 3] > 0)
        )

    def _own_picture(self, pixels: Pixels) -> list[Element]:
        return self.unknown(pixels) if not self._known and self._is_picture(pixels) else []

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


def _grounds(values: flats.Packed) -> list[int]:
    """The colours that hold much of the border, the commonest first."""
    border = np.concatenate([values[0], values[-1], values[:, 0], values[:, -1]])
    shades, counts = np.unique(border, return_counts=True)
    return [int(shades[i]) for i in np.argsort(-counts)[:3] if counts[i] >= _GROUND_SHARE * border.size]


def _beyond(merged: Separated, ground: int | None) -> Flags:
    """What of the paint under the pictures is not the ground, and shows somewhere."""
    apart = distance(merged.under, np.array([ground], np.uint32).view(np.uint8)) if ground else merged.under[..., 3]
    labels, _ = ndimage.label((apart > merged.inexact * np.uint8(_NEAR_GROUND)) & (merged.under[..., 3] > 0))
    seen = np.bincount(labels[~merged.guessed], minlength=labels.max() + 1) > 0
    return np.asarray(seen[labels] & (labels > 0))


def _is_smooth(pixels: Pixels) -> bool:
    """Whether the colours have no edge inside the layer's outline, as with one fill, gradient or stroke."""
    step = 1 + math.isqrt(pixels[..., 0].size // 1_000_000)
    pixels = np.ascontiguousarray(pixels[::step, ::step])
    inside = ~grown(grown(pixels[..., 3] < 32))
    low, high = extremes(pixels | np.array([0, 0, 0, 255], np.uint8))
    return bool(np.count_nonzero((largest(high - low) > _STEEP) & inside) <= _STRAY)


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
