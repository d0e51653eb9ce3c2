"""Impress's dialogs. Lengths in them are points, which on this slide are the design's pixels."""

from __future__ import annotations

from bridge.apps.gui_expert.hands import Hands
from bridge.apps.gui_expert.sight import Area, Point

SIDEBAR = Area(780, 104, 1240, 780)

_BUTTON_ROWS = Area(300, 450, 1280, 800)
_SWATCH_PIXELS = 30


def transparency(opacity: float) -> int:
    return round(100 * (1 - opacity))


def select_field(hands: Hands, field: Point | Area) -> None:
    """Not by a triple click, which Impress now and then takes for a double one."""
    hands.click(field)
    hands.press("ctrl+a")


def fill_field(hands: Hands, field: Point | Area, *values: str | float, end: str = "\n") -> None:
    select_field(hands, field)
    hands.enter(*values, end=end)


class Dialog:
    """One that is open. It opens on the tab that it was left on, with the focus on that tab's name."""

    def __init__(self, hands: Hands, cancel: Area, left: int) -> None:
        self._hands, self._cancel = hands, cancel
        self.has_changed_tab = False
        self.area = Area(max(0, left), 60, cancel.right + 115, cancel.top - 10)

    @classmethod
    async def opening(cls, hands: Hands, *menu: str) -> Dialog:
        """With no menu, its key has been pressed."""
        if menu:
            await hands.menu(*menu)
        cancel = await hands.find("Cancel", _BUTTON_ROWS)
        help_button = await hands.find("Help", Area(0, cancel.top - 6, cancel.left, cancel.bottom + 6))
        return cls(hands, cancel, help_button.left - 40)

    async def find(self, label: str, bold: bool = False) -> Area:
        return await self._hands.find(label, self.area, bold)

    async def tab(self, name: str, holding: str, bold: bool = False) -> Area:
        """Returns the place of a label that this tab holds."""
        if not await self._hands.sees(holding, self.area, bold):
            await self._hands.choose(name, self.area)
            self.has_changed_tab = True
        return await self.find(holding, bold)

    def choose(self, field: Point, index: int) -> None:
        """From a drop-down list."""
        self._hands.click(field)
        self._hands.press("Home", *["Down"] * index, "Return")

    async def accept(self) -> None:
        self._hands.click(self._cancel.after(66))
        await self.closed()

    async def enter(self, *values: str | float) -> None:
        """Types from the field that has the focus, and accepts. An empty value passes over its field."""
        while values[-1] == "":
            values = values[:-1]
        self._hands.enter(*values)
        await self.closed()

    async def fill(self, field: Point, *values: str | float) -> None:
        select_field(self._hands, field)
        await self.enter(*values)

    async def closed(self) -> None:
        await self._hands.until_gone("Cancel", self._cancel.grown(6))


async def pick_colour(hands: Hands, arrow: Point, hex_color: str) -> None:
    """From the list of colours that this arrow opens."""
    hands.click(arrow)
    await hands.choose("Custom Color...")
    label = await hands.find("Hex #:")
    hands.enter("", "", "", hex_color[1:7])  # past red, green and blue
    await hands.until_gone("Hex #:", label.grown(6))


async def apply_colour(hands: Hands, button: Point, hex_color: str) -> None:
    """With a button that keeps its last colour, shows that in a stripe, and has the list's arrow at its right."""
    x, y = button
    stripe, rgb = Area(x - 8, y + 6, x + 8, y + 13), list(bytes.fromhex(hex_color[1:7]))
    if await hands.look(lambda pixels: (stripe.of(pixels) == rgb).all(axis=2).sum() >= _SWATCH_PIXELS):
        hands.click(Area(x - 8, y - 8, x + 8, y + 8))
    else:
        await pick_colour(hands, (x + 25, y), hex_color)
