"""Writes a shape as one of Impress's own, where one of those looks the same."""

from __future__ import annotations

import math

import numpy as np
import skia
from fontTools.misc.transform import Transform
from lxml import etree

from bridge.design import Gradient, Shape, Stroke, color, geometry, paths
from bridge.formats.slides.markup import Attributes, StyleSheet, add, placed
from bridge.formats.slides.values import HUNDREDTH_MM, cm, percent
from bridge.formats.xml import Node

_CLOSE = 0.003  # of a gradient's length


def fills_either_way(path: skia.Path) -> bool:
    """Impress knows only the even-odd rule."""
    if path.getFillType() == skia.PathFillType.kEvenOdd or path.isConvex():
        return True
    other = skia.Path(path)
    other.setFillType(skia.PathFillType.kEvenOdd)
    try:
        return bool(skia.Op(path, other, skia.PathOp.kXOR_PathOp).isEmpty())
    except RuntimeError:
        return False


def is_native(shape: Shape) -> bool:
    scratch = etree.Element("scratch")
    return write_shape(scratch, shape, 1, StyleSheet(scratch, scratch))


def write_outline(page: Node, outline: skia.Path, style: Attributes) -> None:
    """`outline` is on the page, in points."""
    x, y, width, height = paths.bounds(outline)
    fine = paths.transformed(outline, Transform().scale(1 / HUNDREDTH_MM).translate(-x, -y))
    view = f"0 0 {paths.number(width / HUNDREDTH_MM or 1)} {paths.number(height / HUNDREDTH_MM or 1)}"
    data = {"svg:viewBox": view, "svg:d": paths.to_data(fine)}
    add(page, "draw:path", {**style, **placed(Transform().translate(x, y), width, height), **data})


def write_shape(page: Node, shape: Shape, scale: float, sheet: StyleSheet) -> bool:
    """`scale` is in points to a pixel. Returns False, having written nothing, if Impress has no such shape."""
    fill = None if shape.shape == "line" else shape.fill
    stroke = shape.stroke if shape.stroke and shape.stroke.width else None
    outline, to_page = geometry.outline(shape), Transform().scale(scale).transform(geometry.placement(shape))
    commands = [command for command, _ in paths.segments(outline)]
    closed = commands.count("M") == commands.count("Z")
    if shape.clip or (fill and stroke and shape.opacity < 1) or (fill and not (closed and fills_either_way(outline))):
        return False
    if "Z" in commands and not closed:
        return False
    on_page = paths.transformed(outline, to_page)
    filling = (
        _gradient(fill, shape, to_page, on_page, sheet) if isinstance(fill, Gradient) else _solid(fill, shape.opacity)
    )
    if filling is None or (lining := _line(stroke, shape.opacity, scale, sheet)) is None:
        return False
    style = {"draw:style-name": sheet.style("graphic", graphic=filling | lining)}
    width, height = shape.width * scale, shape.height * scale
    upright = shape.but(x=shape.x * scale, y=shape.y * scale, width=width, height=height, flip_x=False, flip_y=False)
    if shape.shape == "line":
        (x1, y1), (x2, y2) = to_page.transformPoints([(0, 0), (shape.width, shape.height)])
        add(page, "draw:line", style | {"svg:x1": cm(x1), "svg:y1": cm(y1), "svg:x2": cm(x2), "svg:y2": cm(y2)})
    elif shape.shape == "path" or (stroke and stroke.dash) or not width * height:  # dashes depend on where it starts
        write_outline(page, on_page, style)
    else:
        radius = min(shape.radius * scale, width / 2, height / 2)
        corners = {"draw:corner-radius": cm(radius)} if radius and shape.shape == "rect" else {}
        add(page, f"draw:{shape.shape}", style | placed(geometry.placement(upright), width, height) | corners)
    return True


def _solid(fill: str | None, opacity: float) -> dict[str, str]:
    if fill is None:
        return {"draw:fill": "none"}
    return {"draw:fill": "solid", "draw:fill-color": fill[:7], "draw:opacity": percent(color.alpha_of(fill) * opacity)}


def _gradient(
    fill: Gradient, shape: Shape, to_page: Transform, outline: skia.Path, sheet: StyleSheet
) -> dict[str, str] | None:
    """Impress has two colours, which it lays out by the shape's upright bounds."""
    first, last = fill.stops[0], fill.stops[-1]
    if len(fill.stops) > 2 or (first.offset, last.offset) != (0, 1):
        return None
    frame = to_page.transform(geometry.unit_frame(shape)).transform(geometry.gradient_frame(fill))
    if fill.type == "radial":
        form, first, last = _round_form(frame, paths.bounds(outline)), last, first
    else:
        form = _linear_form(frame.inverse(), paths.bounds(outline))
    if form is None:
        return None
    colors = {"draw:start-color": first.color[:7], "draw:end-color": last.color[:7]}
    colors |= {"draw:start-intensity": "100%", "draw:end-intensity": "100%"}
    properties = {"draw:fill": "gradient", "draw:fill-gradient-name": sheet.define("draw:gradient", form | colors)}
    start, end = (percent(color.alpha_of(stop.color) * shape.opacity) for stop in (first, last))
    if start == end:
        return properties | {"draw:opacity": start}
    return properties | {
        "draw:opacity-name": sheet.define("draw:opacity", form | {"draw:start": start, "draw:end": end})
    }


def _linear_form(to_ramp: Transform, bounds: paths.Bounds) -> dict[str, str] | None:
    """It runs from one side of the bounds to the other."""
    x, y, width, height = bounds
    along = [to_ramp.transformPoint((px, py))[0] for px in (x, x + width) for py in (y, y + height)]
    if not np.allclose((min(along), max(along)), (0, 1), atol=_CLOSE):
        return None
    tenths = round(10 * math.degrees(math.atan2(to_ramp.xx, to_ramp.yx))) % 3600
    return {"draw:style": "linear", "draw:angle": f"{paths.number(tenths / 10)}deg", "draw:border": "0%"}


def _round_form(frame: Transform, bounds: paths.Bounds) -> dict[str, str] | None:
    """A circle of the bounds' diagonal, centred at whole per cents of them. Releases differ on any smaller one."""
    (x, y, width, height), (radius, other) = bounds, geometry.scales(frame)
    if not width * height or geometry.is_skewed(frame) or abs(radius - other) > _CLOSE * radius:
        return None
    if abs(1 - 2 * radius / math.hypot(width, height)) > _CLOSE:
        return None
    shares = (frame.dx - x) / width, (frame.dy - y) / height
    if not all(-_CLOSE < share < 1 + _CLOSE and abs(share - round(share, 2)) < _CLOSE for share in shares):
        return None
    return {"draw:style": "radial", "draw:cx": percent(shares[0]), "draw:cy": percent(shares[1]), "draw:border": "0%"}


def _line(stroke: Stroke | None, opacity: float, scale: float, sheet: StyleSheet) -> dict[str, str] | None:
    if stroke is None:
        return {"draw:stroke": "none"}
    dash = stroke.dash * 2 if len(stroke.dash) == 1 else stroke.dash
    if not isinstance(stroke.color, str) or len(dash) not in (0, 2) or 0 in dash:
        return None
    properties = {
        "draw:stroke": "dash" if dash else "solid",
        "svg:stroke-width": cm(stroke.width * scale),
        "svg:stroke-color": stroke.color[:7],
        "svg:stroke-opacity": percent(color.alpha_of(stroke.color) * opacity),
        "svg:stroke-linecap": stroke.cap,
        "draw:stroke-linejoin": stroke.join,
    }
    if dash:
        mark = round(dash[0] * scale / HUNDREDTH_MM) * HUNDREDTH_MM  # the gap makes up for its rounding
        pattern = {"draw:dots1": "1", "draw:dots1-length": cm(mark), "draw:distance": cm(sum(dash) * scale - mark)}
        properties["draw:stroke-dash"] = sheet.define("draw:stroke-dash", {"draw:style": "rect"} | pattern)
    return properties
