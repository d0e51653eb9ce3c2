"""Inkscape's toolbars and panels. Enter in a toolbar's field gives the keyboard back to the canvas."""

from __future__ import annotations

from bridge.design import geometry
from bridge.design.paths import Bounds
from bridge.episodes.gui_expert.hands import Hands
from bridge.episodes.gui_expert.sight import Area

TOOL_OPTIONS = Area(0, 70, 1280, 106)
CANVAS = Area(56, 138, 920, 700)
SKETCHPAD = Area(130, 190, 730, 630)  # far enough from the canvas's edges that a drag does not scroll it
DOCK = Area(860, 110, 1280, 740)
_STATUS_BAR = Area(0, 760, 400, 800)


def rgba(color: str) -> str:
    return color.removeprefix("#").ljust(8, "f")


class Window:
    def __init__(self, hands: Hands) -> None:
        self._hands = hands
        self._panel = ""

    async def open_panels(self) -> None:
        if not await self._hands.sees("Stroke paint", DOCK):
            self._hands.press("ctrl+shift+f")
            await self._hands.find("Stroke paint", DOCK)
        self._panel = "f"
        self._hands.click(SKETCHPAD.centre)
        self._hands.press("5")

    def _show_panel(self, key: str) -> None:
        if key != self._panel:
            self._hands.press(f"ctrl+shift+{key}")
            self._panel = key

    async def set_colour(self, color: str) -> None:
        """The keyboard stays in the panel."""
        self._show_panel("f")
        self._hands.fill((await self._hands.find("RGBA:", DOCK)).after(40), rgba(color))

    async def set_fill(self, color: str | None) -> None:
        if color:
            await self.set_colour(color)

    async def place(self, bounds: Bounds, resize: bool = True) -> None:
        """Takes the selector, and sets the selection's box."""
        self._hands.press("F1")
        x, y, width, height = bounds
        await self.set_options("X:", x, y, *((width, height) if resize else ()))

    async def set_options(self, first_label: str, *values: float) -> None:
        """Fills neighbouring fields of the tool's options, a step each: Inkscape must redraw between them."""
        self._hands.select_field((await self._hands.find(first_label, TOOL_OPTIONS)).after(35))
        for count, value in enumerate(values, 1):
            self._hands.enter(value, end="\n" if count == len(values) else "\t")
            await self._hands.send()

    async def rotate(self, degrees: float) -> None:
        if not (degrees := round(geometry.turn(degrees), 3)):
            return
        self._show_panel("m")
        if not await self._hands.sees("Angle:", DOCK):
            await self._hands.choose("Rotate", DOCK)
        self._hands.fill((await self._hands.find("Angle:", DOCK)).after(30), degrees, end="\t")
        self._hands.click((await self._hands.find("Apply to each object separately", DOCK)).below(24))

    async def set_opacity(self, opacity: float) -> None:
        if opacity < 1:
            self._hands.fill((await self._hands.find("O:", _STATUS_BAR)).after(18), round(100 * opacity))
