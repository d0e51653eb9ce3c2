"""Draws outlines with the shape tools and the pen, and clips by them."""

from __future__ import annotations

import skia

from bridge.apps.gui_expert import outlines
from bridge.apps.inkscape.expert import boxes
from bridge.apps.inkscape.expert.window import ELLIPSE, FILL, PEN, RECTANGLE, SKETCHPAD, STROKE, InkscapeWindow
from bridge.design import Shape, paths
from bridge.design.model import Box


def radius_of(rect: Shape) -> float:
    return min(rect.radius, rect.width / 2, rect.height / 2)


def _corner_radius(path: skia.Path) -> float | None:
    """If the path is a rectangle whose corners are all alike."""
    if paths.as_rect(path):
        return 0
    x, y, width, height = paths.bounds(path)
    along_top = [px - x for _, points in paths.segments(path) for px, py in points[-1:] if abs(py - y) < 0.01]
    radius = min(along_top, default=0)
    inner = paths.rect(x + 0.5, y + 0.5, width - 1, height - 1, max(0, radius - 0.5))
    outer = paths.rect(x - 0.5, y - 0.5, width + 1, height + 1, radius + 0.5)
    without = skia.PathOp.kDifference_PathOp
    alike = paths.combine(inner, path, without).isEmpty() and paths.combine(path, outer, without).isEmpty()
    return radius if alike and radius <= min(width, height) / 2 + 0.01 else None


class InkscapeDrawing:
    def __init__(self, window: InkscapeWindow) -> None:
        self._window = window
        self._radius = 0.0  # the rectangle tool keeps the last one

    def drag_out(self, kind: str) -> None:
        self._window.deselect()
        self._window.use(RECTANGLE if kind == "rect" else ELLIPSE)
        self._window.drag_on_canvas((SKETCHPAD.left, SKETCHPAD.top), (SKETCHPAD.right, SKETCHPAD.bottom))

    async def round_new_corners(self, radius: float) -> None:
        if radius or self._radius:
            await self.set_corners(radius)

    async def set_corners(self, radius: float, width: float | str = "", height: float | str = "") -> None:
        self._radius = radius
        await self._window.set_options(RECTANGLE, width, height, radius, radius)

    async def trace(self, path: skia.Path, filled: bool) -> None:
        """With the pen, as large as there is room for. The result has no stroke, which would count in its box."""
        window = self._window
        window.deselect()
        window.use(PEN)
        contours = outlines.contours(path, outlines.fitted(paths.bounds(path), SKETCHPAD))
        for index, (corners, closed) in enumerate(contours):
            window.click_canvas(corners[0], holding="shift" if index else "")  # Shift adds to the selected path
            for corner in corners[1:] + corners[:1] * closed:
                window.click_canvas(corner)
            if not closed:
                window.keys("Return")
        await window.set_paint_kind(STROKE, flat=False)
        if filled:
            await window.set_paint_kind(FILL, flat=True)

    async def clip(self, upright: Box, clip: skia.Path) -> None:
        """In place of any clip that it has. Works inside a group, where Select All takes just it and the new clip."""
        window = self._window
        await window.command("ctrl+g")
        window.press_keys()
        window.keys("ctrl+Return")
        radius = _corner_radius(clip)
        if radius is not None or outlines.is_ellipse(clip):
            self.drag_out("ellipse" if radius is None else "rect")
        else:
            await self.trace(paths.combine(clip, clip), filled=False)
        await window.place(boxes.on_page(upright, paths.bounds(clip)))
        if radius is not None:
            await self.round_new_corners(radius)
        await window.command("ctrl+a")
        await window.hands.menu("Object", "Clip", "Set Clip")
        window.keys("ctrl+BackSpace", "ctrl+shift+g")
