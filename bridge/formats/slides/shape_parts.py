"""A shape that Impress has no object for, as several that look the same together, or as the closest one."""

from __future__ import annotations

import math
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace

import skia
from fontTools.misc.transform import Transform

from bridge.design import Gradient, Shape, color, geometry, paths, render
from bridge.design.model import Paint
from bridge.formats.figures import Figure, Ink, Ramp, shapes_of
from bridge.formats.slides import areas, gradient_parts
from bridge.formats.slides.paints import recolored
from bridge.formats.slides.shape_writer import is_native


def parts_of(shape: Shape) -> list[Shape]:
    """Bottom first. Each is one of Impress's own."""
    if is_native(shape):
        return [shape]
    try:
        return list(_parts(shape))
    except paths.TooIntricate:
        return as_one(shape)


def _parts(shape: Shape) -> Iterator[Shape]:
    frame, clip, own = geometry.placement(shape), geometry.canvas_clip(shape), geometry.outline(shape)
    stroke = shape.stroke if shape.stroke and shape.stroke.width else None
    line = paths.transformed(render.stroke_outline(own, stroke), frame) if stroke else skia.Path()
    if shape.fill and shape.shape != "line":
        area = areas.within(paths.transformed(own, frame), clip)
        if stroke and shape.opacity < 1:  # the two fade as one, so the fill shows only as far as the stroke lets it
            cover = color.alpha_of(_mean(stroke.color))
            if through := shape.opacity * (1 - cover) / (1 - shape.opacity * cover):
                yield from _filled(area, _ink(shape.fill, shape, through))
            rest = recolored(_ink(shape.fill, shape, 1), lambda css: _topping_up(css, through, shape.opacity))
            yield from _filled(areas.without(area, line), rest)
        elif is_native(alone := shape.but(stroke=None)):
            yield alone
        else:
            yield from _filled(area, _ink(shape.fill, shape, shape.opacity))
    opaque = stroke and shape.opacity * color.alpha_of(_mean(stroke.color)) == 1  # any other line gets a pale edge
    if opaque and is_native(alone := shape.but(fill=None)):
        yield alone
    elif stroke:
        yield from _filled(areas.within(line, clip), _ink(stroke.color, shape, shape.opacity))


def _topping_up(css: str, had: float, wanted: float) -> str:
    """The second coat that brings a colour from one opacity to another."""
    return color.faded(css, (wanted - had) / (1 - had * color.alpha_of(css)))


def _ink(paint: Paint, shape: Shape, opacity: float) -> Ink:
    """On the canvas."""
    if isinstance(paint, str):
        return color.faded(paint, opacity)
    frame = geometry.placement(shape).transform(geometry.unit_frame(shape)).transform(geometry.gradient_frame(paint))
    return recolored(Ramp(frame, paint.type == "radial", paint.stops), lambda css: color.faded(css, opacity))


def _filled(area: skia.Path, ink: Ink) -> Iterator[Shape]:
    if not _has_room(area):
        return
    whole = shapes_of(Figure(area), Transform(), ink, None)
    if isinstance(ink, str) or all(map(is_native, whole)):
        yield from whole
        return
    for part, own in gradient_parts.parts_of(area, ink):
        if _has_room(part):
            yield from shapes_of(Figure(part), Transform(), own, None)


def _has_room(area: skia.Path) -> bool:
    return min(paths.bounds(area)[2:]) > 0.05


def _mean(paint: Paint) -> str:
    if isinstance(paint, str):
        return paint
    channels = zip(*(color.to_rgba(stop.color) for stop in paint.stops), strict=True)
    return color.to_hex(*(sum(channel) / len(paint.stops) for channel in channels))


def as_one(shape: Shape) -> list[Shape]:
    """The closest of Impress's own shapes, or none if nothing shows."""
    stroke = shape.stroke if shape.stroke and shape.stroke.width else None
    fill = None if shape.shape == "line" else shape.fill
    opacity = shape.opacity if fill and stroke else 1
    if stroke:
        dash = stroke.dash[:2] if all(stroke.dash[:2]) else ()
        stroke = stroke.but(color=color.faded(_mean(stroke.color), opacity), dash=dash)
    ink = fill and _ink(fill, shape, opacity)
    plain = shape.but(fill=fill and _mean(fill), stroke=stroke, opacity=shape.opacity if opacity == 1 else 1.0)
    if not is_native(plain):
        outline = _closed(paths.transformed(geometry.outline(shape), geometry.placement(shape)))
        with suppress(paths.TooIntricate):
            outline = areas.within(outline, geometry.canvas_clip(shape)) if fill else outline
        if not (made := shapes_of(Figure(outline), Transform(), "#000000", None)):
            return []
        plain = made[0].but(stroke=stroke, opacity=plain.opacity)
    return [plain.but(fill=_two_colors(ink, plain) if isinstance(ink, Ramp) else ink)]


def _closed(path: skia.Path) -> skia.Path:
    data = paths.to_data(path).replace("Z", "").replace("M", "Z M").removeprefix("Z") + "Z"
    closed = paths.parse(data)
    closed.setFillType(path.getFillType())
    return closed


def _two_colors(ramp: Ramp, shape: Shape) -> Gradient:
    outline = paths.transformed(geometry.outline(shape), geometry.placement(shape))
    ramp = replace(ramp, stops=(ramp.stops[0].but(offset=0), ramp.stops[-1].but(offset=1)))
    if ramp.radial:
        x, y, width, height = paths.bounds(outline)
        across, down = (
            round(min(1, max(0, at / (side or 1))), 2)
            for at, side in ((ramp.frame.dx - x, width), (ramp.frame.dy - y, height))
        )
        frame = Transform().translate(x + across * width, y + down * height).scale(math.hypot(width, height) / 2 or 1)
    else:
        start, end = gradient_parts.extent(outline, ramp.frame)
        frame = ramp.frame.translate(start, 0).scale(end - start or 1, 1)
    to_unit = geometry.placement(shape).transform(geometry.unit_frame(shape)).inverse()
    return geometry.gradient_under(to_unit.transform(frame), ramp.radial, ramp.stops)
