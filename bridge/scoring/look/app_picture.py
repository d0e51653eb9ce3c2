"""Gives the app's own picture the last word where it differs from the read-back."""

from __future__ import annotations

import math
from collections.abc import Iterator

import numpy as np
import PIL.Image
import skia
from fontTools.misc.transform import Transform
from scipy import ndimage, signal

from bridge.design import Design, Element, Raster, Shape, assets, fidelity, geometry, paths, render
from bridge.design.assets import Pixels
from bridge.design.fonts import FontSet
from bridge.design.model import PAINT
from bridge.scoring.look.edges import softened
from bridge.scoring.look.grid import Mask, Window

_PIXELS = 640**2
_LEVELS = 20  # a smaller difference of colour is none
_EDGE_SLACK = 0.35  # of an edge's contrast: apps differ in how heavily they draw thin things
_HONEST = 1  # pixels that two honest drawings may be apart
_FAR = 0.01  # of the canvas's side: what the app shows within this of where it was read, was read well enough
_SEARCH = 0.08  # of the canvas's side
_LEAST_PIXELS = 8
_MOST_REGIONS = 12


def working_size(design: Design) -> tuple[int, int]:
    return render.pixel_size(design, min(1, math.sqrt(_PIXELS / (design.width * design.height))))


def corrections(
    submission: Design, drawn: tuple[float, float], export: Pixels, target: Design, fonts: FontSet
) -> list[list[Design]]:
    """Ways to lay things over the submission so that it looks as the app shows it. The best of them counts.

    What the app does not show is painted over with the app's pixels. Where those show what the target has, even a
    little out of place, the target's own elements are put there. `drawn` is the size of the canvas that the export
    shows, in the submission's pixels.
    """
    size = working_size(target)
    ours = render.render(submission, size, fonts)
    theirs = _laid_on(ours, export, drawn[0] / submission.width, drawn[1] / submission.height)
    theirs = np.where(_ruled(submission, size, fonts), ours, theirs)
    side = math.sqrt(size[0] * size[1])
    far = max(2, round(_FAR * side))
    if (disputed := _differing(ours, theirs, _HONEST)).sum() < _LEAST_PIXELS:
        return [[]]
    misread = _differing(_blurred(ours), _blurred(theirs), far) & _grown(disputed, 2)
    painted = (
        [_patch(target, theirs, _grown(misread, 2 * far) & _grown(disputed, far))]
        if misread.sum() >= _LEAST_PIXELS
        else []
    )
    wanted = render.render(target, size, fonts)
    labels, _ = ndimage.label(_grown(disputed, 2 * far))
    windows = ndimage.find_objects(labels)
    if len(windows) > _MOST_REGIONS:  # so much was misread that it is one region
        windows = ndimage.find_objects(np.minimum(labels, 1))
    restored = [
        element
        for window in windows
        for element in _restored(target, wanted, theirs, window, round(_SEARCH * side), fonts)
    ]
    return [painted, [*painted, target.but(elements=tuple(restored))]] if restored else [painted]


def _laid_on(pixels: Pixels, export: Pixels, across: float, down: float) -> Pixels:
    height, width, _ = pixels.shape
    picture, theirs = PIL.Image.fromarray(pixels), PIL.Image.fromarray(export)
    part = 0, 0, theirs.width / max(1, across), theirs.height / max(1, down)
    size = max(1, round(width * min(1, across))), max(1, round(height * min(1, down)))
    (picture := picture.copy()).paste(theirs.resize(size, PIL.Image.Resampling.BOX, part))
    return np.asarray(picture)


def _ruled(design: Design, size: tuple[int, int], fonts: FontSet) -> Mask:
    """Each app has its own height for underlines and strikes."""

    def paint(canvas: skia.Canvas) -> None:
        canvas.scale(size[0] / design.width, size[1] / design.height)
        for band in fidelity.rule_bands(design, fonts):
            canvas.drawPath(band, skia.Paint())

    return np.asarray(render.painted(*size, paint)[..., 3:] > 0)


def _blurred(pixels: Pixels) -> Pixels:
    """Enough to lose the pale fringe that an app may leave on letters and pictures."""
    return np.asarray(ndimage.uniform_filter(pixels, (4, 4, 1)))


def _grown(mask: Mask, reach: int) -> Mask:
    return np.asarray(ndimage.maximum_filter(mask, 2 * reach + 1))


def _differing(first: Pixels, second: Pixels, reach: int) -> Mask:
    """Where either has a colour that the other has nowhere within reach."""
    a, b = (np.array([softened(pixels[..., channel]) for channel in range(3)]) >> 4 for pixels in (first, second))
    if abs(a - b).max() <= _LEVELS:
        return np.zeros(a.shape[1:], bool)
    window = 1, 2 * reach + 1, 2 * reach + 1
    found = np.zeros(a.shape, bool)
    for one, other in ((a, b), (b, a)):
        low, high = ndimage.minimum_filter(other, window), ndimage.maximum_filter(other, window)
        found |= np.maximum(one - high, low - one) > _LEVELS + np.float32(_EDGE_SLACK) * (high - low)
    differing = np.asarray(found.any(axis=0))
    differing[-1] = differing[:, -1] = False  # Impress's last row and column lie partly off its slide
    return differing


def _patch(target: Design, pixels: Pixels, mask: Mask) -> Design:
    uri = assets.to_uri(assets.encode_png(np.dstack([pixels[..., :3], 255 * mask.astype(np.uint8)])))
    patch = Raster(asset="app", x=0, y=0, width=target.width, height=target.height, reason=PAINT)
    return target.but(assets={"app": uri}, elements=(patch,))


def _best_move(wanted: Pixels, part: Pixels, window: Window, reach: int) -> tuple[tuple[int, int], Pixels]:
    """The move, down and across, that makes the target look most like `part`; and that part of the moved target."""
    rows, columns = window
    padded = np.pad(wanted, ((reach, reach), (reach, reach), (0, 0)), mode="edge")
    around = padded[rows.start : rows.stop + 2 * reach, columns.start : columns.stop + 2 * reach]
    a, b = around[..., :3].astype(float), part[..., :3].astype(float)
    errors = signal.fftconvolve(np.square(a).sum(axis=-1), np.ones(b.shape[:2]), "valid")
    errors += np.square(b).sum() - 2 * signal.fftconvolve(a, b[::-1, ::-1], "valid", axes=(0, 1)).sum(axis=-1)
    steps = np.arange(-reach, reach + 1)
    top, left = np.unravel_index((errors + np.hypot(steps, steps[:, None]) * b[..., 0].size).argmin(), errors.shape)
    return (reach - int(top), reach - int(left)), around[top : top + b.shape[0], left : left + b.shape[1]]


def _restored(
    target: Design, wanted: Pixels, theirs: Pixels, window: Window, reach: int, fonts: FontSet
) -> Iterator[Element]:
    (down, across), moved = _best_move(wanted, theirs[window], window, reach)
    if (same := ~_grown(_differing(moved, theirs[window], _HONEST), 3)).mean() < 0.5:
        return
    region = skia.Region()
    for row, steps in enumerate(np.diff(np.pad(same, ((0, 0), (1, 1))).astype(np.int8))):
        for start, stop in np.flatnonzero(steps).reshape(-1, 2).tolist():
            region.op(skia.IRect(start, row, stop, row + 1), skia.Region.kUnion_Op)
    region.getBoundaryPath(outline := skia.Path())
    scale = Transform().scale(target.width / wanted.shape[1], target.height / wanted.shape[0])
    outline = paths.transformed(outline, scale.translate(window[1].start, window[0].start))
    page = Shape(x=0, y=0, width=target.width, height=target.height, fill="#ffffff")
    dx, dy = scale.transformPoint((across, down))
    for element in (
        page,
        page.but(fill=target.background),
        *(one.but(x=one.x + dx, y=one.y + dy) for one in target.elements),
    ):
        if skia.Rect.MakeXYWH(*render.canvas_ink(element, fonts)).intersects(outline.getBounds()):
            clip = paths.transformed(outline, geometry.placement(element).inverse())
            try:
                clip = paths.combine(clip, paths.parse(element.clip)) if element.clip else clip
            except paths.TooIntricate:
                continue
            if not clip.isEmpty():
                yield element.but(clip=paths.to_data(clip))
