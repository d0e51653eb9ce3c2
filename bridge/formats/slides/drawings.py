"""One element as an SVG picture, for what Impress can show but has no object for."""

from __future__ import annotations

import math

from bridge.design import Design, Element, paths, render
from bridge.design.fonts import FontSet
from bridge.formats.svg import write_svg

_MARGIN = 2


def as_drawing(element: Element, design: Design, fonts: FontSet) -> tuple[bytes, paths.Bounds]:
    """The picture, and where it lies on the canvas."""
    x, y, width, height = render.canvas_ink(element, fonts)
    x, y = math.floor(x) - _MARGIN, math.floor(y) - _MARGIN
    width, height = math.ceil(width) + 2 * _MARGIN + 1, math.ceil(height) + 2 * _MARGIN + 1
    alone = design.but(
        width=width, height=height, background="#ffffff", elements=(element.but(x=element.x - x, y=element.y - y),)
    )
    return write_svg(alone, fonts), (x, y, width, height)
