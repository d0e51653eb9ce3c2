"""Inkscape's box of an object, which fits what the object paints. Flips and turns are about that box's centre."""

from __future__ import annotations

from collections.abc import Sequence

import skia

from bridge.apps.gui_expert import outlines
from bridge.design import Element, Image, Shape, Text, geometry, paths
from bridge.design.fonts import FontSet
from bridge.design.geometry import AnyBox
from bridge.design.model import Box
from bridge.design.paths import Bounds

_UNSURE_PX = 1  # boxes that meet or miss by less may do otherwise in Inkscape


def clip_of(element: Element) -> skia.Path | None:
    """In the element's own frame. A crop is a clip too."""
    if isinstance(element, Image):
        return outlines.window_of(element)
    return paths.parse(element.clip) if element.clip else None


def drawn(element: Element, fonts: FontSet) -> Bounds:
    """In the element's own frame."""
    bounds: Bounds = 0, 0, element.width, element.height
    if isinstance(element, Text):
        bounds = outlines.letter_bounds(element, fonts)
    elif isinstance(element, Shape):
        bounds = outlines.painted_bounds(element)
    clip = clip_of(element)
    return bounds if clip is None else outlines.overlap(bounds, paths.bounds(clip))


def on_page(upright: Box, part: Bounds) -> Bounds:
    return upright.x + part[0], upright.y + part[1], part[2], part[3]


def turn_of(box: Box) -> tuple[float, bool, bool]:
    return round(geometry.turn(box.rotation), 3), box.flip_x, box.flip_y


def before_turning(element: AnyBox, part: Bounds) -> AnyBox:
    """Upright, and lying where its flips and its turn about the centre of `part` will put it right."""
    x, y, _, _ = outlines.before_turning(element, part)
    return element.but(x=x - part[0], y=y - part[1], rotation=0, flip_x=False, flip_y=False)


def restacking(elements: Sequence[Element], index: int, to: int, fonts: FontSet) -> tuple[list[str], int]:
    """The keys that take an element past all that it overlaps on its way to `to`, and where it then lies.

    Raise and Lower go past the next object whose box meets the selection's. The way from where it is, from the top or
    from the bottom is taken, whichever leaves least doubt about that.
    """
    if to in (0, len(elements) - 1):
        return ["Home" if to else "End"], to
    boxes = [
        paths.transformed(paths.rect(*drawn(each, fonts)), geometry.placement(each)).getBounds() for each in elements
    ]
    own = boxes.pop(index)
    depths = [
        min(own.right() - box.left(), box.right() - own.left(), own.bottom() - box.top(), box.bottom() - own.top())
        for box in boxes
    ]
    ways = []
    for first, start in (([], index), (["Home"], len(boxes)), (["End"], 0)):
        between = range(min(start, to), max(start, to))
        passed = [at for at in between if depths[at] >= 0]
        keys = first + ["Page_Up" if start < to else "Page_Down"] * len(passed)
        end = start if not passed else passed[-1] + 1 if start < to else passed[0]
        ways.append((sum(abs(depths[at]) < _UNSURE_PX for at in between), len(keys), keys, end))
    return min(ways)[2:]
