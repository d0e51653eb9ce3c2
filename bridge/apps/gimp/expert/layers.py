"""The stack of layers as the expert knows it, and the commands that change it."""

from __future__ import annotations

import math
from collections.abc import Mapping
from dataclasses import dataclass, replace

from bridge.apps.gimp.expert.window import PRESSED, GimpWindow, Value
from bridge.apps.gui_expert.sight import Area
from bridge.design import geometry, paths
from bridge.design.model import Box
from bridge.formats.xcf.parasite import TextSettings

Rect = tuple[int, int, int, int]  # x, y, width and height, in whole pixels

_STATUS_BAR = Area(420, 770, 900, 798)
_TO_TOP = ("alt+l", "k", "t", "t", "Return")  # two entries of Layer > Stack have the letter T
_OPACITY_STOP = 12  # in both dialogs of a layer; the other numbers follow it


def whole_pixels(x: float, y: float, width: float, height: float) -> Rect:
    return round(x), round(y), max(1, round(x + width) - round(x)), max(1, round(y + height) - round(y))


def enclosing(bounds: paths.Bounds) -> Rect:
    x, y, width, height = bounds
    left, top = math.floor(x + 1e-3), math.floor(y + 1e-3)
    return left, top, max(1, math.ceil(x + width - 1e-3) - left), max(1, math.ceil(y + height - 1e-3) - top)


def box_of(bounds: paths.Bounds, **fields: float) -> Box:
    return Box.model_validate(dict(zip(("x", "y", "width", "height"), bounds, strict=True)) | fields)


@dataclass(eq=False)
class KnownLayer:
    rect: Rect
    opacity: float = 1
    was_text: bool = False  # then a click with the text tool picks it, even once it has been turned
    text: TextSettings | None = None  # for as long as it can be retyped
    options: Mapping[str, Value] | None = None  # of the text tool, if the expert has set them
    alpha_locked: bool = False

    def holds(self, point: paths.Point, margin: float) -> bool:
        x, y, width, height = self.rect
        return x - margin <= point[0] <= x + width + margin and y - margin <= point[1] <= y + height + margin


class Layers:
    """Commands act on the active layer, and a new layer goes just above it."""

    def __init__(self, window: GimpWindow) -> None:
        self._window, self._hands = window, window.hands
        self.active = KnownLayer((0, 0, *window.view.size))
        self.stack = [self.active]  # bottom first

    def note(self, layer: KnownLayer) -> None:
        """That GIMP has made a layer."""
        self.stack.insert(self.stack.index(self.active) + 1, layer)
        self.active = layer

    def _keys_to(self, layer: KnownLayer) -> list[str]:
        below = self.stack.index(layer)
        above, self.active = len(self.stack) - 1 - below, layer
        return ["End", *["Page_Up"] * below] if below < above else ["Home", *["Page_Down"] * above]

    def activate(self, layer: KnownLayer) -> None:
        if layer is not self.active:
            self._window.press(*self._keys_to(layer))

    async def create(self, name: str, rect: Rect, opacity: float, tool: str = "", keep_selection: bool = False) -> None:
        x, y, width, height = rect
        self._window.press("ctrl+shift+n", tool=tool, keep_selection=keep_selection)
        numbers = dict[int, Value](enumerate((round(100 * opacity, 1), width, height, "", x, y), _OPACITY_STOP))
        await self._window.answer("new", "Offset X:", {0: name, **numbers})
        self.note(KnownLayer(rect, opacity))

    def duplicate(self) -> None:
        self._window.press("ctrl+shift+d")
        self.note(replace(self.active))

    def duplicate_on_top(self, source: KnownLayer) -> None:
        keys = [*(self._keys_to(source) if source is not self.active else ()), "ctrl+shift+d"]
        self._window.press(*keys, *(() if source is self.stack[-1] else _TO_TOP))
        self.active = replace(source)
        self.stack.append(self.active)

    def delete(self) -> None:
        """Afterwards the layer below it is active."""
        self._window.press()
        self._hands.click(self._window.places.delete_layer)
        below = self.stack[self.stack.index(self.active) - 1]
        self.stack.remove(self.active)
        self._window.in_field = True
        self._window.press(*self._keys_to(below))

    def merge_down(self) -> None:
        """For two layers of one size."""
        self._window.press("alt+l", "w", keep_selection=True)
        below = self.stack[self.stack.index(self.active) - 1]
        self.stack.remove(self.active)
        self.active, below.opacity = below, 1

    def restack(self, to: int) -> None:
        by = to - self.stack.index(self.active)
        if by > 1 and to == len(self.stack) - 1:
            self._window.press(*_TO_TOP)
        elif by:
            self._window.press(*("alt+l", "k", "r" if by > 0 else "l") * abs(by))
        self.stack.remove(self.active)
        self.stack.insert(to, self.active)

    async def fill_with(self, color: str) -> None:
        """Recolours what the layer shows."""
        if not self.active.alpha_locked:
            self.active.alpha_locked = True
            await self._window.search("Lock Alpha Channel")
        await self._window.set_colour(color)
        self._window.press("ctrl+comma")

    async def move(self, x: int, y: int, opacity: float) -> None:
        layer = self.active
        await self._window.search("Edit Layer Attributes")
        stops: dict[int, Value] = {_OPACITY_STOP + 1: x, _OPACITY_STOP + 2: y}
        if abs(opacity - layer.opacity) > 1e-3:
            stops[_OPACITY_STOP] = round(100 * opacity, 1)
        await self._window.answer("text attributes" if layer.text else "attributes", "Offset X:", stops)
        layer.rect, layer.opacity = (x, y, *layer.rect[2:]), opacity

    async def crop(self, rect: Rect) -> None:
        x, y, width, height = rect
        left, top, _, _ = self.active.rect
        if rect != self.active.rect:
            await self._window.search("Layer Boundary Size")  # its key in the menu is also that of Crop to Content
            first = self._window.places.first_size_stop["boundary"]
            stops = {first: width, first + 2: height, first + 4: left - x, first + 5: top - y}
            await self._window.answer("boundary", "Width:", stops, "Resize")
            self.active.rect = rect

    async def place(self, box: Box, *, always_move: bool = False) -> None:
        """Gives the whole layer the box's size, flips, place, opacity and angle."""
        layer, rect = self.active, whole_pixels(box.x, box.y, box.width, box.height)
        if abs(box.width - layer.rect[2]) + abs(box.height - layer.rect[3]) < 0.01:
            rect = rect[0], rect[1], *layer.rect[2:]
        else:
            await self._scale(*rect[2:])
            always_move = True
        for wanted, key in ((box.flip_x, "h"), (box.flip_y, "v")):
            if wanted:
                self._transform(key)
        if always_move or rect != layer.rect or abs(box.opacity - layer.opacity) > 1e-3:
            await self.move(rect[0], rect[1], box.opacity)
        await self.turn(box.rotation)

    async def _scale(self, width: int, height: int) -> None:
        layer, first = self.active, self._window.places.first_size_stop["scale"]
        if (width, height) == layer.rect[2:]:
            return
        self._window.press("alt+l", "s")
        stops: dict[int, Value] = {first: width}
        if abs(width * layer.rect[3] / layer.rect[2] - height) >= 0.49:  # else the height follows
            stops |= {first + 1: PRESSED, first + 2: height}  # the chain ties the two sides
        await self._window.answer("scale", "Width:", stops, "Scale")
        await self._hands.until_gone("Scaling", _STATUS_BAR)
        layer.rect, layer.text = (*layer.rect[:2], width, height), None

    def _transform(self, key: str) -> None:
        self._window.press("alt+l", "t", key)
        self.active.text = None

    async def turn(self, degrees: float) -> None:
        """About the layer's centre."""
        if not (degrees := round(geometry.turn(degrees), 2)):
            return
        window, layer = self._window, self.active
        self._transform("a")
        if window.places.major == 3:  # there it only picks the tool
            self._hands.click(window.view.area.centre)
        angle, button = ((x, window.view.area.top + down) for x, down in window.places.rotate_panel)
        self._hands.fill(angle, degrees, end="\t")
        self._hands.click(button)
        await self._hands.until_gone("Rotating", _STATUS_BAR)
        window.tool, window.in_field = "shift+r", True
        layer.rect = enclosing(geometry.canvas_bounds(box_of(layer.rect, rotation=degrees)))
