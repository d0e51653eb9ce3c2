"""How like the app's own export our render of a read-back is. It catches a mistake that writer and reader share.

The score is that of the worst small window, because an average over the canvas would not notice one line of text.
A window fails if it shows something that the other picture lacks, or that the other shows more than 2 px away.
"""

from __future__ import annotations

import math
from collections.abc import Iterator

import numpy as np
import skia
from fontTools.misc.transform import Transform
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from bridge.design import Design, Image, Raster, Text, assets, geometry, layout, paths, render
from bridge.design.assets import Pixels
from bridge.design.fonts import FontSet, default_fonts

Floats = NDArray[np.float32]

TRUSTED = 0.8
"""Below this, a grade is marked as untrusted."""

_GOOD_ENOUGH = 0.99  # to spare a second look
MOST_PIXELS = 16_000_000
_BAND_PIXELS = 1_000_000  # worked on at a time, so that a large canvas needs little more memory than its pictures
_CELL = 12  # windows are three cells wide
_NEAR, _FAR = 2, 6  # pixels: an offset up to the first is honest, and one up to the second is searched for
_QUIET_WINDOW = 40  # pixels of detail that every window is granted, so that a speck cannot fail an empty one
_MOST_SEARCHES = 600

# Differences in 8-bit levels: up to the first count as none, from the second in full.
_COLOR = 14, 40
_DETAIL = 2, 6
_EDGE = 3, 8
_EDGE_SLACK = 0.3  # of an edge's contrast: apps differ in how heavily they draw thin things

# Where any app may draw a line under or through letters, in ems below the baseline.
_UNDERLINE_DEPTH = 0.27  # or more, in a font with a deep descent
_STRIKE_BAND = -0.5, 0.35  # top and height


def export_size(design: Design) -> tuple[int, int]:
    return render.pixel_size(design, min(1, math.sqrt(MOST_PIXELS / (design.width * design.height))))


def on_white(png: bytes) -> Pixels:
    pixels = assets.decode(png)
    if pixels[..., 3].min() == 255:
        return pixels
    opaque = np.full_like(pixels, 255)
    for rows, _, _ in _bands(pixels.shape[0], pixels.shape[1], reach=0):
        alpha = pixels[rows, :, 3:] / np.float32(255)
        opaque[rows, :, :3] = (pixels[rows, :, :3] * alpha + 255 * (1 - alpha)).round()
    return opaque


def _bands(height: int, width: int, reach: int) -> Iterator[tuple[slice, slice, slice]]:
    """Each band's rows, those rows with `reach` more on each side, and the place of the first within the second."""
    step = _CELL * math.ceil(_BAND_PIXELS / width / _CELL)
    for top in range(0, height, step):
        above = min(top, reach)
        yield np.s_[top : top + step], np.s_[top - above : top + step + reach], np.s_[above : above + step]


def measure(design: Design, export: bytes, fonts: FontSet | None = None) -> tuple[float, Floats]:
    """`compare` for a read-back and the app's PNG, without the places where honest apps differ.

    Each has its own height for underlines and strikes, and some leave a pale fringe on a picture's outline.
    Impress's last row and column of pixels lie partly off its slide.
    """
    theirs, fonts = on_white(export), fonts or default_fonts()
    height, width = theirs.shape[:2]
    ours = render.render(design, (width, height), fonts)
    if (plain := compare(ours, theirs))[0] >= _GOOD_ENOUGH:
        return plain
    del plain
    view = Transform().scale(width / design.width, height / design.height)

    def paint_bands(canvas: skia.Canvas) -> None:
        for band in rule_bands(design, fonts):
            canvas.drawPath(paths.transformed(band, view), skia.Paint())

    excused = render.painted(width, height, paint_bands)[..., 3] > 0
    excused[-1] = excused[:, -1] = True
    for picture in design.elements:
        if isinstance(picture, Image | Raster):
            x, y, across, down = paths.bounds(paths.transformed(paths.rect(*geometry.canvas_bounds(picture)), view))
            left, top = max(0, int(x) - _NEAR), max(0, int(y) - _NEAR)
            part = excused[top : max(0, int(y + down) + 2 * _NEAR), left : max(0, int(x + across) + 2 * _NEAR)]
            if part.size:
                # With a margin, so that an outline along the canvas's edge is found too.
                frame = Transform().translate(_NEAR - left, _NEAR - top).transform(view)
                size = part.shape[1] + 2 * _NEAR, part.shape[0] + 2 * _NEAR
                alpha = render.sprite(picture.but(opacity=1), design.assets, fonts, frame, size)[None, ..., 3]
                outline = (_around(alpha, np.maximum, _NEAR) - _around(alpha, np.minimum, _NEAR))[0] > 127
                part |= outline[_NEAR:-_NEAR, _NEAR:-_NEAR]
    return compare(ours, np.where(excused[..., None], ours, theirs))


def rule_bands(design: Design, fonts: FontSet) -> list[skia.Path]:
    bands = []
    for text in design.elements:
        if not isinstance(text, Text) or not any(run.underline or run.strike for run in text.runs):
            continue
        for line in layout.lay_out(text, fonts):
            frame = geometry.placement(text).transform(Transform(text.stretch, 0, 0, 1, 0, 0))
            frame = frame.translate(line.x, line.baseline)
            for piece in line.shaped.pieces:
                run = piece.style
                overhang = run.size * 0.7 + abs(run.letter_spacing)  # some apps rule the space that ends a line
                underline = (0.0, max(_UNDERLINE_DEPTH, 0.7 * piece.face.extents[1]))
                for top, height in [underline] * run.underline + [_STRIKE_BAND] * run.strike:
                    width = piece.right - piece.left + 2 * overhang
                    band = paths.rect(piece.left - overhang, top * run.size - run.rise, width, height * run.size + 1)
                    bands.append(paths.transformed(band, frame))
    return bands


def compare(ours: Pixels, theirs: Pixels) -> tuple[float, Floats]:
    """The score, from 0 to 1, and a map of the pixels to blame."""
    height, width = ours.shape[:2]
    a, b = np.empty((2, 3, height, width), np.uint8)
    wrong, differs, details = np.empty((height, width), np.float32), np.empty((1, height, width), np.uint8), []
    for rows, wider, inner in _bands(height, width, reach=_NEAR + 1):
        one, other = _softened(ours[wider]), _softened(theirs[wider])
        wrong[rows], detail = (values[inner] for values in _unmatched(one, other))
        a[:, rows], b[:, rows], differs[:, rows] = one[:, inner], other[:, inner], _differs(one, other)[:, inner]
        details.append(_cells(detail))
    worst = float((_windows(_cells(wrong)) / (_windows(np.vstack(details)) + _QUIET_WINDOW)).max())
    for (top, left), error, changed in _displaced(a, b, differs):
        worst = max(worst, error)
        window = wrong[top : top + changed.shape[0], left : left + changed.shape[1]]
        np.maximum(window, error * changed[: window.shape[0], : window.shape[1]], out=window)
    return round(1 - worst, 4), wrong


def _softened(pixels: Pixels) -> Pixels:
    """Colour planes, blurred a little: apps differ in how sharply they draw edges and resample pictures."""
    planes = np.moveaxis(pixels[..., :3], -1, 0)
    padded = np.pad(planes, ((0, 0), (1, 1), (1, 1)), mode="edge").astype(np.uint16, order="C")
    rows = padded[:, :-2] + 2 * padded[:, 1:-1] + padded[:, 2:]
    return np.asarray((rows[..., :-2] + 2 * rows[..., 1:-1] + rows[..., 2:]) >> 4, np.uint8)


def _around(planes: Pixels, pick: np.ufunc, reach: int) -> Pixels:
    """The least or greatest value within `reach` pixels."""
    planes = np.pad(planes, ((0, 0), (reach, reach), (reach, reach)), mode="edge")
    for _ in range(reach):
        rows = pick(pick(planes[:, :-2], planes[:, 1:-1]), planes[:, 2:])
        planes = pick(pick(rows[..., :-2], rows[..., 1:-1]), rows[..., 2:])
    return planes


def _ramp(levels: Floats, ends: tuple[int, int]) -> Floats:
    return np.asarray(np.clip((levels - ends[0]) / (ends[1] - ends[0]), 0, 1))


def _unmatched(a: Pixels, b: Pixels) -> tuple[Floats, Floats]:
    """How far each pixel is from having a like nearby in the other picture, and whether there is anything to see."""
    beyond, contrast = np.zeros_like(a), np.zeros_like(a)
    for one, other in ((a, b), (b, a)):
        low, high = _around(other, np.minimum, _NEAR), _around(other, np.maximum, _NEAR)
        beyond = np.maximum(beyond, np.maximum(np.maximum(one, high) - high, low - np.minimum(one, low)))
        contrast = np.maximum(contrast, high - low)
    steep = contrast.max(axis=0).astype(np.float32)
    excess, edge = beyond.max(axis=0) - np.float32(_EDGE_SLACK) * steep, _ramp(steep, _EDGE)
    # Faint lettering counts as much as bold, but a faint tint over a flat area does not.
    wrong = np.maximum(_ramp(excess, _COLOR), _ramp(excess, _DETAIL) * edge)
    return wrong, np.maximum(wrong, edge / 2)


def _cells(values: Floats) -> Floats:
    for axis in (1, 0):
        values = np.add.reduceat(values, np.arange(0, values.shape[axis], _CELL), axis=axis)
    return values


def _windows(cells: Floats) -> Floats:
    padded = np.pad(cells, 1)
    rows = padded[:-2] + padded[1:-1] + padded[2:]
    return np.asarray(rows[:, :-2] + rows[:, 1:-1] + rows[:, 2:])


def _differs(a: Pixels, b: Pixels) -> Pixels:
    peak = (np.maximum(a, b) - np.minimum(a, b)).max(axis=0, keepdims=True)
    steep = (_around(a, np.maximum, _NEAR) - _around(a, np.minimum, _NEAR)).max(axis=0, keepdims=True)
    return np.asarray(peak > _EDGE[0] + steep // 3, np.uint8)


def _displaced(a: Pixels, b: Pixels, differs: Pixels) -> list[tuple[tuple[int, int], float, Floats]]:
    """Windows whose differing pixels fit much better at a far offset than at any near one: corner, error, pixels.

    Small text that has slid along its line still has a like near every pixel, so `_unmatched` misses it.
    """
    side = 2 * _CELL
    cells = np.pad(_cells(differs[0].astype(np.float32)), ((0, 1), (0, 1)))
    counts = cells[:-1, :-1] + cells[1:, :-1] + cells[:-1, 1:] + cells[1:, 1:]
    suspects = np.argwhere(counts >= side) * _CELL
    if not len(suspects):
        return []
    margins = ((0, 0), (_FAR, side + _FAR), (_FAR, side + _FAR))
    a, b = (np.pad(planes, margins, mode="edge") for planes in (a, b))
    changed = np.pad(_around(differs, np.maximum, 1), margins)[0]
    offsets = np.arange(-_FAR, _FAR + 1)
    near = np.hypot(*np.meshgrid(offsets, offsets)) < _NEAR + 0.5
    found = []
    for top, left in suspects[:: math.ceil(len(suspects) / _MOST_SEARCHES)]:
        window = np.s_[top + _FAR : top + _FAR + side, left + _FAR : left + _FAR + side]
        plane = np.abs(a[:, *window].astype(np.int16) - b[:, *window]).sum(axis=(1, 2)).argmax()
        mask = changed[window] > 0
        mine = a[plane][window][mask].astype(np.float32)
        around = b[plane, top : top + side + 2 * _FAR, left : left + side + 2 * _FAR].astype(np.float32)
        errors = np.square(sliding_window_view(around, (side, side))[:, :, mask] - mine).mean(axis=-1)
        error = (errors[near].min() - 2 * errors.min()) / (mine.var() + _EDGE[0] ** 2)
        if error > 0:
            found.append(((top, left), min(1.0, float(error)), mask.astype(np.float32)))
    return found
