"""Builds shape elements from an outline under any transform, for every vector format."""

from __future__ import annotations

import math
from dataclasses import dataclass

import numpy as np
import skia
from fontTools.misc.transform import Transform

from bridge.design import Shape, Stop, Stroke, geometry, paths
from bridge.design.model import Paint
from bridge.design.render import stroke_outline


@dataclass(frozen=True)
class Ramp:
    """A gradient that runs from (0, 0) to (1, 0) in `frame`, which maps to the figure's coordinates."""

    frame: Transform
    radial: bool
    stops: tuple[Stop, ...]


Ink = str | Ramp


@dataclass(frozen=True)
class Figure:
    """An outline. `kind` is what the file called it, and a rect or an ellipse fills its bounds."""

    path: skia.Path
    kind: str = "path"
    radii: tuple[float, float] = (0, 0)

    @classmethod
    def rect(cls, x: float, y: float, width: float, height: float, rx: float = 0, ry: float | None = None) -> Figure:
        rx, ry = min(rx, width / 2), min(rx if ry is None else ry, height / 2)
        return cls(paths.rect(x, y, width, height, rx, ry), "rect", (rx, ry) if min(rx, ry) > 0 else (0, 0))

    @classmethod
    def ellipse(cls, x: float, y: float, width: float, height: float) -> Figure:
        return cls(paths.ellipse(x, y, width, height), "ellipse")


def shapes_of(
    figure: Figure,
    transform: Transform,
    fill: Ink | None,
    pen: tuple[Ink, Stroke] | None,
    *,
    stroke_below: bool = False,
) -> list[Shape]:
    """One shape, or two where the stroke lies below the fill or is stretched out of round."""
    if figure.path.countPoints() < 2 or not geometry.determinant(transform):
        return []
    if pen is None or not pen[1].width:
        return [_shape(figure, transform, fill, None)] if fill else []
    most, least = np.linalg.svd([transform[0:2], transform[2:4]], compute_uv=False)
    if (most - least) * pen[1].width > 0.5:
        stroke = _shape(Figure(stroke_outline(figure.path, pen[1])), transform, pen[0], None)
    elif stroke_below and fill:
        stroke = _shape(figure, transform, None, pen)
    else:
        return [_shape(figure, transform, fill, pen)]
    both = [*([_shape(figure, transform, fill, None)] if fill else []), stroke]
    return both[::-1] if stroke_below else both


def _shape(figure: Figure, transform: Transform, fill: Ink | None, pen: tuple[Ink, Stroke] | None) -> Shape:
    path, kind, frame = figure.path, figure.kind, transform
    sx, sy = geometry.scales(transform)
    if geometry.is_skewed(transform):
        path, kind, frame = paths.transformed(path, transform), "path", Transform()
    radius = figure.radii[0] * sx
    if kind == "rect" and abs(radius - figure.radii[1] * sy) > 0.1:
        kind = "path"
    bounds = paths.bounds(path)
    if kind == "path" and path.countVerbs() == path.countPoints() == 2:
        (x0, y0), (x1, y1) = path.getPoint(0), path.getPoint(1)
        kind, fill, bounds = "line", None, (0, 0, *bounds[2:])
        frame = frame.translate(x0, y0).scale(-1 if x1 < x0 else 1, -1 if y1 < y0 else 1)
    elif kind == "path" and paths.as_rect(path) and (not pen or (path.isLastContourClosed() and not pen[1].dash)):
        kind, radius = "rect", 0
    shape = Shape(**geometry.box_under(frame, bounds))
    to_own = geometry.placement(shape).inverse().transform(transform)
    to_unit = geometry.unit_frame(shape).inverse().transform(to_own)

    def paint(ink: Ink) -> Paint:
        return (
            ink
            if isinstance(ink, str)
            else geometry.gradient_under(to_unit.transform(ink.frame), ink.radial, ink.stops)
        )

    stroke = None
    if pen:
        scale = math.sqrt(abs(geometry.determinant(transform)))
        dash = tuple(round(length * scale, 4) for length in pen[1].dash)
        stroke = Stroke(
            color=paint(pen[0]), width=round(pen[1].width * scale, 4), cap=pen[1].cap, join=pen[1].join, dash=dash
        )
    return shape.but(
        shape=kind,
        fill=paint(fill) if fill else None,
        stroke=stroke,
        radius=round(radius, 4) if kind == "rect" else 0.0,
        path=paths.to_data(paths.transformed(figure.path, to_own)) if kind == "path" else None,
        fill_rule="evenodd" if kind == "path" and path.getFillType() == skia.PathFillType.kEvenOdd else "nonzero",
    )
