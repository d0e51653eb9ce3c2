"""A translucent group as flat elements. It fades as one, so a member hides those below it however faint it is."""

from __future__ import annotations

from collections.abc import Mapping, Sequence

import numpy as np
import skia

from bridge.design import Element, Gradient, Image, Shape, Text, assets, color, geometry, layout, paths, render
from bridge.design.fonts import FontSet
from bridge.design.model import Paint

_MOST_MEMBERS = 2000
_MOST_OVERLAPS = 300


def faded_as_one(
    members: Sequence[Element], opacity: float, uris: Mapping[str, str], fonts: FontSet
) -> list[Element] | None:
    """Each member without what the ones above it hide, or None if one of those lets something through.

    `opacity` is the group's, which each member has been given already.
    """
    if len(members) > _MOST_MEMBERS:
        return None
    inks = np.array([render.canvas_ink(member, fonts) for member in members]).reshape(-1, 4)
    starts_before_end = (inks[:, None, :2] < (inks[:, :2] + inks[:, 2:])[None]).all(axis=2)
    overlaps = np.argwhere(np.triu(starts_before_end & starts_before_end.T, 1))
    if len(overlaps) > _MOST_OVERLAPS:
        return None
    kept: list[Element | None] = list(members)
    for below, above in overlaps:
        upper, lower = members[above], kept[below]
        if lower is None:
            continue
        cover, is_opaque = _area(upper, uris, fonts)
        if paths.combine(cover, _area(lower, uris, fonts)[0]).isEmpty():
            continue
        if not is_opaque or upper.opacity < opacity - 1e-5:
            return None
        x, y, width, height = inks[below]
        rest = paths.combine(paths.rect(x - 1, y - 1, width + 2, height + 2), cover, skia.PathOp.kDifference_PathOp)
        kept[below] = geometry.clipped(lower, rest, render.own_ink(lower, fonts))
    return [member for member in kept if member is not None]


def _area(element: Element, uris: Mapping[str, str], fonts: FontSet) -> tuple[skia.Path, bool]:
    """What an element paints on the canvas, and whether all of that paint is opaque."""
    parts: list[tuple[Paint, skia.Path]] = []
    if isinstance(element, Text):
        parts += layout.outlines(element, fonts)
    elif isinstance(element, Shape):
        outline = geometry.outline(element)
        parts += [(element.fill, outline)] if element.fill else []
        parts += [(element.stroke.color, render.stroke_outline(outline, element.stroke))] if element.stroke else []
    else:
        is_opaque = isinstance(element, Image) and assets.load(uris[element.asset]).toarray()[..., 3].min() == 255
        parts.append(("black" if is_opaque else "transparent", paths.rect(0, 0, element.width, element.height)))
    area, shades = skia.Path(), []
    for paint, path in parts:
        area = paths.combine(area, path, skia.PathOp.kUnion_PathOp)
        shades += [stop.color for stop in paint.stops] if isinstance(paint, Gradient) else [paint]
    if element.clip:
        area = paths.combine(area, paths.parse(element.clip))
    return paths.transformed(area, geometry.placement(element)), all(color.alpha_of(shade) == 1 for shade in shades)
