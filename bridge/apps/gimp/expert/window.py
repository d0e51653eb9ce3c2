"""GIMP's keyboard focus, its tools and their options, its dialogs and its colour."""

from __future__ import annotations

from collections.abc import Mapping

from bridge.apps.gimp.expert.places import GIMP_2, GIMP_3
from bridge.apps.gimp.expert.view import View
from bridge.apps.gui_expert.hands import Hands
from bridge.apps.gui_expert.sight import Area, Point

Value = str | float
PRESSED = " "  # the value for a button or a checkbox


def _in_turn(stops: Mapping[int, Value], last: int) -> list[Value]:
    return [stops.get(stop, "") for stop in range(last + 1)]


class GimpWindow:
    """It remembers what is set, so that nothing is set twice."""

    def __init__(self, hands: Hands, size: tuple[int, int]) -> None:
        self.hands, self.places, self.view = hands, GIMP_2, View(GIMP_2.view, size)
        self.tool, self.has_selection, self.is_typing, self.in_field = "m", False, False, False
        self.has_handles = False  # of a selection, which then follows the tool's options
        self.colour: str | None = "#000000"

    async def look_around(self) -> None:
        """Only GIMP 3 prints its docks in the usual size."""
        if await self.hands.sees("Pick a layer or guide", Area(0, 300, 240, 600)):
            self.places = GIMP_3
        self.view = await self.hands.look(lambda pixels: View.seen(pixels, self.places.view, self.view.size))

    def press(self, *chords: str, tool: str = "", keep_selection: bool = False) -> None:
        """In one step: takes the keyboard from a field and from a text, ends the selection, and picks the tool."""
        first = ["Escape"] * (self.in_field + self.is_typing)
        if first and keep_selection and self.has_handles and self.places.major == 3:
            # The canvas may have the keyboard already, and then Escape would cancel a selection that is not confirmed.
            first, self.has_handles = ["Return", *first], False
        self.in_field = self.is_typing = False
        if self.has_selection and not keep_selection:
            first.append("ctrl+shift+a")
            self.has_selection = self.has_handles = False
        if tool and tool != self.tool:
            first.append(tool)
            self.tool, self.has_handles = tool, False
        self.hands.press(*first, *chords)

    def fill(self, field: Point, *values: Value, end: str = "\n") -> None:
        """For a field of the main window. There, GIMP 3 gives the keyboard to the canvas after a triple click."""
        if self.places.major == 3:
            self.hands.click(field)
            self.hands.press("ctrl+a")
        else:
            self.hands.select_field(field)
        self.hands.enter(*values, end=end)

    def set_options(self, values: Mapping[str, Value]) -> None:
        """Of the present tool. From the first field that is clicked, Tab leads on to the others."""
        places, rows = self.places.options[self.tool], self.places.option_stops.get(self.tool, [])
        names = [name for name in places if name in values]
        while names:
            name = names.pop(0)
            self.in_field = True
            if values[name] == PRESSED:
                self.hands.click(places[name])
                continue
            stops = next((row for row in rows if name in row), {})
            later = [other for other in names if other in stops]
            typed = {0: values[name]} | {stops[other] - stops[name]: values[other] for other in later}
            if name == "font" and later:  # Return closes the list of names that begin alike
                typed[0] = f"{typed[0]}\n"
            end = "" if typed[max(typed)] == PRESSED else "\n"
            self.fill(places[name], *_in_turn(typed, max(typed)), end=end)
            names = [other for other in names if other not in later]

    async def answer(self, dialog: str, label: str, stops: Mapping[int, Value], button: str = "OK") -> None:
        """Fills the dialog that is opening, and confirms it. `stops` counts presses of Tab from its first field."""
        hands, place = self.hands, await self.hands.find(label)
        if dialog == "colour":
            hands.select_field(place.after(40))
        if last := self.places.button_stops.get(dialog):
            hands.enter(*_in_turn(stops, last))
        else:
            hands.enter(*_in_turn(stops, max(stops)), end="\t")
            await hands.choose(button, Area(place.left, place.bottom + 40, place.left + 620, place.bottom + 330))
        await hands.until_gone(label, place.grown(6))

    async def search(self, command: str, *before: str) -> None:
        """Runs a command that has no shortcut, after the keys `before`."""
        self.press(*before, "slash")
        self.hands.type(f"{command}\n")
        await self.hands.send()

    async def set_colour(self, color: str) -> None:
        if color[:7] != self.colour:
            self.colour = color[:7]
            await self.pick_colour(self.places.foreground, color)

    async def pick_colour(self, button: Point, color: str) -> None:
        self.hands.click(button)
        await self.answer("colour", "notation:", {0: color[1:7]})
