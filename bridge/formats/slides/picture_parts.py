"""A clipped picture, as a person makes it in Impress: a crop, a shape that it fills, covered corners, or strips."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import groupby

import numpy as np
import skia
from fontTools.misc.transform import Transform

from bridge.design import Design, Image, Raster, Shape, color, geometry, paths, render
from bridge.design.fonts import FontSet
from bridge.design.model import Box, Crop
from bridge.formats.figures import Figure, shapes_of
from bridge.formats.slides import areas

_MOST_COVERS, _MARGIN = 20, 2
_MOST_STRIPS, _THINNEST = 40, 4
_COLUMNS = 512
_SPECK = 0.03  # Impress's smallest length


def is_upright(picture: Box) -> bool:
    """A picture that fills a shape neither turns nor mirrors with it."""
    return bool(np.allclose(geometry.placement(picture)[:4], (1, 0, 0, 1), atol=1e-4))


def cropped(picture: Image | Raster) -> Image | None:
    """With as much of its clip as possible told as a crop. None if nothing shows."""
    box = picture.model_dump(include=set(Box.model_fields) - {"clip"})
    image = Image(asset=picture.asset, crop=picture.crop if isinstance(picture, Image) else None, **box)
    if not picture.width * picture.height:
        return None
    try:
        return geometry.clipped(image, geometry.canvas_clip(picture))
    except paths.TooIntricate:
        return image.but(clip=picture.clip)


def filled_outline(picture: Image) -> skia.Path:
    """For an upright picture, on the canvas.

    A fill is stretched over the shape's bounds, so two specks are combined with it to mark the whole picture's corners.
    """
    crop, frame = picture.crop or Crop(), geometry.placement(picture)
    outline = areas.within(paths.rect(0, 0, picture.width, picture.height), paths.parse(picture.clip or ""))
    width, height = picture.width / crop.width, picture.height / crop.height
    x, y = -crop.x * width, -crop.y * height
    if not np.allclose(paths.bounds(outline), (x, y, width, height), atol=0.1):
        outline.addPath(paths.polygon([(x, y), (x + _SPECK, y)]))
        outline.addPath(paths.polygon([(x + width - _SPECK, y + height), (x + width, y + height)]))
    return paths.transformed(outline, frame)


def _corners(picture: Image) -> skia.Path:
    """What the clip takes from the picture and a margin round it, on the canvas."""
    box = paths.rect(0, 0, picture.width, picture.height)
    wider = paths.rect(-_MARGIN, -_MARGIN, picture.width + 2 * _MARGIN, picture.height + 2 * _MARGIN)
    hidden = paths.combine(wider, paths.combine(box, paths.parse(picture.clip or "")), skia.PathOp.kDifference_PathOp)
    return paths.transformed(hidden, geometry.placement(picture))


def covered(picture: Image, below: Design, fonts: FontSet) -> list[Image | Shape] | None:
    """The whole crop, with its corners painted over as the page and its shapes lie there. None if more lies there."""
    try:
        area = _corners(picture)
        cover = shapes_of(Figure(area), Transform(), color.over(below.background), None)
        for element in below.elements:
            ink = paths.transformed(paths.rect(*render.own_ink(element, fonts)), geometry.placement(element))
            if paths.combine(ink, area).isEmpty():
                continue
            if not isinstance(element, Shape):
                return None
            cover += filter(None, [geometry.clipped(element, area, geometry.stroke_bounds(element))])
    except paths.TooIntricate:
        return None
    return [picture.but(clip=None), *cover] if len(cover) <= _MOST_COVERS else None


def strips(picture: Image) -> Iterator[Image]:
    """Crops that lie side by side and follow the clip in steps."""
    rows = max(1, min(_MOST_STRIPS, int(picture.height / _THINNEST)))
    across, down = picture.width / _COLUMNS, picture.height / rows
    grid = paths.transformed(paths.parse(picture.clip or ""), Transform().scale(1 / across, 1 / down))
    inside = render.painted(_COLUMNS, rows, lambda canvas: canvas.drawPath(grid, skia.Paint()))[..., 3] > 0
    crop, frame, row = picture.crop or Crop(), geometry.placement(picture), 0
    for edges, alike in groupby(tuple(np.flatnonzero(np.diff(line, prepend=0, append=0)).tolist()) for line in inside):
        count = len(list(alike))
        reach = min(rows - row, count + areas.overlap(picture.opacity) / down)
        for start, end in zip(edges[::2], edges[1::2], strict=True):
            part = Crop().but(
                x=crop.x + crop.width * start / _COLUMNS, width=crop.width * (end - start) / _COLUMNS,
                y=crop.y + crop.height * row / rows, height=crop.height * reach / rows,
            )  # fmt: skip
            box = geometry.box_under(frame, (start * across, row * down, (end - start) * across, reach * down))
            yield picture.but(**box, crop=part, clip=None)
        row += count
