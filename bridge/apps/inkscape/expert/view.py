"""Keeps the page in view, and selects objects on it."""

from __future__ import annotations

import asyncio
from dataclasses import replace
from itertools import product

import numpy as np
from fontTools.misc.transform import Transform

from bridge.apps.gui_expert import outlines, sight
from bridge.apps.gui_expert.builder import ExpertJob
from bridge.apps.gui_expert.page import ScreenPage
from bridge.apps.gui_expert.pointing import hit_point
from bridge.apps.gui_expert.sight import Area, Pixels, Point
from bridge.apps.inkscape.expert.window import CANVAS, SELECTOR, InkscapeWindow
from bridge.design import Design, Element, Shape, Text, geometry, layout, render

_WIDEST_CANVAS = Area(53, 135, 938, 710)
_POINTER_MARKS = 150  # pixels of a ruler that may differ while the view stays
_PAGE_MARGIN = 10
_PICK_PX = 9  # a click this near to a shape takes it
_HANDLE_PX = 30


class InkscapeView:
    def __init__(self, job: ExpertJob, window: InkscapeWindow) -> None:
        self._job, self._window = job, window
        self.page = ScreenPage(job, _WIDEST_CANVAS)
        self._rulers: dict[Area, Pixels] = {}

    async def open(self) -> None:
        await self._window.open_panels()
        await self._measure(await self._window.dock_edge())

    async def _measure(self, edge: int) -> None:
        """The page may be covered, or of the desk's own colour, so its place is worked out from the desk's."""
        desk = await self._job.hands.look(lambda pixels: _desk(pixels, replace(_WIDEST_CANVAS, right=edge)))
        width, height = self._job.target.width, self._job.target.height
        room = desk.right - desk.left - 2 * _PAGE_MARGIN, desk.bottom - desk.top - 2 * _PAGE_MARGIN
        half = min(room[0] / width, room[1] / height) / 2
        x, y = (desk.left + desk.right) / 2, (desk.top + desk.bottom) / 2
        left, top = round(x - half * width), round(y - half * height)
        self.page.area = Area(left, top, max(left + 1, round(x + half * width)), max(top + 1, round(y + half * height)))
        rulers = Area(56, 110, edge + 14, 132), Area(36, 138, 52, 700)
        self._rulers = await self._job.hands.look(lambda pixels: {ruler: ruler.of(pixels) for ruler in rulers})

    @property
    def to_screen(self) -> Transform:
        return outlines.fitted((0, 0, self._job.target.width, self._job.target.height), self.page.area)

    def _has_scrolled(self, pixels: Pixels) -> bool:
        pairs = self._rulers.items()
        return any((ruler.of(pixels) != fitted).any(axis=2).sum() > _POINTER_MARKS for ruler, fitted in pairs)

    async def fit(self) -> None:
        """Inkscape scrolls to follow the caret, and to an object that Tab selects. A panel may widen the dock."""
        if await self._job.hands.look(self._has_scrolled):
            edge = await self._window.dock_edge()
            await self._window.command("5")
            self._window.press_keys()
            await self._measure(edge)

    async def select(self, design: Design, index: int, selected: Element | None) -> None:
        """By a click where the object shows. One that is hidden is reached by Tab, which goes up from the bottom."""
        window = self._window
        await self.fit()
        point = await asyncio.to_thread(self._hit_point, design, index)
        window.use(SELECTOR)
        if point is None:
            if not window.on_canvas:
                window.deselect()
                window.click_canvas((CANVAS.left, CANVAS.top))
            window.keys("Escape", *["Tab"] * (index + 1))
            await window.hands.send()
            return
        if selected and self._is_near_a_handle(point, selected):
            window.deselect()
        window.click_canvas(point)

    def _hit_point(self, design: Design, index: int) -> Point | None:
        above = [block for element in design.elements[index + 1 :] for block in self._blocks(element)]
        design = design.but(elements=(design.elements[index], *above))
        return hit_point(design, 0, self._job.fonts, self.page.area, reach=_PICK_PX)

    def _blocks(self, element: Element) -> list[Element]:
        """A text takes a click anywhere on its lines but not near them, so most of the reach is taken off."""
        if not isinstance(element, Text):
            return [element]
        inset, blocks = (_PICK_PX - 3) / self.page.zoom, list[Element]()
        for line in layout.lay_out(element, self._job.fonts):
            size, width = line.tallest.size, line.shaped.width * element.stretch
            dx, dy = min(inset, 0.4 * width), min(inset, 0.5 * size)
            part = line.x * element.stretch + dx, line.baseline - size + dy, width - 2 * dx, 1.35 * size - 2 * dy
            blocks.append(Shape(**geometry.box_under(geometry.placement(element), part), fill="#000000"))
        return blocks

    def _is_near_a_handle(self, point: Point, selected: Element) -> bool:
        x, y, width, height = render.canvas_ink(selected, self._job.fonts)
        handles = self.to_screen.transformPoints(
            list(product((x, x + width / 2, x + width), (y, y + height / 2, y + height)))
        )
        return bool((np.abs(np.array(handles) - point).max(axis=1) < _HANDLE_PX).any())


def _desk(pixels: Pixels, widest: Area) -> Area:
    """Where objects cover a whole side of it, it is taken to be as large as in Inkscape 1.2."""
    shows = sight.is_colour(widest.of(pixels), pixels[CANVAS.top, CANVAS.left])
    (rows,), (columns,) = np.nonzero(shows.sum(axis=1) > 4), np.nonzero(shows.sum(axis=0) > 4)
    if not (len(rows) and len(columns)):
        return widest
    left, top = widest.left, widest.top
    desk = Area(left + int(columns[0]), top + int(rows[0]), left + int(columns[-1]) + 1, top + int(rows[-1]) + 1)
    holds_canvas = desk.left <= CANVAS.left and desk.top <= CANVAS.top
    return desk if holds_canvas and desk.right >= CANVAS.right and desk.bottom >= CANVAS.bottom else widest
