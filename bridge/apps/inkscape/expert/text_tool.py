"""Types and styles text in Inkscape."""

from __future__ import annotations

import math
from collections.abc import Callable

from bridge.apps.gui_expert.sight import Area, Point
from bridge.apps.gui_expert.text_changes import Retyping, caret_stops
from bridge.apps.inkscape.expert.text_plan import FACE, HeldText, Setting, TextPlan
from bridge.apps.inkscape.expert.view import InkscapeView
from bridge.apps.inkscape.expert.window import CANVAS, TEXT, TOOL_OPTIONS, InkscapeWindow
from bridge.design import Run

_WEIGHTS = ("Thin", "Ultra-Light", "Light", "Normal", "Medium", "Semi-Bold", "Bold", "Ultra-Bold", "Heavy")
# From the left of the label "lines". Most of the toolbar has no words.
_FAMILY, _STYLE, _SIZE, _LINE_HEIGHT, _ALIGN, _SPACING = -620, -440, -280, -80, 95, 420
_DIRECTION = {True: 420, False: 358}  # by whether the toolbar says "Spacing"


def _style_name(style: Run) -> str:
    weight = _WEIGHTS[min(max(round(style.weight / 100), 1), 9) - 1]
    return f"{weight} Italic".removeprefix("Normal ") if style.italic else weight


class InkscapeTextTool:
    def __init__(self, window: InkscapeWindow, view: InkscapeView, leave_out: Callable[[str], None]) -> None:
        self._window, self._view, self._leave_out = window, view, leave_out
        self._lines_label: Area | None = None
        self._spacing_label: Area | None = None  # Inkscape 1.2 has it; later versions have an icon and popovers

    async def _field(self, offset: int) -> Point:
        self._window.use(TEXT)
        if not self._lines_label:
            self._lines_label = await self._window.hands.find("lines", TOOL_OPTIONS)
            self._spacing_label = await self._window.hands.sees("Spacing", TOOL_OPTIONS)
        return self._lines_label.before(-offset)

    async def type_new(self, held: HeldText) -> None:
        """Leaves it selected, wherever it happens to be."""
        window, page = self._window, self._view.page
        await self._view.fit()
        window.deselect()
        window.use(TEXT)
        x, y = page.free_spot(CANVAS.grown(-60), 30) or (CANVAS.left, CANVAS.top)  # not on other text
        if held.frame:
            window.drag_on_canvas((x, y), (x + math.ceil(page.zoom * held.frame), CANVAS.bottom - 30))
        else:
            window.click_canvas((x, y))
        window.hands.write(held.typed.text)
        if held.right_to_left:
            await self._field(0)
            await self._pick(_DIRECTION[bool(self._spacing_label)], 1, 2)

    async def follow(self, plan: TextPlan, held: HeldText) -> None:
        """On the selected text, which is `held`."""
        typed = plan.result.typed
        if plan.retyping:
            await self._retype(held, plan.retyping)
        if plan.aligns:
            sides = ("right", "center", "left") if held.right_to_left else ("left", "center", "right")
            await self._pick(_ALIGN, (*sides, "justify").index(typed.align), 4)
        if plan.spaces_lines:
            await self._window.fill(await self._field(_LINE_HEIGHT), typed.line_height)
            self._window.on_canvas = True
        for setting in plan.settings:
            if setting.span:
                await self._select(plan.result, *setting.span)
            await self._set(setting)

    async def _retype(self, held: HeldText, words: Retyping) -> None:
        await self._select(held, words.start, words.length)
        if words.text:
            self._window.hands.write(words.text)
        else:
            self._window.keys("BackSpace")

    async def _select(self, held: HeldText, start: int, length: int) -> None:
        window, stops = self._window, [stop for stop, _ in caret_stops(held.typed)]
        window.use(TEXT)
        if not window.on_canvas:
            field = await self._field(_LINE_HEIGHT)
            window.hands.click(field)
            window.keys("Return")  # in this field it gives the keyboard back to the text, in every version
            window.on_canvas = True
        end, forward = start + length, "Left" if held.right_to_left else "Right"
        one_line = held.frame is None and length > 0 and "\n" not in stops[start : end - 1]
        if length == len(stops):
            window.keys("ctrl+a")
        elif one_line and start == 0 and stops[end - 1] == "\n":
            window.keys("ctrl+Home", "shift+End", f"shift+{forward}")
        elif one_line and start == 0 and stops[end] == "\n":
            window.keys("ctrl+Home", "shift+End")
        elif one_line and end == len(stops) and stops[start - 1] == "\n":
            window.keys("ctrl+End", "shift+Home")
        elif end == len(stops):
            window.keys("ctrl+End")
            window.hands.repeat("shift+Right" if held.right_to_left else "shift+Left", length)
        else:
            window.keys("ctrl+Home")
            window.hands.repeat(forward, start)
            window.hands.repeat(f"shift+{forward}", length)

    async def _pick(self, offset: int, index: int, count: int) -> None:
        """From a drop-down of icons."""
        x, y = await self._field(offset)
        hands = self._window.hands
        hands.click((x, y))
        if self._spacing_label:
            hands.press("Home", *["Down"] * index, "Return")
        else:
            hands.click((x + round(39 * (index - (count - 1) / 2)), y + 53))
        self._window.on_canvas = False

    async def _set_letter_spacing(self, pixels: float) -> None:
        window, icon = self._window, await self._field(_SPACING)
        if self._spacing_label:
            window.hands.click(self._spacing_label)
            await window.fill((self._spacing_label.left - 130, self._spacing_label.bottom + 42), pixels, end="\t")
        else:
            window.hands.click(icon)
            window.hands.enter(pixels, end="\t")
        window.hands.press("Escape")
        window.on_canvas = False

    async def _fill(self, offset: int, value: str | float) -> None:
        await self._window.fill(await self._field(offset), value)
        self._window.on_canvas = bool(self._spacing_label)

    async def _set(self, setting: Setting) -> None:
        fields, style = setting.fields, setting.style
        if fields & {"underline", "strike"}:
            self._leave_out("the line under or through its letters, for which Inkscape has no control")
        if "rise" in fields:
            self._leave_out("the raised letters")
        if "color" in fields:
            await self._window.set_colour(style.color)
        if "font" in fields:
            await self._fill(_FAMILY, style.font)
        if fields & FACE:
            await self._fill(_STYLE, _style_name(style))
        if "letter_spacing" in fields:
            await self._set_letter_spacing(style.letter_spacing)
        if "size" in fields:
            await self._fill(_SIZE, style.size)
