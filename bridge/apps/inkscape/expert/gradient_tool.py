"""Drags a gradient across a new shape, and recolours the stops of one that is there."""

from __future__ import annotations

import math

from fontTools.misc.transform import Transform

from bridge.apps.gui_expert import outlines
from bridge.apps.gui_expert.sight import Area, Point
from bridge.apps.inkscape.expert.window import CANVAS, GRADIENT, SKETCHPAD, TOOL_OPTIONS, InkscapeWindow
from bridge.design import Gradient

_HANDLE_PX = 12  # a click nearer than this to a handle takes that handle
_ON_SKETCHPAD = outlines.fitted((0, 0, 1, 1), SKETCHPAD)


def _handles(gradient: Gradient, to_screen: Transform) -> list[tuple[Point, str]]:
    """Each stop's place on the screen, and its colour. `to_screen` takes fractions of the shape's box."""
    stops = [(stop.offset, stop.color) for stop in gradient.stops]
    if gradient.type == "radial" and stops[0][0]:
        stops.insert(0, (0, stops[0][1]))
    (x0, y0), (x1, y1) = to_screen.transformPoints([gradient.start, gradient.end])
    return [((round(x0 + (x1 - x0) * offset), round(y0 + (y1 - y0) * offset)), color) for offset, color in stops]


def _can_click(gradient: Gradient, to_screen: Transform, within: Area) -> bool:
    places = [place for place, _ in _handles(gradient, to_screen)]
    inside = all(within.left < x < within.right and within.top < y < within.bottom for x, y in places)
    return inside and min(map(math.dist, places, places[1:])) >= _HANDLE_PX


def can_draw(gradient: Gradient) -> bool:
    is_round = gradient.type == "linear" or math.isclose(gradient.aspect, 1, rel_tol=0.05)
    return is_round and _can_click(gradient, _ON_SKETCHPAD, CANVAS)


async def draw(window: InkscapeWindow, gradient: Gradient) -> None:
    """While the shape still fills the sketchpad."""
    (start, first), *between, (end, last) = _handles(gradient, _ON_SKETCHPAD)
    window.use(GRADIENT)
    label = await window.hands.find("New:", TOOL_OPTIONS, bold=True)
    window.hands.click(label.after(58 if gradient.type == "radial" else 20))
    window.drag_on_canvas(start, end)
    await window.set_colour(last)
    window.click_canvas(start)
    await window.set_colour(first)
    for place, color in between:
        window.hands.double_click(place)
        await window.set_colour(color)


def can_recolour(old: Gradient, new: Gradient, to_screen: Transform, page: Area) -> bool:
    offsets = [stop.offset for stop in old.stops]
    alike = old.but(stops=()) == new.but(stops=()) and offsets == [stop.offset for stop in new.stops]
    return alike and (offsets[0], offsets[-1]) == (0, 1) and _can_click(new, to_screen, page.grown(4))


async def recolour(window: InkscapeWindow, old: Gradient, new: Gradient, to_screen: Transform) -> None:
    window.use(GRADIENT)
    for (place, was), (_, color) in zip(_handles(old, to_screen), _handles(new, to_screen), strict=True):
        if color != was:
            window.click_canvas(place)
            await window.set_colour(color)
