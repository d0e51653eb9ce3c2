"""The expert for Inkscape. Each object is made upright, given its box in the toolbar, and then turned."""

from __future__ import annotations

import skia

from bridge.design import Image, Shape, Text, geometry, layout, paths
from bridge.design.model import Box
from bridge.design.paths import Bounds
from bridge.episodes.gui_expert import outlines
from bridge.episodes.gui_expert.builder import Builder, Job
from bridge.episodes.gui_expert.inkscape.text_tool import TextTool
from bridge.episodes.gui_expert.inkscape.window import SKETCHPAD, Window
from bridge.episodes.gui_expert.sight import Area

_MENUS = Area(0, 0, 900, 800)


class InkscapeBuilder(Builder):
    def __init__(self, job: Job) -> None:
        super().__init__(job)
        self._window = Window(job.hands)
        self._text_tool = TextTool(job, self._window, self.leave_out)
        self._radius = 0.0  # the rectangle tool keeps the last one

    async def prepare(self) -> None:
        await self._window.open_panels()
        await self._text_tool.find_page()

    async def add_image(self, image: Image, file: str) -> None:
        self.hands.press("F1", "ctrl+i")
        await self.pick_file(file)
        await self._arrange(image, outlines.whole_picture(image))

    async def add_shape(self, shape: Shape) -> None:
        if shape.shape == "line":
            shape = outlines.levelled(shape)
        box = (0, 0, shape.width, shape.height)
        if shape.shape in ("rect", "ellipse"):
            await self._drag_out(shape.shape, box, shape.radius)
        else:
            await self._trace(geometry.outline(shape))
        await self._window.set_fill(self.flat(shape.fill) if shape.fill else None)
        await self._arrange(shape, box)

    async def add_text(self, text: Text) -> None:
        await self._text_tool.write(text)
        await self._arrange(text, layout.ink_bounds(text, self.fonts), resize=text.stretch != 1)

    async def finish(self) -> None:
        self.hands.press("F1", "Escape", "5")

    async def _drag_out(self, kind: str, box: Bounds, radius: float = 0) -> None:
        self.hands.press("F4" if kind == "rect" else "F5")
        self.hands.drag(SKETCHPAD.centre, (SKETCHPAD.centre[0] + 120, SKETCHPAD.centre[1] + 80))
        if kind == "rect" and (radius or self._radius):
            self._radius = min(radius, box[2] / 2, box[3] / 2)
            await self._window.set_options("W:", box[2], box[3], self._radius, self._radius)

    async def _trace(self, path: skia.Path) -> None:
        self.hands.press("F1", "Escape", "b")
        for index, (corners, closed) in enumerate(
            outlines.contours(path, outlines.fitted(paths.bounds(path), SKETCHPAD))
        ):
            self.hands.click(corners[0], holding="shift" if index else "")  # Shift adds to the selected path
            for corner in corners[1:] + corners[:1] * closed:
                self.hands.click(corner)
            if not closed:
                self.hands.press("Return")

    async def _arrange(self, element: Box, drawn: Bounds, resize: bool = True) -> None:
        """Puts the selection, which covers `drawn` in the element's own frame, in its place."""
        window = self._window
        await window.place(outlines.before_turning(element, drawn), resize)
        self.hands.press(*["h"] * element.flip_x, *["v"] * element.flip_y)
        await window.rotate(element.rotation)
        await window.set_opacity(element.opacity)
