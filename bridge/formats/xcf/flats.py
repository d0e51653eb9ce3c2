"""Finds the flat rectangles and ellipses in a layer, by peeling them off from the top one down."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import combinations, product

import numpy as np
from numpy.typing import NDArray
from scipy import ndimage

from bridge.design import Shape, color
from bridge.design.assets import Pixels
from bridge.formats.xcf.layers import Plane
from bridge.formats.xcf.outlines import bounds_of, canvas_outline, coverage_of, fit_outline, grown
from bridge.formats.xcf.registration import Flags
from bridge.formats.xcf.thin_lines import ThinLines

Sides = tuple[bool, bool, bool, bool]  # top, bottom, left, right
Packed = NDArray[np.uint32]

AROUND = np.ones((3, 3), bool)
_MOST_COLORS = 48
_MOST_TRIES = 150
_MOST_PIECES = 40  # of one colour; more than that is a drawing
_MOST_BARS = 5
_SMALLEST = 9  # pixels
_SAME_COLOR = 3  # 8-bit levels


def packed(pixels: Pixels) -> Packed:
    """One number for each pixel's colour."""
    return np.ascontiguousarray(pixels).view(np.uint32)[..., 0]


def hex_of(value: int) -> str:
    return color.to_hex(*(np.array([value], np.uint32).view(np.uint8) / 255))


def outline_in(coverage: Plane, cut: Sides, hidden: Flags | None = None) -> Shape | None:
    """`cut` tells the sides at which the area may go on unseen."""
    if not coverage.any():
        return None
    rows, columns = bounds_of(coverage, margin=0 if hidden is None else 3)
    height, width = coverage.shape
    touching = rows.start == 0, rows.stop >= height, columns.start == 0, columns.stop >= width
    unseen = np.pad(np.zeros_like(coverage[rows, columns], bool) if hidden is None else hidden[rows, columns], 1)
    for edge, is_cut, touches in zip((unseen[0], unseen[-1], unseen[:, 0], unseen[:, -1]), cut, touching, strict=True):
        edge |= is_cut and touches
    shape = fit_outline(np.pad(coverage[rows, columns], 1), unseen if unseen.any() or hidden is not None else None)
    return shape and moved(shape, columns.start - 1, rows.start - 1)


def moved(shape: Shape, dx: float, dy: float) -> Shape:
    return shape.but(x=round(shape.x + dx, 4), y=round(shape.y + dy, 4))


def solid_alpha(alpha: Plane) -> int:
    """The alpha of an area's inside. Resampling overshoots a little along edges."""
    counts = np.bincount(alpha[:: 1 + alpha.size // 200_000].ravel(), minlength=256)
    lowest = max(1, int(alpha.max()) * 7 // 8)
    return lowest + int(counts[lowest:].argmax()) if counts[lowest:].any() else int(alpha.max())


def single_shape(pixels: Pixels, cut: Sides) -> Shape | None:
    """The shape, if the layer holds one and nothing else."""
    alpha = pixels[..., 3]
    level = solid_alpha(alpha)
    inside = packed(pixels)[alpha >= level]
    sample = inside[:: 1 + inside.size // 2000]
    value = int(np.sort(sample)[sample.size // 2])
    others = np.ascontiguousarray(inside[inside != value]).view(np.uint8).reshape(-1, 4)[:, :3]
    shade = np.array([value], np.uint32).view(np.uint8)[:3].astype(np.int16)
    if len(others) > 0.5 * inside.size or np.abs(others - shade).max(initial=0) > _SAME_COLOR:
        return None
    coverage = alpha if level == 255 else np.minimum(np.arange(256) * 255 // level, 255).astype(np.uint8)[alpha]
    shape = outline_in(coverage, cut)
    return shape and shape.but(fill=color.faded(hex_of(value)[:7], level / 255))


@dataclass
class Peeled:
    shapes: list[Shape]  # bottom first
    rest: Flags  # what no shape explains; it lies on top of them


class _Peeler:
    def __init__(self, pixels: Pixels, wanted: Flags, cut: Sides) -> None:
        self.pixels, self.values, self.cut = pixels, packed(pixels), cut
        self.rest, self.hidden = wanted.copy(), np.zeros(wanted.shape, bool)
        self.rims = np.zeros(wanted.shape, bool)  # taken for the soft edges of shapes
        self.shapes: list[Shape] = []
        self.tried: set[tuple[object, ...]] = set()

    def colors(self, among: Flags) -> list[int]:
        """Those that fill some area, the rarest first."""
        values = self.values
        flat = among[1:, 1:] & (values[1:, 1:] == values[1:, :-1]) & (values[1:, 1:] == values[:-1, 1:])
        inner = values[1:, 1:][flat]
        starts = np.flatnonzero(np.diff(inner, prepend=inner[:1] + 1))  # runs are much fewer than pixels
        found, which = np.unique(inner[starts], return_inverse=True)
        counts = np.bincount(which, np.diff(starts, append=inner.size))
        return [int(found[i]) for i in np.argsort(counts, kind="stable")[-_MOST_COLORS:] if counts[i] >= 4]

    def areas(self, value: int, among: Flags) -> Iterator[Flags]:
        """All of the colour, since a shape on top may have cut it apart; then each piece."""
        whole = among & (self.values == value)
        if np.count_nonzero(whole) < _SMALLEST or len(self.tried) >= _MOST_TRIES:
            return
        yield whole
        window = bounds_of(whole)
        labels, count = ndimage.label(whole[window], AROUND)
        sizes = np.bincount(labels.ravel())
        for label in np.flatnonzero(sizes[1:] >= _SMALLEST) + 1 if 1 < count <= _MOST_PIECES else ():
            piece = np.zeros_like(whole)
            piece[window] = labels == label
            if (piece & among).any():
                yield piece

    def take(self, area: Flags, value: int, least_shown: float = 0) -> bool:
        window = rows, columns = bounds_of(area, margin=4)
        attempt = value, rows.start, columns.start, rows.stop, columns.stop, np.count_nonzero(self.hidden[window])
        if attempt in self.tried or len(self.tried) >= _MOST_TRIES:
            return False
        self.tried.add(attempt)
        height, width = area.shape
        touching = rows.start == 0, rows.stop >= height, columns.start == 0, columns.stop >= width
        top, bottom, left, right = (is_cut and touches for is_cut, touches in zip(self.cut, touching, strict=True))
        hidden = self.hidden[window] & ~area[window]
        coverage = _coverage(self.pixels[window], area[window], hidden)
        shape = outline_in(coverage, (top, bottom, left, right), hidden)
        if shape is None:
            return False
        shape = moved(shape, columns.start, rows.start)
        covered = coverage_of(canvas_outline(shape), area.shape)
        if (covered > 230)[~grown(self.hidden | area)].sum() > 2 or area.sum() < least_shown * (covered > 128).sum():
            return False
        flat = _is_flat(self.values)
        # A layer stores what is seen, so nothing can lie under a translucent part of it without showing there.
        if _matters((covered > 230) & flat & (self.values != value) & (self.pixels[..., 3] < 255)):
            return False
        edge = grown(covered > 0) & ~flat
        self.hidden |= (covered > 0) | edge
        own = area | (covered > 0) & (self.values == value)  # some of it may have gone as the rim of a shape on top
        rim = edge & grown(grown(own)) & ~own
        self.rims |= rim & self.rest
        self.rest &= ~(area | own & edge | rim)
        self.shapes.insert(0, shape.but(fill=hex_of(value)))
        return True

    def take_joined(self, area: Flags, value: int) -> bool:
        """Upright rectangles of one colour that touch, such as the bars of a cross."""
        rows, columns = bounds_of(area)
        bars = _bars(area[rows, columns], self.hidden[rows, columns])
        for x, y, width, height in bars:
            bar = Shape(x=columns.start + x, y=rows.start + y, width=width, height=height, fill=hex_of(value))
            self.shapes.insert(0, bar)
        if bars:
            self.hidden |= area
            self.rest &= ~area
        return bool(bars)

    def peel(self) -> None:
        colors = self.colors(self.rest)

        def once(take: Callable[[Flags, int], bool]) -> bool:
            return sum(take(area, value) for value in colors for area in self.areas(value, self.rest)) > 0

        while _matters(self.rest) and (once(self.take) or once(self.take_joined)):
            pass


def _bars(area: Flags, hidden: Flags) -> list[tuple[int, int, int, int]]:
    """The few largest rectangles that make up the area, if there are such."""
    ys, xs = (
        np.flatnonzero(np.concatenate([[True], (plane[1:] != plane[:-1]).any(axis=1), [True]])).tolist()
        for plane in (area, area.T)
    )
    if max(len(xs), len(ys)) > 2 * _MOST_BARS:
        return []
    left = area[np.ix_(ys[:-1], xs[:-1])]
    free = np.logical_and.reduceat(np.logical_and.reduceat(area | hidden, ys[:-1], axis=0), xs[:-1], axis=1)
    sizes, bars = np.outer(np.diff(ys), np.diff(xs)), list[tuple[int, int, int, int]]()
    spans = product(combinations(range(len(ys)), 2), combinations(range(len(xs)), 2))
    windows = [window for rows, columns in spans if free[window := (slice(*rows), slice(*columns))].all()]
    while left.any():
        if len(bars) == _MOST_BARS:
            return []
        rows, columns = max(windows, key=lambda window: ((sizes * left)[window].sum(), sizes[window].sum()))
        left[rows, columns] = False
        x, y = xs[columns.start], ys[rows.start]
        bars.append((x, y, xs[columns.stop] - x, ys[rows.stop] - y))
    return bars


def has_few_colors(pixels: Pixels, among: Flags) -> bool:
    """Whether a few colours make up most of these pixels, and are not the steps of a gradient."""
    step = 1 + math.isqrt(among.size // 40_000)
    values = packed(pixels)
    sample = values[among] if np.count_nonzero(among) < 40_000 else values[::step, ::step][among[::step, ::step]]
    found, counts = np.unique(sample, return_counts=True)
    common = np.argsort(-counts)[:24]
    shades = found[common].view(np.uint8).reshape(-1, 4).astype(np.int16)
    alone = (np.abs(shades[:, None] - shades).max(axis=-1) <= _SAME_COLOR).sum(axis=1) <= 2
    alone[:1] |= counts[common[:1]] > 0.5 * sample.size
    return bool(counts[common][alone].sum() >= 0.75 * sample.size)


def _is_flat(values: Packed) -> Flags:
    """Whether a pixel is in a two-by-two block of one colour."""
    corner = values[:-1, :-1]
    block = np.pad((corner == values[1:, 1:]) & (corner == values[1:, :-1]) & (corner == values[:-1, 1:]), 1)
    return np.asarray(block[1:, 1:] | block[:-1, 1:] | block[1:, :-1] | block[:-1, :-1])


def _coverage(pixels: Pixels, area: Flags, hidden: Flags) -> Plane:
    """Pixels around the area are mixtures of its colour and of the most different colour beside them."""
    coverage = area * np.uint8(255)
    rows, columns = np.nonzero(grown(area) & ~area & ~hidden & ~_is_flat(packed(pixels)))

    def shades(at_rows: NDArray[np.intp], at_columns: NDArray[np.intp]) -> NDArray[np.float64]:
        found = pixels[at_rows.clip(0, area.shape[0] - 1), at_columns.clip(0, area.shape[1] - 1)].astype(float)
        found[..., :3] *= found[..., 3:] / 255
        return np.asarray(found)

    own = shades(*np.unravel_index([area.argmax()], area.shape))
    dy, dx = np.mgrid[-1:2, -1:2].reshape(2, -1, 1)
    farthest = np.linalg.norm(shades(rows + dy, columns + dx) - own, axis=-1).max(axis=0)
    coverage[rows, columns] = 255 * (1 - np.linalg.norm(shades(rows, columns) - own, axis=-1) / np.maximum(farthest, 1))
    return coverage


def peel(pixels: Pixels, wanted: Flags, cut: Sides, ground: int | None = None, partly: bool = True) -> Peeled:
    """Explains the `wanted` pixels. `ground` is the colour that they lie on, which a shape among them may have too.

    With `partly`, shapes are also found under pixels that stay unexplained, such as a brush stroke.
    """
    peeler = _Peeler(pixels, wanted, cut)
    if plain := has_few_colors(pixels, wanted):  # in a picture, each band of a sky would be a rectangle
        peeler.peel()
    if plain and ground is not None and _matters(peeler.rest):
        holes = ndimage.binary_fill_holes(peeler.rest) & ~wanted
        for area in peeler.areas(ground, holes):
            if peeler.take(area, ground):
                holes &= ~area
        peeler.peel()
    if partly and _matters(peeler.rest):
        _peel_under_the_rest(peeler, wanted)
    shapes, rest = peeler.shapes, peeler.rest
    lines = ThinLines(pixels, wanted, peeler.rims, None if ground is None else hex_of(ground))
    if _matters(found := lines.around(shapes)) or _matters(rest):
        shapes, rest = lines.take_back(shapes, rest | found)
    return Peeled(_stacked(shapes, peeler.values), rest if _matters(rest) else np.zeros_like(wanted))


def _stacked(shapes: list[Shape], values: Packed) -> list[Shape]:
    """Bottom first. Where shapes overlap, one whose colour shows is above those of other colours."""
    if len(shapes) < 2:
        return shapes
    covers = [~grown(coverage_of(canvas_outline(shape), values.shape) < 255) for shape in shapes]
    shades = [np.rint(np.multiply(color.to_rgba(str(shape.fill)), 255)).astype(np.uint8) for shape in shapes]
    wrong = [cover & (values != shade.view(np.uint32)) for cover, shade in zip(covers, shades, strict=True)]
    left, order, free = list(reversed(range(len(shapes)))), list[Shape](), np.ones(values.shape, bool)
    while left:
        top = min(left, key=lambda index: max(_SMALLEST, np.count_nonzero(wrong[index] & free)))
        left.remove(top)
        order.insert(0, shapes[top])
        free &= ~grown(grown(grown(covers[top])))
    return order


def _peel_under_the_rest(peeler: _Peeler, wanted: Flags) -> None:
    beside_ground = grown(grown(~wanted))
    for value in reversed(peeler.colors(peeler.rest)[-4:]):
        for area in peeler.areas(value, peeler.rest):
            peeler.hidden |= peeler.rest & (peeler.values != value) & ~beside_ground
            outline = grown(area) & ~area
            # A flat part of a picture borders on the rest of the picture; a shape mostly on the ground.
            if (outline & beside_ground).sum() >= 0.3 * outline.sum() and area.sum() >= 400:
                peeler.hidden |= peeler.rest & (peeler.values != value)
                peeler.take(area, value, least_shown=0.6)


def _matters(rest: Flags) -> bool:
    """A few stray pixels are left where edges cross."""
    return int(np.count_nonzero(rest)) > _SMALLEST
