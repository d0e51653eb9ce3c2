"""Finds the editor's own shape that an outline is, which spares tracing it with the pen."""

from __future__ import annotations

from itertools import product

import skia

from bridge.design import Element, Shape, geometry, paths

_SAMPLES = 40


def _alike(first: skia.Path, second: skia.Path, width: float, height: float) -> bool:
    shares = [(step + 0.5) / _SAMPLES for step in range(_SAMPLES)]
    points = [(across * width, down * height) for across, down in product(shares, shares)]
    return sum(first.contains(*point) != second.contains(*point) for point in points) <= _SAMPLES / 5


def simplest(shape: Shape) -> Shape:
    """A filled path that is a rectangle or an ellipse, as that."""
    if shape.shape != "path" or shape.stroke:
        return shape
    outline = geometry.outline(shape)
    ends = [points[-1] for _, points in paths.segments(outline) if points]
    radius = min((x for x, y in ends if y < 0.01), default=0)
    plain = shape.but(path=None, fill_rule="nonzero")
    for candidate in (plain.but(shape="ellipse"), plain.but(shape="rect", radius=max(0, radius))):
        if _alike(outline, geometry.outline(candidate), shape.width, shape.height):
            return candidate
    return shape


def clip_of(element: Element, fill: str) -> Shape:
    """The shape that masks an element as its clip does."""
    clip = paths.parse(element.clip or "")
    box = geometry.box_under(geometry.placement(element), paths.bounds(clip))
    return Shape(**box, shape="path", path=paths.to_data(clip), fill=fill)
