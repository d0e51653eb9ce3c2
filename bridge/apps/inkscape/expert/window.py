"""Inkscape's toolbars and panels. Enter in a toolbar's field gives the keyboard back to the canvas."""

from __future__ import annotations

from bridge.apps.gui_expert.hands import Hands
from bridge.apps.gui_expert.outlines import SKETCH_PX
from bridge.apps.gui_expert.sight import Area, Pixels, Point
from bridge.design import Stroke, geometry
from bridge.design.paths import Bounds, number

TOOL_OPTIONS = Area(0, 70, 1280, 106)
CANVAS = Area(56, 138, 840, 700)  # the part that no panel ever covers
SKETCHPAD = Area(270, 200, 270 + SKETCH_PX, 200 + SKETCH_PX)  # far enough from the canvas's edges not to scroll it
DOCK = Area(860, 110, 1280, 740)
_STATUS_BAR = Area(0, 760, 400, 800)

SELECTOR, RECTANGLE, ELLIPSE, PEN, TEXT, GRADIENT = "F1", "F4", "F5", "shift+F6", "F8", "ctrl+F1"
_FIRST_OPTION = {SELECTOR: "X:", RECTANGLE: "W:", ELLIPSE: "Rx:"}
FILL, STROKE, _STROKE_STYLE = "Fill", "Stroke paint", "Stroke style"
_JOINS, _CAPS = ("bevel", "round", "miter"), ("butt", "round", "square")
_INTO_DOCK = 123  # from the canvas to the label "Stroke paint"
_LEAVE = "\t"  # a panel's number field keeps the keyboard after Enter, and a later Escape would take its value back
_KEY_TURN = 15  # degrees for each press of a bracket


def rgba(color: str) -> str:
    return color.removeprefix("#").ljust(8, "f")


def _is_highlighted(pixels: Pixels, field: Point) -> bool:
    """Whether the field's text is selected, which shows in blue."""
    x, y = field
    red, _, blue = Area(max(0, x - 60), y - 5, x + 40, y + 5).of(pixels).astype(int).transpose(2, 0, 1)
    return bool((blue - red > 80).all(axis=0).sum() > 1)


class InkscapeWindow:
    def __init__(self, hands: Hands) -> None:
        self._hands = hands
        self._keys: list[str] = []
        self._tool, self._panel, self._tab = SELECTOR, "", FILL
        self._labels: dict[str, Area] = {}
        self.on_canvas = True  # the keyboard, which a panel's field keeps

    def keys(self, *chords: str) -> None:
        """They wait for the next use of the hands, so that all shortcuts in a row take one step."""
        self._keys += chords

    @property
    def hands(self) -> Hands:
        self.press_keys()
        return self._hands

    def press_keys(self) -> None:
        self._hands.press(*self._keys)
        self._keys = []

    def use(self, tool: str) -> None:
        if tool != self._tool:
            self.keys(tool)
            self._tool = tool

    def deselect(self) -> None:
        self.use(SELECTOR)
        self.keys("Escape")

    def click_canvas(self, at: Point, holding: str = "") -> None:
        self.hands.click(at, holding)
        self.on_canvas = True

    def drag_on_canvas(self, start: Point, end: Point) -> None:
        self.hands.drag(start, end)
        self.on_canvas = True

    async def label(self, text: str, within: Area) -> Area:
        """For one that always stands in the same place. It is looked for only the first time."""
        if text not in self._labels:
            self._labels[text] = await self.hands.find(text, within)
        return self._labels[text]

    async def select_field(self, field: Point) -> None:
        hands = self.hands
        hands.select_field(field)
        if not await hands.look(lambda pixels: _is_highlighted(pixels, field)):
            hands.press("ctrl+a")  # a busy Inkscape can take a triple click for two separate ones

    async def fill(self, field: Point, value: str | float, end: str = "\n") -> None:
        await self.select_field(field)
        self._hands.enter(value, end=end)

    async def open_panels(self) -> None:
        if not await self._hands.sees("Stroke paint", DOCK):
            self._hands.press("ctrl+shift+f")
            await self._hands.find("Stroke paint", DOCK)
        self._panel = "f"
        self._hands.press("5")

    async def dock_edge(self) -> int:
        """Where the canvas ends."""
        if self._panel != "f":
            self._show_panel("f")
        return (await self._hands.find("Stroke paint", DOCK)).left - _INTO_DOCK

    def _show_panel(self, key: str) -> None:
        if key != self._panel:
            self.keys(f"ctrl+shift+{key}")
            self.press_keys()
            self._panel = key
        self.on_canvas = False

    async def _show_tab(self, tab: str) -> Area:
        """Of the Fill and Stroke panel. Returns the label from which its wordless buttons are measured."""
        self._show_panel("f")
        first = await self.hands.find("Stroke paint", DOCK)
        if tab != self._tab:
            self._hands.click({FILL: first.before(50), STROKE: first.centre}.get(tab, first.after(70)))
            self._tab = tab
        return first

    async def set_paint_kind(self, tab: str, flat: bool) -> None:
        """No paint, or a flat colour."""
        label = await self._show_tab(tab)
        self._hands.click((label.left - (47 if flat else 75), label.centre[1] + 31))

    async def set_colour(self, color: str, tab: str = FILL) -> None:
        if (self._panel, self._tab) != ("f", tab):
            await self._show_tab(tab)
        await self.fill((await self.hands.find("RGBA:", DOCK)).after(40), rgba(color))
        self.on_canvas = False

    async def set_stroke(self, old: Stroke | None, new: Stroke, color: str) -> None:
        if old is None or not isinstance(old.color, str):
            await self.set_paint_kind(STROKE, flat=True)
        if old is None or old.color != color:
            await self.set_colour(color, STROKE)
        if old is None or old.width != new.width:
            await self._show_tab(_STROKE_STYLE)
            await self.fill((await self._hands.find("Width:", DOCK)).after(30), new.width, _LEAVE)
        old = old or Stroke()
        for label, choices, was, choice in (("Join:", _JOINS, old.join, new.join), ("Cap:", _CAPS, old.cap, new.cap)):
            if choice != was:
                await self._show_tab(_STROKE_STYLE)
                self._hands.click((await self._hands.find(label, DOCK)).before(-73 - 40 * choices.index(choice)))

    async def set_opacity(self, opacity: float) -> None:
        await self.fill((await self.label("O:", _STATUS_BAR)).after(18), round(100 * opacity), _LEAVE)
        self.on_canvas = False

    async def set_page_colour(self, color: str) -> None:
        self.keys("ctrl+shift+d")
        hands = self.hands
        desk = await hands.find("Desk")
        tab = await hands.find("Guides")
        hands.click((desk.centre[0] - 112, desk.top - 20))
        await self.fill((await hands.find("RGBA:", CANVAS)).after(40), rgba(color))
        hands.click((tab.left + 94, tab.centre[1] - 36))  # closing the dialog closes its colour picker too
        await hands.until_gone("Desk", desk.grown(20))

    async def _enter_options(self, tool: str) -> None:
        """Selects what the first field of the tool's options holds."""
        self.use(tool)
        if self.on_canvas:
            self.keys("alt+x")
        field = (await self.label(_FIRST_OPTION[tool], TOOL_OPTIONS)).after(35)
        # Alt+X does nothing while the toolbar has not caught up with a new selection.
        if not (self.on_canvas and await self.hands.look(lambda pixels: _is_highlighted(pixels, field))):
            await self.select_field(field)
        self.on_canvas = True

    async def set_options(self, tool: str, *values: float | str) -> None:
        """Fills the tool's first fields. "" leaves one as it is."""
        await self._enter_options(tool)
        self.hands.enter(*values)

    async def place(self, bounds: Bounds, resize: bool = True) -> None:
        x, y, width, height = bounds
        await self.set_options(SELECTOR, x, y, *((width or "", height or "") if resize else ()))

    async def nudge(self, dx: float, dy: float) -> None:
        """The fields take sums, so this needs no knowledge of the box that Inkscape gives the selection."""
        for tabs, by in enumerate((dx, dy)):
            if abs(by) >= 0.005:
                await self._enter_options(SELECTOR)
                self.keys(*["Tab"] * tabs, "End")
                self.hands.type(f"{'+' * (by > 0)}{number(by, 3)}\n")

    async def command(self, *chords: str) -> None:
        """Keys for the selection, which a panel's field would keep to itself."""
        if chords:
            self.use(SELECTOR)
            if not self.on_canvas:
                await self._enter_options(SELECTOR)
                self.keys("Return")
            self.keys(*chords)

    async def rotate(self, degrees: float) -> None:
        degrees = round(geometry.turn(degrees), 3)
        if degrees % _KEY_TURN == 0:
            key = "bracketright" if degrees > 0 else "bracketleft"
            quarters, rest = divmod(round(abs(degrees)), 90)
            await self.command(*[f"ctrl+{key}"] * quarters, *[key] * (rest // _KEY_TURN))
            return
        self._show_panel("m")
        hands = self.hands
        if not await hands.sees("Angle:", DOCK):
            await hands.choose("Rotate", DOCK)
        await self.fill((await hands.find("Angle:", DOCK)).after(30), degrees, _LEAVE)
        hands.click((await hands.find("Apply to each object separately", DOCK)).below(24))
