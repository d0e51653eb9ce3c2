"""Finds where a click hits an element, given what lies over it."""

from __future__ import annotations

from collections.abc import Mapping, Sequence

import numpy as np
import skia
from numpy.typing import NDArray
from scipy import ndimage

from bridge.apps.gui_expert import outlines
from bridge.apps.gui_expert.sight import Area, Point
from bridge.design import Design, Element, Shape, Text, geometry, paths, render
from bridge.design.fonts import FontSet

_DEEP_ENOUGH_PX = 12


def hit_point(
    design: Design, index: int, fonts: FontSet, page: Area, *, reach: int = 5, text_boxes: bool = False
) -> Point | None:
    """A point of the screen that is on the element's own paint, and `reach` pixels from everything above it.

    `design` is the document as it is now, and `page` is where that lies on the screen. A picture above blocks its
    whole box, and a text the bounds of its letters, or with `text_boxes` its whole box too. None means that the
    element is hidden or off the page, and must be selected in another way.
    """
    view = outlines.fitted((0, 0, design.width, design.height), Area(0, 0, *page_size(page)))

    def painted(elements: Sequence[Element], uris: Mapping[str, str]) -> NDArray[np.uint8]:
        def paint(canvas: skia.Canvas) -> None:
            canvas.concat(paths.to_matrix(view))
            for element in elements:
                render.draw(canvas, element, uris, fonts)

        return render.painted(*page_size(page), paint)[..., 3]

    own = painted([design.elements[index].but(opacity=1)], design.assets)
    above = [block for element in design.elements[index + 1 :] for block in _blocks(element, fonts, text_boxes)]
    free = own > own.max() // 2
    if (covered := painted(above, {}) > 0).any():
        free &= ndimage.distance_transform_edt(~covered) > reach
    if not free.any():
        return None
    depth = np.minimum(ndimage.distance_transform_edt(np.pad(free, 1))[1:-1, 1:-1], _DEEP_ENOUGH_PX)
    rows, columns = np.nonzero(depth >= 0.7 * depth.max())
    middle = ndimage.center_of_mass(own)
    best = np.hypot(rows - middle[0], columns - middle[1]).argmin()
    return page.left + int(columns[best]), page.top + int(rows[best])


def page_size(page: Area) -> tuple[int, int]:
    return page.right - page.left, page.bottom - page.top


def _blocks(element: Element, fonts: FontSet, text_boxes: bool) -> list[Shape]:
    """Opaque shapes over all that may take a click."""
    if isinstance(element, Shape):
        stroke = element.stroke and element.stroke.but(color="#000000", dash=())
        return [element.but(opacity=1, fill=element.fill and "#000000", stroke=stroke)]
    parts = [render.own_ink(element, fonts)]
    if isinstance(element, Text) and text_boxes:
        parts.append((0, 0, element.width, element.height))
    clip = None if isinstance(element, Text) else element.clip
    frame = geometry.placement(element)
    return [Shape(**geometry.box_under(frame, part), fill="#000000", clip=clip) for part in parts]
