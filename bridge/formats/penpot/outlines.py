"""Where a Penpot shape is and what its outline is. Only `selrect`, `transform` and `content` get drawn."""

from __future__ import annotations

import math
from typing import Any

import skia
from fontTools.misc.transform import Transform

from bridge.design import paths
from bridge.formats.figures import Figure
from bridge.formats.penpot.file import Json

THINNEST = 0.01  # Penpot has no box of zero width or height
_LEGACY_COMMANDS = {
    "move-to": ("M", ("x", "y")),
    "line-to": ("L", ("x", "y")),
    "curve-to": ("C", ("c1x", "c1y", "c2x", "c2y", "x", "y")),
    "close-path": ("Z", ()),
}


def number(value: Any, default: float = 0.0) -> float:
    """Real files hold numbers, strings, nulls and even objects where a number belongs."""
    try:
        parsed = float(value)
    except (TypeError, ValueError):
        return default
    return parsed if math.isfinite(parsed) else default


def size_of(shape: Json) -> tuple[float, float]:
    return float(shape["selrect"]["width"]), float(shape["selrect"]["height"])


def matrix_of(shape: Json) -> Transform:
    matrix = shape.get("transform")
    return Transform(*(float(matrix[name]) for name in "abcdef")) if matrix else Transform()


def frame_of(shape: Json) -> Transform:
    """From the shape's own frame, whose origin is its box's top left, to the page."""
    box, (width, height) = shape["selrect"], size_of(shape)
    centre = Transform().translate(box["x"] + width / 2, box["y"] + height / 2)
    return centre.transform(matrix_of(shape)).translate(-width / 2, -height / 2)


def page_bounds(shape: Json) -> paths.Bounds:
    return paths.bounds(paths.transformed(paths.rect(0, 0, *size_of(shape)), frame_of(shape)))


def placed(frame: Transform, width: float, height: float) -> Json:
    """The inverse of `frame_of`: every geometric field of a shape. The backend derives none from another."""
    width, height = max(width, THINNEST), max(height, THINNEST)
    cx, cy = frame.transformPoint((width / 2, height / 2))
    x, y = cx - width / 2, cy - height / 2
    matrix = Transform(*frame[:4], 0, 0)
    corners = frame.transformPoints([(0, 0), (width, 0), (width, height), (0, height)])
    box = {"x": x, "y": y, "width": width, "height": height}
    return box | {
        "selrect": box | {"x1": x, "y1": y, "x2": x + width, "y2": y + height},
        "points": [{"x": px, "y": py} for px, py in corners],
        "transform": dict(zip("abcdef", matrix, strict=True)),
        "transformInverse": dict(zip("abcdef", matrix.inverse(), strict=True)),
    }


def svg_attribute(shape: Json, name: str) -> Any:
    """Shapes that came from an SVG keep what Penpot has no field for, and it still gets drawn."""
    attributes = shape.get("svgAttrs") or {}
    style = attributes.get("style")
    return (style.get(name) if isinstance(style, dict) else None) or attributes.get(name)


def figure_of(shape: Json) -> Figure:
    """In the shape's own frame."""
    width, height = size_of(shape)
    if shape["type"] == "circle":
        return Figure.ellipse(0, 0, width, height)
    if shape["type"] in ("path", "bool"):
        path = _content(shape.get("content") or shape.get("boolContent") or "", frame_of(shape).inverse())
        if svg_attribute(shape, "fillRule") == "evenodd":
            path.setFillType(skia.PathFillType.kEvenOdd)
        return Figure(path)
    radii = [max(0.0, number(shape.get(f"r{corner}", shape.get("rx")))) for corner in (1, 2, 3, 4)]
    if len(set(radii)) == 1:
        return Figure.rect(0, 0, width, height, min(radii[0], width / 2, height / 2))
    corners = skia.RRect()
    corners.setRectRadii(skia.Rect.MakeWH(width, height), [skia.Point(radius, radius) for radius in radii])
    return Figure(skia.Path().addRRect(corners))


def _content(content: str | list[Json], to_own: Transform) -> skia.Path:
    if not isinstance(content, str):
        commands = []
        for segment in content:
            letter, names = _LEGACY_COMMANDS[segment["command"]]
            given = segment.get("params") or {}
            commands.append(letter + " ".join(str(given.get(name, given.get(name[-1]))) for name in names))
        content = "".join(commands)
    return paths.transformed(paths.parse_until_error(content), to_own)


def is_open(path: skia.Path) -> bool:
    start = end = None
    for command, points in paths.segments(path):
        if command == "M":
            if start and end and math.dist(start, end) > 0.1:
                return True
            start = points[0]
        end = points[-1] if points else start
    return bool(start and end and math.dist(start, end) > 0.1)
