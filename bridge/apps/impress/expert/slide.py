"""What the expert knows of the slide: its objects, which of them is selected, and where it lies on the screen."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from bridge.apps.gui_expert import pointing, sight
from bridge.apps.gui_expert.builder import ExpertJob
from bridge.apps.gui_expert.sight import Area, Pixels, Point
from bridge.design import Element, Shape, Text
from bridge.design.paths import Bounds

TEXT_TOOL = (785, 44)  # on the standard toolbar

_CANVAS = Area(0, 104, 825, 762)
_FIT_SLIDE = (1085, 789)  # an icon in the status bar
_PRESSED_GREY = 235
_BORDER, _BORDER_RGB = 3, (118, 118, 116)
_OFF_CENTRE_PX = 16
_SLIDER_GREY = 160
_HANDLE_PX, _INSIDE_PX = 8, 5


@dataclass
class Held:
    """An element as Impress holds it."""

    element: Element
    frame: Bounds  # what Position and Size shows while it is upright
    angle: float = 0
    count: int = 1  # of the objects that it is built from


def _scroll_bars(pixels: Pixels) -> bytes:
    """Where their sliders are."""
    bars = pixels[_CANVAS.top : _CANVAS.bottom, _CANVAS.right + 7], pixels[_CANVAS.bottom + 8, : _CANVAS.right]
    return (np.concatenate(bars)[:, 0] < _SLIDER_GREY).tobytes()


def _edges(border: NDArray[np.int64], middle: float, reach: float, length: float) -> tuple[int, int]:
    """Two opposite ones: inside the border where that shows, or else as far as `reach` from the middle."""
    edges = []
    for way in (-1, 1):
        guess = round(middle + way * reach)
        near = range(max(0, guess - _OFF_CENTRE_PX), min(len(border), guess + _OFF_CENTRE_PX))
        line = max(near, key=border.__getitem__)
        edges.append(line + (way < 0) if border[line] > length / 4 else guess)
    return edges[0], edges[1]


class Slide:
    def __init__(self, job: ExpertJob) -> None:
        self._job, self._hands = job, job.hands
        self.held: list[Held] = []  # bottom first
        self.selected: Held | None = None
        self.has_caret = False
        self.pointer_is_away = False  # surely not over the slide
        self.area, self.assets = _CANVAS, dict(job.target.assets)
        self._scrolled = b""

    async def find(self) -> None:
        """While it is wholly in view."""
        self.area = await self._hands.until(self._page_in, "the page")
        self._scrolled = await self._hands.look(_scroll_bars)

    def _page_in(self, pixels: Pixels) -> Area | None:
        """It lies about the middle of the desk. Objects may stick out of it, so the side where least does so counts."""
        view, design = _CANVAS.of(pixels), self._job.target
        rows, columns = np.nonzero(~sight.is_colour(view, np.median(view[[0, 0, -1, -1], [0, -1, 0, -1]], axis=0)))
        if not len(rows):
            return None
        x, y = view.shape[1] / 2, view.shape[0] / 2
        across, down = min(x - columns.min(), columns.max() + 1 - x), min(y - rows.min(), rows.max() + 1 - y)
        zoom = min((across - _BORDER) / design.width, (down - _BORDER) / design.height)
        if zoom <= 0:
            return None
        border = sight.is_colour(view, _BORDER_RGB)
        left, right = _edges(border.sum(axis=0), x, zoom * design.width, zoom * design.height)
        top, bottom = _edges(border.sum(axis=1), y, zoom * design.height, zoom * design.width)
        return Area(left, top + _CANVAS.top, right, bottom + _CANVAS.top)

    @property
    def zoom(self) -> float:
        return (self.area.right - self.area.left) / self._job.target.width

    async def bring_into_view(self) -> None:
        """Impress scrolls to a selection or a caret that lies outside the window."""
        if await self._hands.look(_scroll_bars) != self._scrolled:
            self._hands.click(_FIT_SLIDE)
            await self.find()

    def add(self, held: Held) -> None:
        """A new object lies on top, and is selected."""
        self.held.append(held)
        self.selected, self.has_caret = held, False
        self.pointer_is_away &= held.element.type == "text"

    def index_of(self, held: Held) -> int:
        return next(index for index, other in enumerate(self.held) if other is held)

    def press_on_object(self, *chords: str) -> None:
        """Keys for the selected object, and not for its text."""
        self._hands.press(*["Escape"] * self.has_caret, *chords)
        self.has_caret = False

    def press_in_text(self, *chords: str) -> None:
        if not (self.has_caret or self.pointer_is_away):  # with the pointer on the text, F2 begins to drag a selection
            self._hands.click(_FIT_SLIDE)
            self.pointer_is_away = True
        self._hands.press(*["F2"] * (not self.has_caret), *chords)
        self.has_caret = True

    def deselect(self) -> None:
        if self.selected:
            self.press_on_object(*["Escape"] * (1 + (self.selected.element.type == "text")))  # and the text tool
            self.selected = None

    def point_on(self, held: Held) -> Point | None:
        """Where a click surely hits it: on its letters, or well inside it."""
        elements, index, own = [other.element for other in self.held], self.index_of(held), held.element
        if not isinstance(own, Text):
            inset = _INSIDE_PX / self.zoom
            if min(own.width, own.height) < 3 * inset or (isinstance(own, Shape) and not own.fill):
                return None
            elements[index] = own.but(
                x=own.x + inset, y=own.y + inset, width=own.width - 2 * inset, height=own.height - 2 * inset
            )
        design = self._job.target.but(elements=tuple(elements), assets=self.assets)
        return pointing.hit_point(design, index, self._job.fonts, self.area, reach=_HANDLE_PX, text_boxes=True)

    async def select(self, held: Held) -> None:
        """By a click where it shows, or else with Tab."""
        if held is self.selected:
            return
        if held.count > 1 or not (point := self.point_on(held)):
            self.step_to(held)
            return
        self.deselect()
        await self.bring_into_view()
        self._hands.click(point)
        self.selected, self.pointer_is_away = held, False
        if held.element.type == "text":  # a click on its letters takes up the text tool, but not one near its frame
            x, y = TEXT_TOOL
            self.has_caret = bool(await self._hands.look(lambda pixels: pixels[y, x - 13, 0] < _PRESSED_GREY))

    def step_to(self, held: Held, *then: str, afresh: bool = False) -> None:
        """Tab goes up through the objects, to the lowest one of `held`. `afresh` first puts down the tool in use."""
        escapes = ["Escape"] * 2 * afresh
        self.selected = None if afresh else self.selected
        total, to = sum(other.count for other in self.held), self._place_of(held)
        from_nothing = to + 1 if to < total / 2 else to - total
        steps = to - self._place_of(self.selected) if self.selected else from_nothing
        if steps or then:
            self.press_on_object(*escapes, *["Tab" if steps > 0 else "shift+Tab"] * abs(steps), *then)
        self.selected = held

    def _place_of(self, held: Held) -> int:
        return sum(other.count for other in self.held[: self.index_of(held)])
