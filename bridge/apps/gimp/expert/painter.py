"""Paints a shape on a layer of its own, and cuts layers to their clips."""

from __future__ import annotations

import skia
from fontTools.misc.transform import Transform

from bridge.apps.gimp.expert.coats import Coat, coats_of
from bridge.apps.gimp.expert.layers import Layers, Rect, box_of, enclosing, whole_pixels
from bridge.apps.gimp.expert.selection import Figure, Region, Selection, as_figure, tool_for
from bridge.apps.gimp.expert.window import GimpWindow
from bridge.apps.gui_expert import outlines
from bridge.apps.gui_expert.builder import Expert
from bridge.apps.gui_expert.sight import Area, Point
from bridge.design import Gradient, Shape, color, geometry, paths, render
from bridge.design.model import Paint
from bridge.formats.xcf.writer import shape_name

Part = tuple[Region | None, Coat | None]  # no region is the whole layer, and no coat clears

_SMALLEST_TRACED_PX = 40  # a path that is smaller on the screen is traced large, and then scaled
_SKETCH_SHARE = 0.4  # of the page


def _within(start: int, size: int, side: int) -> int:
    """The nearest start at which `size` fits on the canvas's side, if it can."""
    return min(max(start, 0), side - size) if size <= side else start


def _without_quarter_turns(shape: Shape) -> Shape:
    if shape.rotation % 90 or isinstance(shape.fill, Gradient):
        return shape
    x, y, width, height = geometry.canvas_bounds(shape)
    return shape.but(x=x, y=y, width=width, height=height, rotation=0)


def _with_even_alpha_as_opacity(shape: Shape) -> Shape:
    if shape.stroke or not isinstance(fill := shape.fill, Gradient):
        return shape
    if len(alphas := {color.alpha_of(stop.color) for stop in fill.stops}) > 1:
        return shape
    stops = tuple(stop.but(color=stop.color[:7]) for stop in fill.stops)
    return shape.but(fill=fill.but(stops=stops), opacity=shape.opacity * alphas.pop())


class Painter:
    def __init__(self, expert: Expert, window: GimpWindow, layers: Layers) -> None:
        self._expert, self._window, self._layers = expert, window, layers
        self._selection, self._fades = Selection(window), False

    async def add(self, shape: Shape) -> None:
        name, clip = shape_name(shape), geometry.canvas_clip(shape)
        shape = _with_even_alpha_as_opacity(
            shape.but(stroke=shape.stroke if shape.stroke and shape.stroke.width else None)
        )
        if shape.stroke and any(shape.stroke.dash):
            self._expert.leave_out("the dashes")
        if shape.shape == "line" and (stroke := shape.stroke):
            bar = outlines.line_as_rect(outlines.levelled(shape), stroke)
            shape = bar.but(fill=self._expert.flat(stroke.color), stroke=None)
        if await (self._add_path(name, shape) if shape.shape == "path" else self._add_figure(name, shape)):
            self.clip(clip)

    def clip(self, clip: skia.Path | None) -> None:
        """Clears what the active layer has outside a path on the canvas."""
        if clip is None:
            return
        if region := as_figure(clip, self._layers.active.rect) or self._selection.on_screen(clip):
            self._selection.select(region)
            self._window.press("ctrl+i", "Delete", "ctrl+shift+a", keep_selection=True)
            self._window.has_selection = self._window.has_handles = False
        else:
            self._expert.leave_out("the clip")

    def _coats(self, paint: Paint, to_canvas: Transform) -> list[Coat]:
        """`to_canvas` is from fractions of the shape's box."""
        view = self._window.view
        if isinstance(paint, Gradient) and (coats := coats_of(paint, view.to_screen.transform(to_canvas), view.area)):
            return coats
        flat = self._expert.flat(paint)
        return [Coat(flat[:7], color.alpha_of(flat))]

    async def _add_figure(self, name: str, shape: Shape) -> bool:
        """A rectangle or an ellipse, which is made upright and then turned."""
        shape = _without_quarter_turns(shape)
        outer = outlines.outer_edge(shape, shape.stroke) if shape.stroke else shape
        x, y, width, height = rect = whole_pixels(outer.x, outer.y, outer.width, outer.height)
        radius = None if shape.shape == "ellipse" else min(outer.radius, outer.width / 2, outer.height / 2)
        if (radius != 0 or shape.stroke) and geometry.turn(shape.rotation):  # a selection ends at the canvas's edge
            x, y = (_within(*each) for each in zip((x, y), (width, height), self._window.view.size, strict=True))
        upright = geometry.placement(shape.but(rotation=0, x=shape.x + x - rect[0], y=shape.y + y - rect[1]))
        to_canvas = upright.transform(geometry.unit_frame(shape))
        region = None if radius == 0 else Figure((x, y, width, height), radius)
        fill = self._coats(shape.fill, to_canvas) if shape.fill else []
        parts: list[Part] = [(region, coat) for coat in fill]
        if stroke := shape.stroke:
            parts = [(region, self._coats(self._expert.flat(stroke.color), to_canvas)[0])]
            if 2 * (rim := max(1, round(stroke.width))) < min(width, height):
                hole = Figure((x + rim, y + rim, width - 2 * rim, height - 2 * rim), radius and max(0, radius - rim))
                covers = bool(fill) and fill[0].alpha == 1 and not fill[0].fade
                parts += [(hole, coat) for coat in [None] * (not covers) + fill]
        opacity = await self._paint(name, (x, y, width, height), parts, shape.opacity)
        await self._layers.place(box_of(rect, rotation=shape.rotation, opacity=opacity))
        return True

    async def _add_path(self, name: str, shape: Shape) -> bool:
        """It is traced as it lies on the canvas, turned too."""
        outline, frame, view = geometry.outline(shape), geometry.placement(shape), self._window.view
        areas = [(outline, shape.fill)] if shape.fill else []
        if shape.stroke:
            areas.append(
                (render.stroke_outline(outline, shape.stroke.but(dash=())), self._expert.flat(shape.stroke.color))
            )
        rect = drawn = enclosing(paths.bounds(paths.transformed(areas[-1][0], frame)))
        if min(rect[2:]) * view.zoom < _SMALLEST_TRACED_PX:
            side = round(_SKETCH_SHARE * min(view.size))
            width, height = (min(max(own, side), page) for own, page in zip(rect[2:], view.size, strict=True))
            x, y = _within(rect[0], width, view.size[0]), _within(rect[1], height, view.size[1])
            drawn, frame = (
                (x, y, width, height),
                outlines.fitted(rect, Area(x, y, x + width, y + height)).transform(frame),
            )
        parts: list[Part] = [
            (rings, coat)
            for area, paint in areas
            if (rings := self._selection.on_screen(paths.transformed(area, frame)))
            for coat in self._coats(paint, frame.transform(geometry.unit_frame(shape)))
        ]
        if not parts:
            self._expert.leave_out("an outline that is too small to trace")
            return False
        opacity = await self._paint(name, drawn, parts, shape.opacity)
        await self._layers.place(box_of(rect, opacity=opacity))
        return True

    async def _paint(self, name: str, rect: Rect, parts: list[Part], opacity: float) -> float:
        """Leaves one layer, and returns the opacity that it is to have."""
        window, layers, selection = self._window, self._layers, self._selection
        alone = sum(coat is not None for _, coat in parts) == 1
        for index, (region, coat) in enumerate(parts):
            # A layer's opacity makes a coat translucent, and only layers mix colours as the design does.
            apart = coat and (not index or coat.alpha < 1 or coat.fade or layers.active.opacity < 1)
            if coat and apart:
                keep = region is not None and selection.can_go_on_to(region)
                tool = tool_for(region) if region and not keep else ""
                await layers.create(name, rect, coat.alpha * (opacity if alone else 1), tool, keep)
            if region:
                selection.select(region)
            if coat:
                await window.set_colour(coat.color)
            if coat and coat.fade:
                self._fade(*coat.fade)
            else:
                window.press("ctrl+comma" if coat else "Delete", keep_selection=True)
            if apart and index:
                layers.merge_down()
        return layers.active.opacity * (1 if alone else opacity)

    def _fade(self, start: Point, end: Point) -> None:
        window = self._window
        window.press(tool="g", keep_selection=True)
        if not self._fades:
            self._fades = True
            window.set_options({"gradient": "FG to Transparent"})
        window.hands.drag(start, end)
        window.in_field = False
        window.press("Return", keep_selection=True)
